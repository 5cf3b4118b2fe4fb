# SPDX-License-Identifier: GPL-2.0-only
"""Servers as their makers ship them, with one more line in their environment."""

import os
import re
import shutil
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from cache_site import HERE, WRITTEN, await_verdict, stop

from thawlab import products, web
from thawlab.postgres import Postgres
from thawlab.unchanged import SERVERS, Server

SPRING = [
    "org.springframework.boot:spring-boot-starter-webmvc:4.2.0",
    "org.springframework.boot:spring-boot-starter-flyway:4.2.0",
    "org.flywaydb:flyway-database-postgresql:12.11.0",
    "org.postgresql:postgresql:42.7.14",
]
MIGRATION = "CREATE TABLE counter (served bigint); INSERT INTO counter VALUES (0);"


@contextmanager
def spring(lab):
    jars, port, jar = products.class_path(*SPRING), web.free_port(), lab.folder / "books.jar"
    classes = lab.compile(HERE / "Books.java", "-cp", jars, "-Xlint:-path,-classfile")
    (classes / "db/migration").mkdir(parents=True)
    (classes / "db/migration/V1__counter.sql").write_text(MIGRATION)
    lab.run([lab.tool("jar"), "cf", jar, "-C", classes, "."])
    with closing(Postgres(lab)) as database:
        command = ["java", f"-Djava.io.tmpdir={lab.temporary}", "-Xmx256m", "-cp", f"{jar}:{jars}"]
        command += ["books.Books", f"--server.port={port}", f"--server.address={web.HOST}"]
        command += [f"--spring.datasource.url={database.url}", "--spring.datasource.username=test"]
        yield Server(command, port, "/hello", "hello "), jar, "SPRING_DATASOURCE_PASSWORD={}"


@contextmanager
def tomcat(lab):
    with SERVERS["Tomcat"](lab) as server:
        home = server.command[-2].parent.parent
        settings = home / "conf/server.xml"
        settings.write_text(settings.read_text().replace('"SHUTDOWN"', '"${password}"'))
        yield server, home / "lib/catalina.jar", "JAVA_OPTS=-Dpassword={}"


@contextmanager
def quarkus(lab):
    with SERVERS["Quarkus"](lab) as server:
        home = lab.copy_in(server.command[-1].parent)
        command = [*server.command[:-1], home / "quarkus-run.jar"]
        server = Server(command, server.port, server.path, server.text)
        yield server, next(home.glob("app/*.jar")), "QUARKUS_HTTP_AUTH_SESSION_ENCRYPTION_KEY={}"


def another_libc(lab):
    folder = lab.new_folder("libc")
    libc = re.search(r"=> (\S+/libc\.so\.6)", lab.run(["ldd", lab.tool("java")]))[1]
    with Path(shutil.copy(libc, folder)).open("ab") as copy:
        copy.write(b"a later release")
    return f"LD_LIBRARY_PATH={folder}"


def release_again(jar):
    new = jar.with_suffix(".new")
    shutil.copy(jar, new)
    with zipfile.ZipFile(new, "a") as archive:
        archive.writestr("release.txt", "2")
    new.chmod(0o644)
    os.replace(new, jar)


@pytest.mark.slow
@pytest.mark.parametrize("install", [spring, tomcat, quarkus])
def test_a_miss_and_a_hit_after_each_change(lab, install):
    with install(lab) as (server, jar, password):
        flags = f"-XX:CRaCCache={lab.new_path('cache')} -XX:CRaCWarmUp={server.url}"
        variables = [f"JAVA_HOME={lab.jdk}", f"PATH={lab.jdk}/bin:{os.defpath}"]
        variables += [f"JAVA_TOOL_OPTIONS={flags}", password.format("the-first-of-two-secrets")]

        def start():
            process = lab.start(["env", *variables, *server.command])
            assert server.text in web.first_response(process, server.port, server.path)
            return process

        def miss_and_hit(cause):
            first = start()
            verdict = await_verdict(first)
            assert cause in verdict and WRITTEN in verdict and "secrets" not in verdict
            first.terminate()
            for _ in range(2):
                copy = start()
                maps = Path(f"/proc/{copy.pid}/maps").read_text()
                assert "crac-generation" in maps, await_verdict(copy)
                stop(copy)
                assert not re.search("Exception|WARN .*hikari", copy.output())

        miss_and_hit("no image of this program yet")
        variables.append(password.format("the-second-of-two-secrets"))
        miss_and_hit(re.findall(r"\w+(?==\{)", password)[0].removeprefix("D"))
        release_again(jar)
        miss_and_hit(jar.name)
        variables.append(another_libc(lab))
        miss_and_hit("LD_LIBRARY_PATH")
