import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Serves a copy of a folder as /data, on that HTTP port. /ready appears once it is whole. */
public class Cluster {
  public static void main(String[] arguments) throws Exception {
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(new Configuration(), new File("store").getAbsoluteFile())
        .nameNodeHttpPort(Integer.parseInt(arguments[1])).build();
    cluster.getFileSystem().copyFromLocalFile(new Path(arguments[0]), new Path("/data"));
    cluster.getFileSystem().mkdirs(new Path("/ready"));
    Thread.sleep(Long.MAX_VALUE);
  }
}
