<!-- The original loader, which tests compare with and bench/servers.py times, and its client. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>edgemill</groupId>
  <artifactId>test-hugegraph-loader</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.hugegraph</groupId>
      <artifactId>hugegraph-loader</artifactId>
      <version>1.5.0</version>
    </dependency>
  </dependencies>
</project>
