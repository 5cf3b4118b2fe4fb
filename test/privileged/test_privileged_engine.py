# SPDX-License-Identifier: GPL-2.0-only

"""The engine options that need CRIU's usual privileges."""

import os
import shlex
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import CDLL
from pathlib import Path

import pytest

from thawlab.crac import CHECKPOINTED
from thawlab.lab import Lab, is_root

CLONE_NEWNET = 0x40000000
PORT = 8080
POLICY = """type: pipe
action: ignore
warn: false
---
type: socket
listening: true
action: reopen
warn: false
"""

pytestmark = pytest.mark.skipif(not is_root(), reason="keeping pids needs root")


def in_own_network(scenario):
    """CRIU adds firewall rules, so a scenario runs on a thread with a network of its own."""

    def run():
        if CDLL(None).unshare(CLONE_NEWNET) != 0:
            pytest.skip("cannot make a network namespace")
        with Lab() as lab:
            lab.run(["ip", "link", "set", "lo", "up"], privileged=True)
            scenario(lab)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(run).result()


def start_echo(lab, image, options):
    classes = lab.compile(Path(__file__).with_name("Echo.java"))
    flags = [f"-XX:CRaCCheckpointTo={image}", f"-XX:CRaCEngineOptions={options}"]
    flags.append(f"-Djdk.crac.resource-policies={lab.write('policy', POLICY)}")
    jvm = lab.start([lab.tool("java"), *flags, "-cp", classes, "Echo", str(PORT)], privileged=True)
    jvm.wait_for_output("READY")
    return jvm


def checkpoint(lab, jvm):
    answer = lab.run([lab.tool("jcmd"), str(jvm.pid), "JDK.checkpoint"], privileged=True)
    assert "Checkpoint written" in answer
    assert jvm.wait() == CHECKPOINTED


def restore(lab, image):
    command = [lab.tool("java"), f"-XX:CRaCRestoreFrom={image}", "-Xlog:crac"]
    copy = lab.start(command, privileged=True)
    copy.wait_for_output("Restore: application callbacks")
    return copy


def connect():
    return socket.create_connection(("127.0.0.1", PORT), timeout=60).makefile("rw")


def ask(peer, line):
    print(line, file=peer, flush=True)
    return peer.readline().strip()


def has_gone(pid):
    return True if not os.path.exists(f"/proc/{pid}") else None


def await_free_pids(lab, image):
    """The child that was dumped is an orphan until init has reaped it."""
    idle = lab.start(["sleep", "1000"])
    for core in image.glob("*/core-*.img"):
        pid = core.stem.removeprefix("core-")
        idle.wait_for(f"the end of {pid}", lambda pid=pid: has_gone(pid))


def test_keep_pids_keeps_the_pid_and_the_children():
    def scenario(lab):
        image = lab.new_path("image")
        jvm = start_echo(lab, image, "keep_pids=true")
        checkpoint(lab, jvm)

        await_free_pids(lab, image)
        copy = restore(lab, image)
        with connect() as peer:
            assert ask(peer, "hello") == f"hello {jvm.pid} true"
            ask(peer, "quit")
        copy.expect_exit(7)

    in_own_network(scenario)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_jvm_that_keeps_its_pid_ends_with_the_restore_command(number):
    def scenario(lab):
        image = lab.new_path("image")
        jvm = start_echo(lab, image, "keep_pids=true")
        children = Path(f"/proc/{jvm.pid}/task").glob("*/children")
        child = int("".join(each.read_text() for each in children))
        checkpoint(lab, jvm)

        await_free_pids(lab, image)
        copy = restore(lab, image)
        os.kill(child, signal.SIGKILL)
        os.kill(copy.pid, number)
        assert copy.wait() == 128 + number
        await_free_pids(lab, image)

    in_own_network(scenario)


def test_a_signal_during_a_dump_that_keeps_pids_is_in_no_image():
    def scenario(lab):
        image = lab.new_folder("image")
        script = lab.write("script", "")
        script.chmod(0o755)
        jvm = start_echo(lab, image, f"keep_pids=true,args=--action-script={script}")
        children = Path(f"/proc/{jvm.pid}/task").glob("*/children")
        child = int("".join(each.read_text() for each in children))
        script.write_text(f"#!/bin/sh\nkill -TERM {jvm.pid}\n")

        lab.start([lab.tool("jcmd"), str(jvm.pid), "JDK.checkpoint"], privileged=True).wait()

        assert jvm.wait() == 128 + signal.SIGTERM
        assert not (image / "crac-manifest").exists()
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)

    in_own_network(scenario)


def test_a_jvm_that_keeps_its_pid_survives_a_failure_after_the_dump():
    def scenario(lab):
        image = lab.new_folder("image")
        # Once CRIU runs, a folder takes the manifest's name, so that only publishing fails.
        obstacle = image / "crac-manifest"
        script = lab.write("script", f"#!/bin/sh\nmkdir -p {shlex.quote(str(obstacle))}\n")
        script.chmod(0o755)
        jvm = start_echo(lab, image, f"tcp_established=true,args=--action-script={script}")
        with connect() as peer:
            assert ask(peer, "before") == f"before {jvm.pid} true"
            jcmd = lab.start([lab.tool("jcmd"), str(jvm.pid), "JDK.checkpoint"], privileged=True)
            jcmd.expect_exit(1)
            assert "cannot publish the image" in jcmd.output()
            assert ask(peer, "after") == f"after {jvm.pid} true"
            assert list(image.iterdir()) == [obstacle]

            obstacle.rmdir()
            script.write_text("#!/bin/sh\n")
            checkpoint(lab, jvm)
        lab.run([lab.tool("jcrac"), "verify", image], privileged=True)

    in_own_network(scenario)


def test_tcp_established_keeps_a_connection():
    def scenario(lab):
        image = lab.new_path("image")
        jvm = start_echo(lab, image, "tcp_established=true")
        with connect() as peer:
            assert ask(peer, "before") == f"before {jvm.pid} true"
            checkpoint(lab, jvm)

            await_free_pids(lab, image)
            copy = restore(lab, image)
            assert ask(peer, "after") == f"after {jvm.pid} true"
            ask(peer, "quit")
        copy.expect_exit(7)

    in_own_network(scenario)
