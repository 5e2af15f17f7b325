import java.io.File;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;

/** Decodes every value of a file and writes it again. The arguments are triples: from, to and a codec. */
public class Recode {
  public static void main(String[] words) throws Exception {
    for (int i = 0; i < words.length; i += 3) {
      try (var reader = new DataFileReader<Object>(new File(words[i]), new GenericDatumReader<>());
          var writer = new DataFileWriter<Object>(new GenericDatumWriter<>())) {
        writer.setCodec(CodecFactory.fromString(words[i + 2])).setSyncInterval(300);
        writer.create(reader.getSchema(), new File(words[i + 1]));
        for (Object value : reader) writer.append(value);
      }
    }
  }
}
