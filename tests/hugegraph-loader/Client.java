import java.util.*;
import org.apache.hugegraph.driver.HugeClient;
import org.apache.hugegraph.util.JsonUtil;

/** HugeGraph's own client. For each line of input, "clear" or "read", it prints a line of JSON. */
public class Client {
  public static void main(String[] arguments) throws Exception {
    Scanner commands = new Scanner(System.in);
    while (commands.hasNextLine()) {
      boolean clears = commands.nextLine().equals("clear");
      Map<String, List<Object>> found = Map.of("vertices", new ArrayList<>(), "edges", new ArrayList<>(), "dates", new ArrayList<>());
      try (HugeClient client = HugeClient.builder(arguments[0], "hugegraph").configUser("admin", arguments[1]).build()) {
        if (clears) client.graphs().clearGraph("hugegraph", "I'm sure to delete all data");
        client.graph().iterateVertices(20000).forEachRemaining(found.get("vertices")::add);
        client.graph().iterateEdges(20000).forEachRemaining(found.get("edges")::add);
        client.schema().getPropertyKeys().stream().filter(key -> key.dataType().isDate()).forEach(key -> found.get("dates").add(key.name()));
      }
      System.out.println("= " + JsonUtil.toJson(found));
    }
    System.exit(0);
  }
}
