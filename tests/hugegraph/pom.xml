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
      <!-- Only RocksDB is used. It does without hugegraph-struct, whose pom cannot be read. -->
      <exclusions>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-struct</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-hstore</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-cassandra</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-scylladb</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-mysql</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-palo</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-hbase</artifactId></exclusion>
        <exclusion><groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-postgresql</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
