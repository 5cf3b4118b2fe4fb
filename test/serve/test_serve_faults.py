# SPDX-License-Identifier: GPL-2.0-only
"""jcrac serve beside crashes, other supervisors and bad use."""

import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from counter_site import KeepAlive, Site

from thawlab import procfs, web
from thawlab.lab import is_root


def has_ended(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_crashed_copy_is_started_again_after_longer_and_longer(site):
    served = site.serve()
    site.ask()
    for wakes in (1, 2, 3):
        served.process.wait_for("waking", lambda wakes=wakes: len(served.pids()) == wakes)
        os.kill(served.pids()[-1], signal.SIGKILL)
    served.process.wait_for("waking", lambda: len(served.pids()) == 4)
    assert re.findall(r"status 137.*; no copy starts for (\d+)", served.process.output()) == [
        "100",
        "200",
        "400",
    ]
    assert site.ask().pid == served.pids()[-1]
    assert "is lost: the next copy goes back to the image" in served.process.output()


def test_a_killed_serve_leaves_no_copy_even_if_that_is_stopped(site):
    served = site.serve()
    pid = site.ask().pid
    copy = os.pidfd_open(pid)
    signal.pidfd_send_signal(copy, signal.SIGSTOP)
    served.process.terminate(signal.SIGKILL)
    waiting = site.lab.start(["sleep", "20"])
    waiting.wait_for("the copy's end", lambda: has_ended(pid))
    os.close(copy)


@pytest.mark.parametrize("kind", ["blocking", "selector", "rebinding"])
def test_a_failed_hibernation_leaves_the_copy_serving_and_the_state_whole(lab, classes, kind):
    site = Site(lab, classes, kind).saved()
    served = site.serve("--idle=0.2", "--hibernate", site.state, "--timeout=3")
    site.ask()
    served.await_sleeps(1)
    refuse = lab.write("refuse", "")
    pid = site.ask().pid
    served.process.wait_for_output("told to refuse")
    assert site.ask()[:2] == (3, pid)
    served.stop(status=1)
    assert "what the last copy has changed is not in" in served.process.output()

    refuse.unlink()
    served = site.serve("--hibernate", site.state)
    assert site.ask().count == 2


def test_more_copies_start_for_more_requests_and_all_sleep(site):
    served = site.serve("--copies=3", "--idle=1")
    pids = set()
    with ThreadPoolExecutor(8) as threads:
        while len(pids) < 3:
            pids |= {answer.pid for answer in threads.map(site.ask, [300] * 8)}
            assert sum(not has_ended(pid) for pid in served.pids()) <= 3
    served.await_sleeps(len(served.pids()))
    assert procfs.descendants(served.process.pid) == []
    assert site.ask().count == 1


def test_a_socket_from_systemd_outlives_serve(site):
    with socket.create_server((web.HOST, web.free_port())) as listener:
        port, lab = listener.getsockname()[1], site.lab
        script = 'exec 3<&0 </dev/null; LISTEN_PID=$$ LISTEN_FDS=1 exec "$@"'
        command = ["sh", "-c", script, "sh", lab.tool("jcrac"), "serve", site.image]
        command += ["--hibernate", site.state, f"-XX:CRaCListen={site.port}={port}"]
        user = lab.folder.stat()
        identity = {"user": user.st_uid, "group": user.st_gid} if is_root() else {}
        for count in (1, 2):
            with subprocess.Popen(command, stdin=listener, cwd=lab.folder, **identity) as serve:
                try:
                    assert site.ask(port=port).count == count
                finally:
                    serve.terminate()
            assert serve.returncode == 0


@pytest.mark.skipif(not is_root(), reason="needs root for a pid namespace")
def test_it_runs_as_the_first_process(site):
    lab = site.lab
    drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    serve = [lab.tool("jcrac"), "serve", site.image, "--hibernate", site.state]
    for count in (1, 2):
        box = lab.start(
            ["unshare", "--pid", "--fork", "--mount-proc", *drop, *serve], privileged=True
        )
        box.wait_for_output("listening")
        assert site.ask().count == count
        os.kill(procfs.descendants(box.pid)[0], signal.SIGTERM)
        box.expect_exit()


def test_asleep_it_is_never_scheduled(site):
    served = site.serve("--idle=0.05")
    site.ask()
    served.await_sleeps(1)

    def switches():
        site.lab.run(["sleep", "0.5"])
        with open(f"/proc/{served.process.pid}/status") as status:
            return re.findall(r"ctxt_switches:\s+(\d+)", status.read())

    assert switches() == switches()


def test_bad_use_is_refused_and_loses_nothing(site, classes):
    lab, serve = site.lab, ["serve", site.image]
    served = site.serve("--hibernate", site.state)
    site.ask()
    assert f"cannot listen on port {site.port}: Address already in use" in site.refusal(*serve)
    assert "another jcrac serve uses it" in site.refusal(*serve, "--hibernate", site.state)
    served.stop()

    silent = Site(lab, classes, "silent").saved()
    assert "has no listener" in site.refusal("serve", silent.image)
    assert "not a state of this one" in site.refusal(
        "serve", silent.image, "--hibernate", site.state
    )
    assert "not a state of this one" in site.refusal(*serve, "--hibernate", site.image)
    assert "not restore-settable" in site.refusal(*serve, "-XX:+UseZGC")
    assert "sets that option itself" in site.refusal(*serve, "-XX:CRaCRestoreFrom=other")
    for options, text in (
        (["--idle", "soon"], "number of seconds"),
        (["--idle", "-1"], "number of seconds"),
        (["--idel", "5"], "no option --idel"),
        (["--copies", "0"], "from 1 to"),
        (["--copies=2", "--hibernate=x"], "without state"),
    ):
        assert text in site.refusal(*serve, *options, status=2)

    site.serve("--hibernate", site.state)
    assert site.ask().count == 2


def test_a_copy_that_is_stuck_is_killed_and_replaced(site):
    served = site.serve("--idle=3", "--timeout=2")
    os.kill(stuck := site.ask().pid, signal.SIGSTOP)
    served.process.wait_for_output(f"killing process {stuck}")
    assert site.ask().pid != stuck


def test_a_sealed_image_hibernates_only_into_a_state_that_it_can_open(site):
    lab, hibernate = site.lab, ["--hibernate", site.state]
    for name in ("ours", "other"):
        lab.run([lab.tool("jcrac"), "keygen", name])
    ours, other = (
        f"-XX:CRaCEngineOptions=encrypt_to={lab.folder}/{n}.pub" for n in ("ours", "other")
    )
    serve = ["serve", site.image, *hibernate]
    assert "no copy could open" in site.refusal(*serve, ours)
    lab.run([lab.tool("jcrac"), "seal", site.image, "--to=ours.pub"])
    assert "needs --key" in site.refusal(*serve, ours)
    assert "say how the state is sealed" in site.refusal(*serve, "--key=ours.key")
    assert "no copy could open" in site.refusal(*serve, "--key=ours.key", other)
    for count in (1, 2, 3):
        served = site.serve(*hibernate, "--key=ours.key", ours)
        assert site.ask().count == count
        served.stop()
    assert list(site.state.glob("*/crac-manifest.sealed"))


def test_a_stop_tries_to_hibernate_until_it_can(site):
    served = site.serve("--hibernate", site.state)
    site.ask()
    refuse = site.lab.write("refuse", "")
    os.kill(served.process.pid, signal.SIGTERM)
    served.process.wait_for("two tries", lambda: served.process.output().count("told to") >= 2)
    refuse.unlink()
    served.process.expect_exit()
    site.serve("--hibernate", site.state)
    assert site.ask().count == 2


@pytest.mark.slow
def test_a_connection_that_stays_idle_holds_up_a_stop_for_twenty_seconds(site):
    served = site.serve("--hibernate", site.state)
    client = KeepAlive(site.port)
    client.ask()
    served.stop()
    assert "closing 1 connection, still open 20 seconds after the stop" in served.process.output()


def test_the_same_jar_may_be_installed_again_and_another_ends_serve(lab, classes):
    def install(*more):
        lab.run([lab.tool("jar"), "cMf", "new.jar", "-C", classes, ".", *more])
        lab.run(["sh", "-c", "cp new.jar next.jar; mv next.jar app.jar"])

    install()
    site = Site(lab, lab.folder / "app.jar", "blocking").saved()
    served = site.serve("--idle=0.2", "--hibernate", site.state)
    client = KeepAlive(site.port)
    client.ask()
    lab.run(["sh", "-c", "cp app.jar next.jar; mv next.jar app.jar"])
    client.connection.close()
    served.await_sleeps(1)
    assert site.ask().count == 2
    served.await_sleeps(2)

    install(lab.write("other", "").name)
    with pytest.raises(ConnectionError):
        site.ask()
    served.process.expect_exit(1)
    assert "app.jar has changed" in served.process.output()
    assert (
        f"cannot be woken, for the reason above, and stays in {site.state}"
        in served.process.output()
    )
    assert (site.state / "crac-manifest").exists()


def test_a_packed_state_leaves_no_dead_entry_in_the_cache(site):
    cache = site.lab.new_folder("cache")
    packed = ["-XX:+CRaCImageCompression", f"-XX:CRaCEngineOptions=cache={cache}"]
    served = site.serve("--idle=0.1", *packed)
    for sleeps in (1, 2, 3):
        site.ask()
        served.await_sleeps(sleeps)
    assert list(cache.glob("pages-*")) == []


def test_serve_starts_right_after_it_was_killed_and_leaves_no_private_state(site):
    place = site.lab.new_folder("place")
    for _ in range(5):
        served = site.serve(under=["env", f"TMPDIR={place}"])
        site.ask()
        served.process.terminate(signal.SIGKILL)
    site.lab.start(["sleep", "20"]).wait_for("the removal", lambda: not any(place.iterdir()))


def test_an_image_may_be_built_again_before_the_first_wake(site, classes):
    move = f"-XX:CRaCListen={site.port}={(port := web.free_port())}"
    served = site.serve("--hibernate", site.state, move)
    options = [f"-XX:CRaCCheckpointTo={site.image}", "-XX:CRaCResources=auto", "-Xmx48m"]
    site.jvm = site.lab.java(*options, "-cp", classes, "Counter", str(site.port), "blocking")
    site.jvm.wait_for_output("LISTENING")
    site.saved()
    site.ask(port=port)
    served.stop()
    site.serve("--hibernate", site.state, move)
    assert site.ask(port=port).count == 2


def test_the_private_state_of_a_sealed_and_signed_image_is_sealed(site):
    lab, place = site.lab, site.lab.new_folder("place")
    lab.run([lab.tool("jcrac"), "keygen", "ours"])
    assert "it is not sealed" in site.refusal("serve", site.image, "--key=ours.key")
    lab.run([lab.tool("jcrac"), "seal", site.image, "--to=ours.pub"])
    lab.run([lab.tool("jcrac"), "sign", site.image, "--key=ours.key"])
    options = ["--idle=0.1", "--key=ours.key", "-XX:CRaCEngineOptions=lazy=false,trust=ours.pub"]
    served = site.serve(*options, under=["env", f"TMPDIR={place}"])
    for count in (1, 2):
        assert site.ask().count == count
        served.await_sleeps(count)
    assert list(place.glob("*/*/crac-manifest.sealed"))


def test_systemd_is_told_when_serve_is_ready_and_when_it_stops(site):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        manager.settimeout(60)
        served = site.serve(under=["env", f"NOTIFY_SOCKET=@{manager.getsockname()[1:].decode()}"])
        assert manager.recv(100) == b"READY=1"
        with open(f"/proc/{site.ask().pid}/environ") as variables:
            assert "NOTIFY_SOCKET" not in variables.read()
        served.stop()
        assert manager.recv(100) == b"STOPPING=1"
