import java.io.*;
import java.nio.file.*;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.SnappyCodec;

/** Compresses the file "rows" by each codec that is named, to a file of that name. */
public class Pack {
  public static void main(String[] codecs) throws Exception {
    SnappyCodec hadoop = new SnappyCodec();
    hadoop.setConf(new Configuration());
    for (String codec : codecs) {
      OutputStream file = new FileOutputStream(codec);
      try (OutputStream packer = codec.equals("hadoop") ? hadoop.createOutputStream(file)
          : new CompressorStreamFactory().createCompressorOutputStream(codec, file)) {
        Files.copy(Path.of("rows"), packer);
      }
    }
  }
}
