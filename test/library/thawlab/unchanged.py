# SPDX-License-Identifier: GPL-2.0-only
"""Servers and tools that have never heard of checkpoints, installed as their users would."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from thawlab import products, web
from thawlab.lab import Lab
from thawlab.postgres import Postgres
from thawlab.process import Command

_SAMPLE = "webapps/docs/appdev/sample/sample.war"


@dataclass(frozen=True)
class Server:
    # It finds its JDK in $JAVA_HOME or $PATH.
    command: Command
    port: int
    path: str
    # Is in the answer to that path.
    text: str

    @property
    def url(self) -> str:
        return f"http://{web.HOST}:{self.port}{self.path}"


def _shipped(name: str) -> Path:
    return products.maven_target("test/programs/servers") / name


def _unpack(lab: Lab, name: str) -> Path:
    home = lab.new_folder(name)
    lab.run(["tar", "--strip-components=1", "-xf", _shipped(f"{name}.tar.gz"), "-C", home])
    return home


def _java(lab: Lab, *arguments: str | Path) -> Command:
    return ["java", f"-Djava.io.tmpdir={lab.temporary}", "-Xmx256m", *arguments]


def without_crac(lab: Lab, application: str) -> Path:
    """Returns that jar as it is built without the dependencies that know of checkpoints."""
    jar = lab.new_path(application).with_suffix(".jar")
    built = products.maven_target(f"test/frameworks/apps/{application}") / "app.jar"
    with zipfile.ZipFile(built) as whole, zipfile.ZipFile(jar, "w") as rest:
        for entry in whole.infolist():
            if not re.search(r"\bcrac\b", entry.filename):
                rest.writestr(entry, whole.read(entry))
    jar.chmod(0o644)
    return jar


@contextmanager
def _tomcat(lab: Lab) -> Iterator[Server]:
    home, port = _unpack(lab, "tomcat"), web.free_port()
    lab.run(["cp", home / _SAMPLE, home / "webapps"])
    settings = home / "conf/server.xml"
    text = settings.read_text().replace('port="8005"', 'port="-1"')
    settings.write_text(text.replace('port="8080"', f'address="{web.HOST}" port="{port}"'))
    variables = ["CATALINA_OPTS=-Xmx256m", f"CATALINA_TMPDIR={lab.temporary}"]
    command: Command = ["env", *variables, home / "bin/catalina.sh", "run"]
    yield Server(command, port, "/sample/hello", "Sample Application Servlet")


@contextmanager
def _jetty(lab: Lab) -> Iterator[Server]:
    home, base, port = _unpack(lab, "jetty"), lab.new_folder("base"), web.free_port()
    lab.run(["install", "-D", _unpack(lab, "tomcat") / _SAMPLE, base / "webapps/sample.war"])
    settings = [f"jetty.base={base}", f"jetty.http.host={web.HOST}", f"jetty.http.port={port}"]
    # A setting after the module ee10-deploy would only be one of that environment.
    command = _java(lab, "-jar", home / "start.jar", *settings, "--modules=http,ee10-deploy")
    yield Server(command, port, "/sample/hello", "Sample Application Servlet")


@contextmanager
def _vertx(lab: Lab) -> Iterator[Server]:
    port, class_path = web.free_port(), f"{_shipped('starters.jar')}:{_shipped('dependency')}/*"
    options = ["--enable-native-access=ALL-UNNAMED", f"-Dport={port}", "-cp", class_path]
    yield Server(_java(lab, *options, "thaw.test.servers.VertxServer"), port, "/", "hello")


def _hello(lab: Lab, jar: Path, *options: str) -> Server:
    port = web.free_port()
    return Server(_java(lab, f"-Dport={port}", *options, "-jar", jar), port, "/hello", "hello ")


@contextmanager
def _spring(lab: Lab) -> Iterator[Server]:
    with closing(Postgres(lab)) as database:
        jar = without_crac(lab, "spring-postgres")
        yield _hello(lab, jar, f"-Dspring.datasource.url={database.url}")


@contextmanager
def _micronaut(lab: Lab) -> Iterator[Server]:
    yield _hello(lab, without_crac(lab, "micronaut"))


@contextmanager
def _quarkus(lab: Lab) -> Iterator[Server]:
    application = products.maven_target("test/frameworks/apps/quarkus") / "quarkus-app"
    yield _hello(lab, application / "quarkus-run.jar")


SERVERS: dict[str, Callable[[Lab], AbstractContextManager[Server]]] = {
    "Tomcat": _tomcat,
    "Jetty": _jetty,
    "Vert.x": _vertx,
    "Spring Boot": _spring,
    "Micronaut": _micronaut,
    "Quarkus": _quarkus,
}

# Each takes the name of a Java source file.
TOOLS: dict[str, Callable[[Lab], Command]] = {
    "javac": lambda lab: [lab.tool("javac")],
    "google-java-format": lambda lab: [
        lab.tool("java"),
        "-jar",
        _shipped("google-java-format.jar"),
    ],
}

MAVEN_METHOD = "org.apache.maven.cli.MavenCli.main"
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>thaw.test</groupId><artifactId>{name}</artifactId><version>1</version>
<properties><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
<maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.13.2</version><scope>test</scope></dependency></dependencies></project>
"""


def maven_project(name: str, *, passes: bool = True) -> dict[str, str]:
    """Returns the files of a project with one class and one test."""
    word, result = name.title(), str(passes).lower()
    test = f"@org.junit.Test public void works() {{ org.junit.Assert.assertTrue({result}); }}"
    return {
        "pom.xml": _POM.format(name=name),
        f"src/main/java/{word}.java": f"class {word} {{ }}",
        f"src/test/java/{word}Test.java": f"public class {word}Test {{ {test} }}",
    }


def install_maven(lab: Lab) -> Command:
    """Returns Apache's mvn, with the options that let it build such a project offline."""
    home = _unpack(lab, "maven")
    repository = products.maven_repository(_shipped("maven.tar.gz"), maven_project("primer"))
    return [home / "bin/mvn", "-o", f"-Dmaven.repo.local={repository}"]
