# SPDX-License-Identifier: GPL-2.0-only
"""Servers as their makers ship them, through jcrac build."""

import pytest

from thawlab import web
from thawlab.unchanged import SERVERS


@pytest.mark.parametrize("name", SERVERS)
def test_two_copies_at_once_and_a_third_without_temporary_files(lab, name):
    image = lab.new_path("image")
    with SERVERS[name](lab) as server:
        options = ["--url", server.url, "--warm-seconds=1"]
        lab.run([lab.tool("jcrac"), "build", image, *options, "--", *server.command])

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
