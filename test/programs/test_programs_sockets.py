# SPDX-License-Identifier: GPL-2.0-only
"""Sockets that a restore command inherits, as systemd passes them, for listeners of any kind."""

import pytest

from thawlab import products, web
from thawlab.crac import CHECKPOINTED

# Listens as systemd does, and becomes the command that follows the port.
ACTIVATE = """
import os, socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
os.set_inheritable(os.dup2(listener.detach(), 3), True)
print("LISTENING", flush=True)
os.environ.update(LISTEN_FDS="1", LISTEN_PID=str(os.getpid()))
os.execv(sys.argv[2], sys.argv[2:])
"""
# Netty's native transport binds again in a callback. Quarkus holds a channel of the JDK open.
JARS = {"netty": "app.jar", "quarkus": "quarkus-app/quarkus-run.jar"}


@pytest.mark.parametrize("name", JARS)
def test_a_copy_accepts_from_the_socket_that_it_is_given(lab, name):
    image, port, other = lab.new_path("image"), web.free_port(), web.free_port()
    jar = products.maven_target(f"test/frameworks/apps/{name}") / JARS[name]
    options = [f"-XX:CRaCCheckpointTo={image}", "-XX:CRaCResources=auto", f"-Dport={port}"]
    original = lab.java(*options, "-jar", jar)
    assert web.first_response(original, port, "/hello") == "hello 1"
    lab.jcmd(original, "JDK.checkpoint").expect_exit()

    def activate(given, *more):
        restore = [lab.tool("java"), f"-XX:CRaCRestoreFrom={image}", *more]
        copy = lab.start(["python3", "-c", ACTIVATE, str(given), *restore])
        copy.wait_for_output("LISTENING")
        return copy

    refused = activate(other)
    refused.expect_exit(1)
    assert f"a socket on port {other}, and the copy would listen on {port}" in refused.output()

    # Each is asked once, before it runs.
    first = activate(port, f"-XX:CRaCCheckpointTo={image}")
    assert web.request(port, "/hello").body == "hello 2"
    second = activate(other, f"-XX:CRaCListen={port}={other}")
    assert web.request(other, "/hello").body == "hello 2"
    second.terminate()
    lab.jcmd(first, "JDK.checkpoint").expect_exit()
    first.expect_exit(CHECKPOINTED)
    third = activate(port)
    assert web.request(port, "/hello").body == "hello 3"
    third.terminate()

    # The JVM gives this restore back.
    fall_back = ["-XX:+CRaCIgnoreRestoreIfUnavailable", "-XX:+UseCompactObjectHeaders"]
    normal = activate(port, *fall_back, f"-Dport={port}", "-jar", jar)
    assert web.request(port, "/hello").body == "hello 1"
    assert "starting normally" in normal.output()
