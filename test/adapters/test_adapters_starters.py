# SPDX-License-Identifier: GPL-2.0-only
"""Frameworks with their usual starters and real servers, through jcrac build."""

import json
import re

import pytest

from thawlab import products, web

pytestmark = pytest.mark.slow


def build(lab, port, *command):
    """Returns the image, and the classes whose draws are named."""
    image = lab.new_path("image")
    requests = lab.write("warm-up.http", "POST /purchases")
    options = ["--url", f"{web.HOST}:{port}/counts", "--requests", requests, "--warm-seconds=3"]
    java = ["java", f"-Djava.io.tmpdir={lab.temporary}", "-Xmx400m"]
    output = lab.run([lab.tool("jcrac"), "build", image, *options, "--", *java, *command])
    return image, re.findall(r"^(\S+) drew a random value", output, re.MULTILINE)


def check_copies(lab, image, port):
    """Each purchase of two copies and a later one has a new id, and reaches every store."""

    def serve():
        own = web.free_port()
        options = [f"-XX:CRaCRestoreFrom={image}", f"-XX:CRaCListen={port}={own}"]
        copy = lab.start([lab.tool("java"), *options])
        return copy, own, json.loads(web.first_response(copy, own, "/counts"))[0]

    def buy(own):
        responses = [web.request(own, "/purchases", "POST") for _ in range(5)]
        assert {response.status for response in responses} == {200}
        return [response.body for response in responses]

    (first, first_port, before), (second, second_port, _) = serve(), serve()
    ids = buy(first_port) + buy(second_port)
    first.terminate()
    second.terminate()
    later, later_port, _ = serve()
    ids += buy(later_port)
    assert len(set(ids)) == 15
    later.wait_for(
        "counting each purchase",
        lambda: set(json.loads(web.request(later_port, "/counts").body)) == {before + 15},
    )


def test_spring_boot(lab, postgres, mongodb, redis, kafka):
    port = web.free_port()
    settings = {
        "server.port": port,
        "spring.datasource.url": postgres,
        "spring.mongodb.uri": mongodb.replace("/?", "/shop?"),
        "spring.data.redis.url": f"redis://{web.HOST}:{redis}",
        "spring.kafka.bootstrap-servers": kafka,
    }
    jar = products.maven_target("test/adapters/starters/spring") / "app.jar"
    image, draws = build(lab, port, *(f"-D{n}={v}" for n, v in settings.items()), "-jar", jar)
    check_copies(lab, image, port)
    # The password that Spring Security generates is the same in all copies.
    assert [name.rpartition(".")[2] for name in draws] == ["SecurityProperties"]


def test_quarkus(lab, postgres):
    port = web.free_port()
    jar = products.maven_target("test/adapters/starters/quarkus") / "quarkus-app/quarkus-run.jar"
    options = [f"-Dquarkus.http.port={port}", f"-Dquarkus.datasource.jdbc.url={postgres}"]
    image, draws = build(lab, port, *options, "-jar", jar)
    check_copies(lab, image, port)
    assert draws == []
