<!-- The server that tests/graph_servers.py runs. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>edgemill</groupId>
  <artifactId>test-hugegraph-dist</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.hugegraph</groupId>
      <artifactId>hugegraph-dist</artifactId>
      <version>1.7.0</version>
    </dependency>
  </dependencies>
</project>
