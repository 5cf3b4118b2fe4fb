# SPDX-License-Identifier: GPL-2.0-only
"""The example service: Spring Boot with Tomcat, Hibernate and HikariCP."""

import json

import pytest
from framework_app import shut_down

from thawlab import web
from thawlab.crac import CHECKPOINTED, Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process
from thawlab.service import Service

MEMBER = "/members/3"


@pytest.fixture
def service(lab: Lab) -> Service:
    return Service(lab)


def rename_member(port: int, name: str) -> None:
    contact = json.dumps({"name": name, "email": "member@example.org"})
    assert web.request(port, MEMBER, "PUT", contact).status == 200


def member_name(jvm: Process, port: int) -> str:
    return json.loads(web.first_response(jvm, port, MEMBER))["name"]


def checkpoint_with_member(name: str, lab: Lab, crac: Crac, service: Service) -> Image:
    folder = lab.new_path("image")
    jvm = service.start(*crac.flags(folder))
    service.warm(jvm)
    rename_member(service.port, name)
    return crac.checkpoint(jvm, folder)


def test_each_copy_starts_from_the_state_at_jcmd(lab: Lab, crac: Crac, service: Service) -> None:
    image = checkpoint_with_member("Before", lab, crac, service)
    for _ in range(2):
        copy = crac.restore(image)
        assert member_name(copy, service.port) == "Before"
        rename_member(service.port, "After")
        service.warm(copy)
        assert member_name(copy, service.port) == "After"
        shut_down(copy)


@pytest.mark.slow
def test_spring_checkpoints_on_refresh(lab: Lab, crac: Crac, service: Service) -> None:
    folder = lab.new_path("image")
    jvm = service.start(*crac.flags(folder), "-Dspring.context.checkpoint=onRefresh")
    jvm.expect_exit(CHECKPOINTED)
    assert "Tomcat started" not in jvm.output()
    for _ in range(2):
        copy = crac.restore(Image(folder, jvm.pid, jvm.elapsed()))
        copy.wait_for_output("Restored LibraryApplication")
        service.warm(copy)
        shut_down(copy)


def test_three_copies_serve_at_once(lab: Lab, crac: Crac, service: Service) -> None:
    image = checkpoint_with_member("Before", lab, crac, service)
    ports = [web.free_port() for _ in range(3)]
    copies = {port: crac.restore(image, f"-XX:CRaCListen={service.port}={port}") for port in ports}
    for port, copy in copies.items():
        assert member_name(copy, port) == "Before"
        rename_member(port, f"Copy {port}")
    for port, copy in copies.items():
        assert member_name(copy, port) == f"Copy {port}"
        shut_down(copy)


@pytest.mark.slow
def test_serves_on_after_an_open_file_refuses(lab: Lab, crac: Crac, service: Service) -> None:
    # H2 keeps this database's file open while it has no connection.
    database = lab.folder / "library"
    url = f"jdbc:h2:file:{database};DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE"
    schema = "-Dspring.jpa.hibernate.ddl-auto=create"
    folder = lab.new_path("image")
    jvm = service.start(*crac.flags(folder), f"-Dspring.datasource.url={url}", schema)
    service.warm(jvm)

    jcmd = lab.jcmd(jvm, "JDK.checkpoint")
    assert jcmd.wait() != 0
    assert "CheckpointOpenFileException" in jcmd.output()
    assert f"{database}.mv.db" in jcmd.output()
    assert not list(folder.glob("core*.img"))
    service.warm(jvm)
