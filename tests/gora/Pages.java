import java.nio.ByteBuffer;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.avro.util.Utf8;
import org.apache.gora.sql.store.SqlStore;
import org.apache.nutch.storage.ProtocolStatus;
import org.apache.nutch.storage.WebPage;
import org.apache.nutch.util.TableUtil;

/** With Gora's own store: writes one page, then prints all. The arguments are a URL, a user, a password and a table. */
public class Pages {
  public static void main(String[] words) throws Exception {
    Properties settings = new Properties();
    settings.put("gora.sqlstore.jdbc.driver", "com.mysql.cj.jdbc.Driver");
    settings.put("gora.sqlstore.jdbc.url", words[0]);
    settings.put("gora.sqlstore.jdbc.user", words[1]);
    settings.put("gora.sqlstore.jdbc.password", words[2]);
    settings.put("gora.sqlstore.schema.name", words[3]);
    SqlStore<String, WebPage> store = new SqlStore<>();
    store.initialize(String.class, WebPage.class, settings);

    WebPage page = new WebPage();
    page.setStatus(2);
    page.setScore(0.25f);
    page.setContent(ByteBuffer.wrap(new byte[] {0, -1}));
    page.putToOutlinks(new Utf8("http://a.example/"), new Utf8("\u00e9"));
    ProtocolStatus status = new ProtocolStatus();
    status.setCode(12);
    status.addToArgs(new Utf8("/x"));
    status.setLastModified(1000);
    page.setProtocolStatus(status);
    store.put(TableUtil.reverseUrl("http://gora.example:8080/p"), page);
    store.flush();

    var query = store.newQuery();
    query.setFields("score", "markers", "metadata", "fetchInterval");
    for (var rows = query.execute(); rows.next(); ) {
      WebPage row = rows.get();
      ByteBuffer cash = row.getFromMetadata(new Utf8("_csh_"));
      System.out.println(TableUtil.unreverseUrl(rows.getKey()) + " " + row.getScore() + " " + row.getFetchInterval() + " "
          + new TreeMap<>(row.getMarkers()) + " " + (cash == null ? null : cash.getFloat()));
    }
    store.close();
  }
}
