# SPDX-License-Identifier: GPL-2.0-only
"""Logs that roll each second, written by copies that are restored in later seconds."""

import gzip
import math
import time
from pathlib import Path

import pytest

from thawlab import products
from thawlab.crac import CHECKPOINTED

SLF4J, LOG4J = "2.0.17", "2.25.2"
STAMP = "yyyy-MM-dd_HH-mm-ss"

LOGBACK_FILE = f"""<configuration>
  <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>logs/app.log</file>
    <rollingPolicy class="ch.qos.logback.core.rolling.TimeBasedRollingPolicy">
      <fileNamePattern>logs/app.%d{{{STAMP}}}.log</fileNamePattern>
    </rollingPolicy>
    <encoder><pattern>%m%n</pattern></encoder>
  </appender>
  <root><appender-ref ref="file"/></root>
</configuration>"""
LOG4J_FILE = f"""<Configuration><Appenders>
  <RollingFile name="file" fileName="logs/app.log" filePattern="logs/app.%d{{{STAMP}}}.log.gz">
    <PatternLayout pattern="%m%n"/><TimeBasedTriggeringPolicy/>
  </RollingFile></Appenders>
  <Loggers><Root level="info"><AppenderRef ref="file"/></Root></Loggers>
</Configuration>"""

LIBRARIES = {
    "Logback": (
        [f"ch.qos.logback:logback-{part}:1.5.18" for part in ("core", "classic")],
        ("logback.xml", LOGBACK_FILE),
    ),
    "Log4j": (
        [f"org.apache.logging.log4j:log4j-{p}:{LOG4J}" for p in ("api", "core", "slf4j2-impl")],
        ("log4j2.xml", LOG4J_FILE),
    ),
}


def text_of(file):
    return (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes()).decode()


def restore_command(lab, library, old="", new=""):
    coordinates, (name, settings) = LIBRARIES[library]
    jars = [products.artifact(each) for each in [f"org.slf4j:slf4j-api:{SLF4J}", *coordinates]]
    classes = lab.compile(Path(__file__).with_name("Logger.java"), "-cp", jars[0])
    (classes / name).write_text(settings.replace(old, new))
    image, class_path = lab.new_path("image"), ":".join(map(str, [classes, *jars]))
    flags = [f"-XX:CRaCCheckpointTo={image}", "-XX:CRaCMayChange=line,next"]
    lab.java(*flags, "-cp", class_path, "Logger").expect_exit(CHECKPOINTED)
    return [lab.tool("java"), f"-XX:CRaCRestoreFrom={image}"]


def await_next_period():
    time.sleep(math.ceil(time.time()) - time.time())


def logged(lab):
    return sorted("".join(map(text_of, (lab.folder / "logs").iterdir())).split())


@pytest.mark.parametrize("library", LIBRARIES)
def test_three_copies_in_turn_keep_all_their_lines(lab, library):
    restore = restore_command(lab, library)
    for line in ("first", "second", "third"):
        await_next_period()
        lab.run([*restore, f"-Dline={line}"])
    assert len(list((lab.folder / "logs").iterdir())) > 1
    assert logged(lab) == ["build", "first", "second", "third"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_copy_does_not_roll_away_the_log_of_one_that_runs(lab, library):
    restore = restore_command(lab, library)
    lab.run(["mkfifo", "pipe"])
    await_next_period()
    first = lab.start([*restore, "-Dline=first", "-Dnext=pipe"])
    first.wait_for_output("LOGGED")
    log = lab.folder / "logs/app.log"
    lab.run([*restore, "-Dline=second"])
    assert log.read_text().split() == ["first", "second"]
    (lab.folder / "pipe").write_text("third")
    first.expect_exit()
    assert logged(lab) == ["build", "first", "second", "third"]


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_recent_lines_are_not_purged_for_the_age_of_the_image(lab, suffix):
    end = "</fileNamePattern>"
    restore = restore_command(lab, "Logback", end, f"{suffix}{end}<maxHistory>1</maxHistory>")
    time.sleep(3)
    for line in ("first", "second"):
        lab.run([*restore, f"-Dline={line}"])
    assert {"first", "second"} <= set(logged(lab))
