<!-- The broker that tests/kafka_test.py runs. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>edgemill</groupId>
  <artifactId>test-broker</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.1.0</version>
    </dependency>
  </dependencies>
</project>
