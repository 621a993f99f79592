<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>lochan</groupId>
  <artifactId>rest-server</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.paimon</groupId><artifactId>paimon-core</artifactId><version>1.3.1</version><classifier>tests</classifier>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId><artifactId>testcontainers</artifactId><version>1.19.1</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>com.squareup.okhttp3</groupId><artifactId>mockwebserver</artifactId><version>4.12.0</version></dependency>
  </dependencies>
</project>
