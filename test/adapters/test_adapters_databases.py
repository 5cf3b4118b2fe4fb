# SPDX-License-Identifier: GPL-2.0-only
"""Drivers, pools and Hibernate in their oldest and newest versions, against real servers."""

import time
import uuid

import pytest
from adapter_subject import Subject, off

from thawlab.errors import LabError

pytestmark = pytest.mark.slow
POSTGRES = "org.postgresql:postgresql:42.7.15"
H2 = "com.h2database:h2:2.4.240"
MONGODB = ["4.0.6", "5.15.0"]


def documents(lab, version):
    return Subject(lab, "Documents", f"org.mongodb:mongodb-driver-sync:{version}")


@pytest.mark.parametrize("retries", ["true", "false"])
@pytest.mark.parametrize("version", MONGODB)
def test_mongodb_stores_each_document(lab, mongodb, version, retries):
    subject = documents(lab, version)
    arguments = [f"{mongodb}&retryWrites={retries}", uuid.uuid4().hex]
    assert subject.repeats("insert", "x", arguments=arguments) == 0
    assert subject.copy().ask("count") == ["8"]
    assert len({answer[0] for answer in subject.ask_copies("process")}) == 3


@pytest.mark.parametrize("version", MONGODB)
def test_mongodb_lets_no_command_choose_a_server_from_the_image(lab, mongodb, version):
    subject = documents(lab, version)
    original = subject.start(f"{mongodb}&retryWrites=false", uuid.uuid4().hex, "restless")
    subject.save(original)
    for _ in range(10):
        copy = subject.copy()
        assert copy.ask("first") == ["inserted"]
        copy.process.kill()


def test_mongodb_drops_documents_without_the_adapter(lab, mongodb):
    subject = documents(lab, MONGODB[-1])
    original = subject.start(mongodb, "lost", options=[off("mongodb")])
    original.ask("insert", "x")
    subject.save(original)
    subject.ask_copies("insert", "x")
    assert subject.copy().ask("count") == ["2"]


def entities(lab, version):
    if version.startswith("5"):
        artifact = f"org.hibernate:hibernate-hikaricp:{version}"
        return Subject(lab, "Entities", artifact, POSTGRES, spelling=("jakarta.", "javax."))
    return Subject(lab, "Entities", f"org.hibernate.orm:hibernate-hikaricp:{version}", POSTGRES)


@pytest.mark.parametrize(
    ("version", "optimizer"),
    [
        ("5.6.15.Final", "pooled"),
        *(("7.4.17.Final", name) for name in ("pooled", "pooled-lo", "pooled-lotl", "hilo")),
    ],
)
def test_hibernate_gives_new_ids(lab, postgres, version, optimizer):
    assert entities(lab, version).repeats(3, arguments=[postgres, optimizer]) == 0


def test_hibernate_repeats_ids_without_the_adapter(lab, postgres):
    subject = entities(lab, "7.4.17.Final")
    with pytest.raises(LabError, match="duplicate key"):
        subject.repeats(3, arguments=[postgres, "pooled"], options=[off("hibernate")])


@pytest.mark.parametrize("version", ["3.0.1", "8.0.2"])
def test_jedis_lends_no_broken_connection(lab, redis, version):
    subject = Subject(lab, "RedisPool", f"redis.clients:jedis:{version}")
    assert subject.repeats("count", arguments=[redis]) == 0
    with pytest.raises(LabError, match="JedisConnectionException"):
        subject.repeats("count", arguments=[redis], options=[off("jedis")])


@pytest.mark.parametrize("version", ["1.16", "3.2.1"])
def test_agroal_lends_no_broken_connection(lab, postgres, version):
    subject = Subject(lab, "AgroalPool JdbcPool", f"io.agroal:agroal-pool:{version}", POSTGRES, H2)
    arguments = [f"{postgres}?user=test"]
    assert subject.repeats("count", arguments=arguments) == 0
    with pytest.raises(LabError, match="I/O error"):
        subject.repeats("count", arguments=arguments, options=[off("agroal")])


def test_agroal_keeps_a_database_in_memory(lab):
    subject = Subject(lab, "AgroalPool JdbcPool", "io.agroal:agroal-pool:3.2.1", POSTGRES, H2)
    original = subject.start("jdbc:h2:mem:test")
    assert original.ask("count") == list("1234")
    subject.save(original)
    assert subject.ask_copies("count") == [list("5678")] * 3


@pytest.mark.parametrize("version", ["2.7.9", "7.1.0"])
def test_hikari_lends_no_broken_connection(lab, postgres, version):
    subject = Subject(lab, "HikariPool JdbcPool", f"com.zaxxer:HikariCP:{version}", POSTGRES)
    assert subject.repeats("count", arguments=[f"{postgres}?user=test"]) == 0
    assert subject.inspect()["adapters"] == ["hikari"]


@pytest.mark.parametrize("version", ["2.7.9", "7.1.0"])
def test_hikari_takes_the_time_in_the_image_for_no_leap_of_the_clock(lab, version):
    logging = "org.slf4j:slf4j-simple:" + ("1.7.36" if version < "5" else "2.0.17")
    subject = Subject(lab, "HikariPool JdbcPool", f"com.zaxxer:HikariCP:{version}", logging, H2)
    options = [
        "-Dcom.zaxxer.hikari.housekeeping.periodMs=1000",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=debug",
    ]
    subject.save(subject.start("jdbc:h2:mem:test", options=options))
    time.sleep(2)
    copy = subject.copy().process
    copy.wait_for_output("housekeeper] ")
    assert "WARN" not in copy.output()


@pytest.mark.parametrize("version", ["5.13.1.Final", "7.3.4.Final"])
def test_narayana_gives_new_ids(lab, version):
    logging = "org.jboss.logging:jboss-logging:3.6.1.Final"
    subject = Subject(
        lab, "Transactions", f"org.jboss.narayana.jta:narayana-jta:{version}", logging
    )
    assert subject.repeats("ids") == 0
    assert subject.repeats("ids", options=[off("narayana")]) > 0


@pytest.mark.parametrize("version", ["2.3.2", "2.5.2"])
def test_a_member_of_a_quartz_cluster_is_refused(lab, version):
    artifacts = [f"org.quartz-scheduler:quartz:{version}", "com.zaxxer:HikariCP:7.1.0", H2]
    subject = Subject(lab, "Scheduling", *artifacts)
    subject.save(subject.start("false"))
    assert subject.ask_copies("groups") == [["0"]] * 3
    assert "all copies would be the member" in subject.refusal(subject.start("true"))
