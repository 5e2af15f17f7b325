import java.nio.file.*;
import java.time.*;
import java.util.*;
import org.apache.commons.jexl3.*;
import org.apache.commons.jexl3.introspection.JexlPermissions;
import org.apache.commons.lang3.StringUtils;

/** Prints the rows a second at which JEXL runs a script over transfers that are already in memory, on one thread. */
public class Rules {
  public static void main(String[] arguments) throws Exception {
    List<String[]> rows = Files.lines(Path.of(arguments[0])).skip(1).limit(1_000_000).map(line -> line.split(",")).toList();
    JexlScript script = new JexlBuilder().features(JexlFeatures.createAll()).permissions(JexlPermissions.UNRESTRICTED).cache(64).create().createScript(arguments[1]);
    double best = 0;
    for (int round = 0; round < 4; round++) {
      List<Map<String, Object>> records = new ArrayList<>();
      for (String[] row : rows) {
        Object at = LocalDateTime.parse(row[3].replace(' ', 'T'));
        records.add(new HashMap<>(Map.of("src", row[0], "dst", row[1], "amount", Double.valueOf(row[2]), "at", at)));
      }
      JexlContext context = new MapContext(new HashMap<>(Map.of("su", StringUtils.class)));
      long start = System.nanoTime();
      for (Map<String, Object> record : records) {
        context.set("record", record);
        script.execute(context);
      }
      best = Math.max(best, rows.size() * 1e9 / (System.nanoTime() - start));
    }
    System.out.println(best);
  }
}
