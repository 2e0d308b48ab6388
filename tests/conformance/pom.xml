<?xml version="1.0" encoding="UTF-8"?>
<!-- Spark's SQL tests with their results, and its TPC-DS queries. `make test` copies the jar to .deps/spark-tests. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>sandur</groupId>
  <artifactId>spark-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>2.8</version>
        <configuration>
          <artifactItems>
            <artifactItem>
              <groupId>org.apache.spark</groupId><artifactId>spark-sql_2.13</artifactId>
              <version>4.1.1</version><classifier>tests</classifier>
            </artifactItem>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
