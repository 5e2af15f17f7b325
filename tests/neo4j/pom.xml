<!-- The server that tests/graph_servers.py runs, as a process of its own. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>edgemill</groupId>
  <artifactId>test-neo4j</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>5.26.30</version>
    </dependency>
  </dependencies>
</project>
