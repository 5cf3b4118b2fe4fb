# SPDX-License-Identifier: GPL-2.0-only
"""Kafka's oldest and newest client, against a real broker."""

import uuid

import pytest
from adapter_servers import KAFKA
from adapter_subject import Subject, off

from thawlab import web

pytestmark = pytest.mark.slow
OLDEST = "2.8.2"


def client(lab, name, version=KAFKA):
    return Subject(lab, name, f"org.apache.kafka:kafka-clients:{version}")


@pytest.fixture
def topic():
    return uuid.uuid4().hex


def send_from_copies(subject, broker, topic, warm_up, *options):
    """Returns the records that were acknowledged, and those in the topic."""
    original = subject.start(broker, topic, options=options)
    original.ask("send", *warm_up)
    subject.save(original)
    sent, copies = list(warm_up), [subject.copy(), subject.copy()]
    for number in range(3):
        if number == 2:
            for copy in copies:
                copy.process.terminate()
            copies.append(subject.copy())
        records = [f"{number}-{i}" for i in range(4)]
        copies[number].ask("send", *records)
        sent += records
    return sorted(sent), sorted(copies[2].ask("read"))


@pytest.mark.parametrize("warm_up", [[], ["warm"]], ids=["unused", "used"])
@pytest.mark.parametrize("version", [OLDEST, KAFKA])
def test_each_acknowledged_record_is_in_the_topic(lab, kafka, topic, version, warm_up):
    sent, stored = send_from_copies(client(lab, "Producing", version), kafka, topic, warm_up)
    assert stored == sent


def test_records_are_lost_without_the_adapter(lab, kafka, topic):
    subject = client(lab, "Producing")
    sent, stored = send_from_copies(subject, kafka, topic, ["warm"], off("kafka-producer"))
    assert len(stored) < len(sent)


def test_a_record_that_waits_is_sent_by_the_original_alone(lab, kafka, topic):
    subject = client(lab, "Producing")
    original = subject.start(kafka, topic, "linger.ms", 4000)
    assert original.ask("queue", "once") == ["false"]
    subject.save(original)
    assert subject.ask_copies("read") == [["once"]] * 3


def test_a_transactional_producer_is_refused(lab, kafka, topic):
    subject = client(lab, "Producing")
    refusal = subject.refusal(subject.start(kafka, topic, "transactional.id", "orders-1"))
    assert "kafka-producer refuses" in refusal and "transactional.id orders-1" in refusal


def test_an_older_client_is_refused(lab, kafka, topic):
    subject = client(lab, "Producing", "2.7.2")
    refusal = subject.refusal(subject.start(kafka, topic))
    assert "is of version 2.7.2. It fits 2.8 to 4.x" in refusal


def take(members, count):
    """The records that they have read, once there are so many."""
    records = []

    def has_all():
        for member in members:
            records.extend(member.ask("take"))
        return len(records) >= count

    members[0].process.wait_for(f"reading {count} records", has_all)
    return sorted(records)


@pytest.mark.parametrize(
    ("version", "protocol"), [(OLDEST, "classic"), (KAFKA, "classic"), (KAFKA, "consumer")]
)
def test_copies_share_a_group_and_read_each_record_once(lab, kafka, topic, version, protocol):
    producer = client(lab, "Producing").start(kafka, topic, port=web.free_port())
    subject = client(lab, "Consuming", version)
    original = subject.start(kafka, topic, protocol)
    producer.ask("send", "a", "b")
    assert take([original], 2) == ["a", "b"]
    subject.save(original)

    copies = [subject.copy(), subject.copy()]
    copies[0].process.wait_for(
        "sharing the partitions", lambda: all(copy.ask("partitions") == ["1"] for copy in copies)
    )
    producer.ask("send", *"cdef")
    assert take(copies, 4) == list("cdef")
    for copy in copies:
        copy.process.terminate()

    producer.ask("send", *"gh")
    assert take([subject.copy()], 2) == list("gh")


def test_a_consumer_of_a_group_with_its_own_partitions_is_refused(lab, kafka, topic):
    subject = client(lab, "Consuming")
    assert f"has been assigned [{topic}-0]" in subject.refusal(
        subject.start(kafka, topic, "assign")
    )
