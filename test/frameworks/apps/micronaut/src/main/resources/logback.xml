<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level [%thread] %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- Unconfigured, Logback prints every debug message. -->
  <root level="info">
    <appender-ref ref="console"/>
  </root>
</configuration>
