# SPDX-License-Identifier: GPL-2.0-only
"""jcrac clone."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from counter_site import Answer, KeepAlive, Site

from thawlab import procfs, web
from thawlab.crac import Crac
from thawlab.lab import is_root
from thawlab.service import FIRST_REQUEST, HEAP, Service
from thawlab.unchanged import SERVERS


def clone(lab, jvm, scratch, *options):
    return lab.start(
        ["env", f"TMPDIR={scratch}", lab.tool("jcrac"), "clone", str(jvm.pid), *options]
    )


def await_empty(jvm, scratch):
    jvm.wait_for("the removal of the image", lambda: not any(scratch.iterdir()))


@pytest.mark.parametrize("kind", ["blocking", "selector", "rebinding"])
def test_clones_go_on_from_the_original_which_keeps_its_connections(lab, classes, kind):
    site, scratch = Site(lab, classes, kind), lab.new_folder("it's temporary")
    client = KeepAlive(site.port)
    client.ask()
    answers, parent, port = [], site.jvm, site.port
    # Two of the original, and one of a clone.
    for is_of_clone in (False, False, True):
        port = web.free_port()
        copy = clone(
            lab, parent if is_of_clone else site.jvm, scratch, f"-XX:CRaCListen={site.port}={port}"
        )
        answers.append(Answer.of(web.first_response(copy, port, "/0")))
        assert answers[-1].pid == copy.pid
        await_empty(copy, scratch)
        copy.wait_for("reaping", lambda pid=copy.pid: not procfs.descendants(pid))
        parent = copy
    answers.append(client.ask())
    assert [answer.count for answer in answers] == [2, 2, 3, 2]
    assert len({answer.random for answer in answers}) == 4
    assert not site.image.exists()


@pytest.mark.slow
def test_a_clone_of_spring_boot(lab):
    service, port, scratch = Service(lab), web.free_port(), lab.new_folder("scratch")
    jvm = service.start(HEAP, *Crac(lab).flags(lab.new_path("image")))
    service.first_response(jvm)
    copy = clone(lab, jvm, scratch, f"-XX:CRaCListen={service.port}={port}")
    assert web.first_response(copy, port, FIRST_REQUEST) == web.first_response(
        jvm, service.port, FIRST_REQUEST
    )


def test_no_image_stays_after_a_failure_or_a_kill(lab, classes):
    site, scratch = Site(lab, classes, "blocking"), lab.new_folder("scratch")
    taken = clone(lab, site.jvm, scratch)
    taken.expect_exit(1)
    assert f"-XX:CRaCListen={site.port}=" in taken.output()
    await_empty(site.jvm, scratch)

    killed = clone(lab, site.jvm, scratch)
    killed.wait_for("its directory", lambda: any(scratch.iterdir()))
    killed.terminate(signal.SIGKILL)
    await_empty(site.jvm, scratch)

    lab.write("refuse", "")
    refused = clone(lab, site.jvm, scratch)
    refused.expect_exit(1)
    assert "told to refuse" in refused.output()
    await_empty(site.jvm, scratch)
    assert site.ask().count == 1


def test_what_cannot_be_cloned_is_left_alone(lab, classes):
    site = Site(lab, classes, "blocking")
    counter = ["-cp", classes, "Counter", "0", "blocking"]
    others = {
        "no JVM of Thaw JDK": lab.start(["sh", "-c", "echo LISTENING; exec sleep 60"]),
        "-XX:CRaCCheckpointTo": lab.java(*counter),
        "needs the criu engine": lab.java(
            "-XX:CRaCEngine=pause", "-XX:CRaCCheckpointTo=held", *counter
        ),
    }
    for text, process in others.items():
        process.wait_for_output("LISTENING")
        assert text in site.refusal("clone", str(process.pid))
        assert process.is_running()
    assert "no such process" in site.refusal("clone", "2147483647")
    assert "is not a pid" in site.refusal("clone", "me", status=2)


@pytest.mark.skipif(not is_root(), reason="needs root for a pid namespace")
def test_the_first_process_of_a_container_is_cloned_again_and_again(lab, classes):
    drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    java = [
        lab.tool("java"),
        "-XX:CRaCCheckpointTo=unused",
        "-cp",
        classes,
        "Counter",
        "0",
        "blocking",
    ]
    box = lab.start(["unshare", "--pid", "--fork", "--mount-proc", *drop, *java], privileged=True)
    box.wait_for_output("LISTENING")
    (jvm,) = procfs.descendants(box.pid)
    enter = [
        "nsenter",
        f"--target={jvm}",
        "--pid",
        "--mount",
        *drop,
        lab.tool("jcrac"),
        "clone",
        "1",
    ]
    lab.start([*enter, "-XX:+UseZGC"], privileged=True).expect_exit(1)
    for _ in range(2):
        copy = lab.start([*enter, "-XX:CRaCEngineOptions=verify", "-Xlog:crac"], privileged=True)
        copy.wait_for_output("application callbacks")
    assert procfs.descendants(jvm) == []


@pytest.mark.parametrize("name", ["Tomcat", "Vert.x"])
def test_a_server_that_accepts_all_the_time_is_cloned(lab, name):
    with SERVERS[name](lab) as server:
        flags = f"JAVA_TOOL_OPTIONS=-XX:CRaCCheckpointTo={lab.new_path('image')}"
        path = f"PATH={lab.jdk}/bin:/usr/bin:/bin"
        original = lab.start(["env", path, flags, *server.command])
        web.first_response(original, server.port, server.path)
        done = threading.Event()

        def ask():
            while not done.wait(0.01):
                assert server.text in web.request(server.port, server.path).body

        with ThreadPoolExecutor() as threads:
            clients = [threads.submit(ask) for _ in range(3)]
            try:
                for _ in range(4):
                    port = web.free_port()
                    moved = f"-XX:CRaCListen={server.port}={port}"
                    clone = lab.start([lab.tool("jcrac"), "clone", str(original.pid), moved])
                    assert server.text in web.first_response(clone, port, server.path)
                    clone.kill()
            finally:
                done.set()
        for client in clients:
            client.result()
