# SPDX-License-Identifier: GPL-2.0-only
"""Sockets that a restore command inherits, as systemd passes them, for listeners of any kind."""

import subprocess
from pathlib import Path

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
LOADER = """
public class Loader {
    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        if (args.length > 1) {
            jdk.crac.Core.checkpointRestore();
        }
        System.load(args[0]);
        String maps = java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/maps"));
        System.out.println(maps.contains("libcracnet") ? "WITH" : "WITHOUT");
    }
}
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


def test_native_code_is_moved_whoever_loads_it_and_only_on_request(lab):
    first, second, image = lab.new_path("first"), lab.new_path("second"), lab.new_path("image")
    gcc = ["gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Werror", "-Wl,-z,relro,-z,now"]
    gcc += [f"-I{lab.jdk}/include", f"-I{lab.jdk}/include/linux"]
    for library in (first, second):
        subprocess.run([*gcc, Path(__file__).with_name("late_binder.c"), "-o", library], check=True)
    (source := lab.new_folder("source") / "Loader.java").write_text(LOADER)
    program = ["--enable-native-access=ALL-UNNAMED", "-cp", lab.compile(source), "Loader", first]
    port, other = web.free_port(), web.free_port()
    java = ["env", f"PORT={port}", f"OTHER={second}", lab.tool("java")]
    move, moved = f"-XX:CRaCListen={port}={other}", f"BOUND {other} {other}\nWITH\n"

    assert lab.run([*java, *program]) == f"BOUND {port} {port}\nWITHOUT\n"
    assert lab.run([*java, move, *program]) == moved
    lab.start([*java, f"-XX:CRaCCheckpointTo={image}", *program, "wait"]).expect_exit(CHECKPOINTED)
    restore = [*java, f"-XX:CRaCRestoreFrom={image}"]
    assert lab.run(restore) == f"BOUND {port} {port}\nWITHOUT\n"
    assert lab.run([*restore, move]) == moved
