# SPDX-License-Identifier: GPL-2.0-only
"""Real servers for the libraries to talk to, on loopback."""

import shutil

import pytest

from thaw import conda, config
from thawlab import products, web

KAFKA = "4.4.0"
_BROKER = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{host}:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://{host}:{port},CONTROLLER://{host}:{controller}
log.dirs={data}
num.partitions=2
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
group.consumer.min.session.timeout.ms=1000
group.consumer.session.timeout.ms=4000
group.consumer.min.heartbeat.interval.ms=100
group.consumer.heartbeat.interval.ms=300
"""


def kafka(lab):
    """Returns its address."""
    port, controller, data = web.free_port(), web.free_port(), lab.new_folder("kafka")
    settings = lab.write(
        "broker.properties",
        _BROKER.format(host=web.HOST, port=port, controller=controller, data=data),
    )
    jars = products.class_path(
        f"org.apache.kafka:kafka_2.13:{KAFKA}", "org.slf4j:slf4j-simple:1.7.36"
    )
    java = [products.boot_jdk() / "bin/java", "-XX:TieredStopAtLevel=1", "-Xmx512m", "-cp", jars]
    lab.run([*java, "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "Q", "-c", settings])
    lab.start([*java, "kafka.Kafka", settings]).wait_for_output("Kafka Server started")
    return f"{web.HOST}:{port}"


def redis(lab):
    """Returns its port."""
    # Debian has one program, which goes by its name.
    program, port = lab.new_folder("redis") / "redis-server", web.free_port()
    program.symlink_to(shutil.which("redis-check-rdb") or "/usr/bin/redis-server")
    server = lab.start([program, "--bind", web.HOST, "--port", str(port), "--save", ""])
    server.wait_for_output("Ready to accept connections")
    return port


def mongodb(lab):
    """Returns the URL of a replica set with one member, which is what repeats no write."""
    if not conda.is_available():
        pytest.skip("MongoDB comes from conda-forge, and micromamba is not on PATH")
    program = conda.program(config.load(config.CHECKOUT), "mongodb", "8.3.7") / "bin/mongod"
    port = web.free_port()
    options = ["--bind_ip", web.HOST, "--port", str(port), "--nounixsocket", "--replSet", "test"]
    server = lab.start([program, *options, "--dbpath", lab.new_folder("mongodb")])
    server.wait_for_output("Waiting for connections")
    jars = products.class_path("org.mongodb:mongodb-driver-sync:5.15.0")
    source = lab.write("Initiate.java", _INITIATE)
    lab.run(
        [
            lab.tool("java"),
            "-cp",
            jars,
            source,
            f"mongodb://{web.HOST}:{port}/?directConnection=true",
        ]
    )
    server.wait_for_output("Transition to primary complete")
    return f"mongodb://{web.HOST}:{port}/?replicaSet=test"


_INITIATE = """
void main(String[] args) {
    try (var client = com.mongodb.client.MongoClients.create(args[0])) {
        var command = org.bson.Document.parse("{replSetInitiate: {}}");
        client.getDatabase("admin").runCommand(command);
    }
}
"""
