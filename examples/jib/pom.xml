<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 -->
<!-- Builds a container image of ../hello without a daemon: mvn compile jib:buildTar. See doc/containers.md. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>thaw.example</groupId>
  <artifactId>hello</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target>
    <!-- The image of examples/base. A registry's name or tar://FILE does too. -->
    <base>docker://thaw-jdk</base>
  </properties>

  <build>
    <sourceDirectory>../hello</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <from>
            <image>${base}</image>
          </from>
          <container>
            <mainClass>Hello</mainClass>
            <user>10001</user>
            <!-- The one line. Mount a volume at /cache that this user can write to. -->
            <jvmFlags>-XX:CRaCCache=/cache/images</jvmFlags>
          </container>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
