import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.commons.jexl3.*;
import org.apache.commons.jexl3.introspection.JexlPermissions;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads a list of records in JEXL's notation, then a script a line. Prints the outcome of each for each record. */
public class Reference {
  public static void main(String[] arguments) {
    Scanner input = new Scanner(System.in, StandardCharsets.UTF_8);
    JexlEngine engine = new JexlBuilder().permissions(JexlPermissions.UNRESTRICTED).features(JexlFeatures.createAll().lexical(true))
        .namespaces(Map.of("su", StringUtils.class, "nu", NumberUtils.class)).create();
    Object[] records = (Object[]) engine.createScript(input.nextLine()).execute(null);
    while (input.hasNextLine()) {
      JexlScript script = engine.createScript(input.nextLine());
      for (Object given : records) {
        Map<Object, Object> record = new HashMap<>((Map<?, ?>) given);
        String outcome;
        try {
          script.execute(new MapContext(new HashMap<>(Map.of("record", record, "su", StringUtils.class, "nu", NumberUtils.class))));
          outcome = "=" + record.get("out");
        } catch (JexlException failure) {
          outcome = "!" + failure.getMessage() + " " + failure.getCause();
        }
        System.out.println(Base64.getEncoder().encodeToString(outcome.getBytes(StandardCharsets.UTF_8)));
      }
    }
  }
}
