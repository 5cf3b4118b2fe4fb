# SPDX-License-Identifier: GPL-2.0-only
"""Servers as their makers ship them, through jcrac build."""

import re

import pytest

from thawlab import products, web
from thawlab.unchanged import SERVERS


@pytest.mark.parametrize("name", SERVERS)
def test_two_copies_at_once_and_a_third_without_temporary_files(lab, name):
    image = lab.new_path("image")
    with SERVERS[name](lab) as server:
        options = ["--url", server.url, "--warm-seconds=2"]
        output = lab.run([lab.tool("jcrac"), "build", image, *options, "--", *server.command])
        assert "Rehearsing" in output and "The first image stays" not in output
        assert re.findall(r"(\S+) drew a random value", output) == []

        def serve(port):
            restore = [f"-XX:CRaCRestoreFrom={image}", f"-XX:CRaCListen={server.port}={port}"]
            copy = lab.start([lab.tool("java"), *restore])
            assert server.text in web.first_response(copy, port, server.path)
            return copy

        other = web.free_port()
        first, second = serve(server.port), serve(other)
        first.terminate()
        assert web.request(other, server.path).status == 200
        second.terminate()
        lab.run(["find", lab.temporary, "-mindepth", "1", "-delete"])
        third = serve(server.port)
        third.terminate()
        for copy in (first, second, third):
            assert copy.wait() == 143
            assert "RestoreException" not in copy.output()


HELIDON = """
void main(String[] args) {
    io.helidon.webserver.WebServer.builder().host(args[0]).port(Integer.parseInt(args[1]))
        .routing(routing -> routing.get("/", (_, response) -> response.send("hello")))
        .build().start();
}
"""


@pytest.mark.slow
def test_helidon_is_warmed_although_it_closes_no_connection(lab):
    port, jars = (
        web.free_port(),
        products.class_path("io.helidon.webserver:helidon-webserver:4.5.0"),
    )
    server = ["java", "-cp", jars, lab.write("Server.java", HELIDON), web.HOST, str(port)]
    output = lab.run(
        [lab.tool("jcrac"), "build", "image", "--url", f"{web.HOST}:{port}", "--", *server]
    )
    assert int(re.search(r"(\d+) requests in", output)[1]) >= 500
