# SPDX-License-Identifier: GPL-2.0-only
"""A checkpoint gives an image that can be restored, and its copies say when they have failed."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from thawlab import web

WALL_CLOCK, MONOTONIC, PROCESS_TIME = 0, 1, 2
BY_SIGNAL, TO_THREAD = 0, 4
STOPPED, HOUR = 0, 3600


def generation(folder):
    return {path.name for path in folder.glob("crac-generation-*")}


def test_a_copy_replaces_only_an_image_that_its_command_names(site):
    site.save()
    before, copy = generation(site.image), site.restore()
    assert "did not name that directory" in site.checkpoint(copy, status=1)
    assert copy("ping") == "done"
    assert generation(site.image) == before

    named = site.restore(f"-XX:CRaCCheckpointTo={site.image}")
    clone = site.clone(named)
    assert "did not name that directory" in site.checkpoint(clone, status=1)
    site.checkpoint(named)
    assert generation(site.image) != before


@pytest.mark.parametrize(
    ("clock", "notification", "seconds"),
    [
        (MONOTONIC, TO_THREAD, STOPPED),
        (PROCESS_TIME, BY_SIGNAL, STOPPED),
        (WALL_CLOCK, BY_SIGNAL, HOUR),
    ],
)
def test_a_timer_that_no_copy_could_have_refuses_the_checkpoint(site, clock, notification, seconds):
    original = site.start(f"timer,{clock},{notification},{seconds}")
    assert "POSIX timer" in site.checkpoint(original, status=1)
    assert original("ping") == "done"
    assert not generation(site.image)


@pytest.mark.parametrize(("clock", "seconds"), [(MONOTONIC, HOUR), (WALL_CLOCK, STOPPED)])
def test_any_other_timer_is_restored(site, clock, seconds):
    site.save(f"timer,{clock},{BY_SIGNAL},{seconds}")
    with open(f"/proc/{site.restore().process.pid}/timers") as timers:
        assert f"ClockID: {clock}" in timers.read()


@pytest.mark.slow
def test_five_thousand_threads_on_a_busy_host(lab, site):
    original = site.start("threads,5000")
    for _ in range(8):
        lab.start(["timeout", "300", "sh", "-c", "while :; do :; done"])
    site.checkpoint(original)
    assert site.restore()("ping") == "done"


def test_a_copy_ends_when_nobody_can_catch_its_failed_callback(site):
    original = site.start("resource,failing", options=["-XX:CRaCResources=strict"])
    rules = site.lab.write("rules", "type: socket\nlistening: true\naction: reopen\n")
    web.wait_until_idle(original.process, site.port)
    site.checkpoint(original, f"policy={rules}")
    assert "no database" in site.refusal()
    copy = site.restore("-XX:-CRaCExitOnRestoreFailure")
    copy.process.wait_for_output("the JVM goes on")


def test_callbacks_have_the_context_loader_of_the_thread_that_registered(site):
    copy = site.save("resource").restore()
    copy.process.wait_for("its callbacks", lambda: copy("loaders") == "fat-jar fat-jar")


def test_an_original_that_goes_on_is_not_predicted_by_its_image(site):
    original = site.start("twins", options=["-XX:CRaCEngineOptions=keep_running"])
    assert original("predicted") == "2"
    site.checkpoint(original)
    assert original("predicted") == "0"


def test_a_restore_that_is_refused_takes_no_client_from_a_shared_port(lab, site):
    site.save()
    shared = f"-XX:CRaCListen={site.port}=shared"
    live = site.launch(site.port, shared)
    web.first_response(live, site.port, "/?ping")
    lab.run(["cp", "-r", site.image, damaged := lab.new_path("damaged")])
    site.image = damaged
    site.jcrac("pack")
    memory = max(damaged.glob("*/pages-*"), key=lambda file: file.stat().st_size)
    with memory.open("r+b") as file:
        file.seek(memory.stat().st_size // 2)
        file.write(b"damage" * 1000)
    done = threading.Event()

    def ask():
        while not done.is_set():
            assert web.request(site.port, "/?ping").status == 200

    with ThreadPoolExecutor() as threads:
        asking = [threads.submit(ask) for _ in range(4)]
        try:
            for _ in range(5):
                site.launch(site.port, shared, "-XX:CRaCEngineOptions=lazy=false").expect_exit(1)
        finally:
            done.set()
    for each in asking:
        each.result()


@pytest.mark.parametrize("collector", ["Z", "Shenandoah"])
def test_a_limit_that_the_collector_cannot_keep_refuses_the_restore(site, collector):
    site.save(options=[f"-XX:+Use{collector}GC"])
    assert "cannot lower its limit" in site.refusal("-Xmx128m")
    assert site.restore("-Xmx256m")("ping") == "done"


def passing(*sockets):
    """Returns a command prefix that binds sockets, and passes them as systemd does."""
    script = f"""
import os, socket, sys
bound = [socket.create_server(a, family=f) for a, f in {list(sockets)!r}]
raised = [os.dup2(each.fileno(), 100 + i) for i, each in enumerate(bound)]
for i, fd in enumerate(raised):
    os.dup2(fd, 3 + i)
    os.close(fd)
os.environ.update(LISTEN_PID=str(os.getpid()), LISTEN_FDS=str(len(bound)))
os.execv(sys.argv[1], sys.argv[1:])
"""
    return ["/usr/bin/python3", "-c", script]


def test_a_passed_socket_moves_a_listener_to_another_address_only_on_request(lab, site):
    site.save()
    restore = [lab.tool("java"), f"-XX:CRaCRestoreFrom={site.image}"]
    under = passing((("127.0.0.2", site.port), int(socket.AF_INET)))
    for command in (restore, [lab.tool("jcrac"), "serve", site.image]):
        refused = lab.start([*under, *command])
        refused.expect_exit(1)
        assert "another address" in refused.output()

    copy = lab.start([*under, *restore, f"-XX:CRaCListen={site.port}=127.0.0.2"])
    curl = ["curl", "--silent", "--retry", "5", "--retry-connrefused"]
    assert lab.run([*curl, f"http://127.0.0.2:{site.port}/?ping"]) == "done"
    copy.kill()

    both = passing(
        *(((host, site.port), int(socket.AF_INET)) for host in ("127.0.0.1", "127.0.0.2"))
    )
    refused = lab.start([*both, *restore])
    refused.expect_exit(1)
    assert f"127.0.0.2:{site.port}" in refused.output()
