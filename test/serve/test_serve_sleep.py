# SPDX-License-Identifier: GPL-2.0-only
"""No client may notice that a copy falls asleep or wakes."""

import http.client
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from counter_site import KeepAlive, Site

from thawlab import procfs, web
from thawlab.crac import Crac
from thawlab.service import FIRST_REQUEST, HEAP, Service
from thawlab.serving import Served
from thawlab.unchanged import SERVERS

KINDS = ["blocking", "selector", "rebinding", "virtual"]
IDLE = 0.02


def first_quick(first, *others):
    """The others are slow tests."""
    return [first, *(pytest.param(other, marks=pytest.mark.slow) for other in others)]


def assert_stays_asleep(served, wakes):
    """Tomcat connects to itself when it stops."""
    time.sleep(1)
    assert len(served.pids()) == wakes


def bursts(site, count, clients=4, size=25):
    """Each burst starts about when the copy decides to sleep. Returns the answers."""
    pauses = random.Random(count)
    start = threading.Barrier(clients, lambda: time.sleep(pauses.uniform(0.5, 3) * IDLE))

    def client():
        answers = []
        for _ in range(count):
            start.wait(120)
            answers += [site.ask() for _ in range(size)]
        return answers

    with ThreadPoolExecutor(clients) as threads:
        return [
            a for each in [threads.submit(client) for _ in range(clients)] for a in each.result()
        ]


@pytest.mark.parametrize("kind", first_quick(*KINDS))
def test_thousands_of_requests_across_hibernations_are_each_counted_once(lab, classes, kind):
    site = Site(lab, classes, kind).saved()
    served = site.serve(f"--idle={IDLE}", "--hibernate", site.state)
    answers = []
    while len(answers) < 2000 or served.sleeps() < 5:
        answers += bursts(site, 5)
    served.stop()
    assert sorted(answer.count for answer in answers) == list(range(1, len(answers) + 1))
    assert "Warning" not in served.process.output()

    lab.run(["find", lab.temporary, "-mindepth", "1", "-delete"])
    site.serve("--hibernate", site.state)
    assert site.ask().count == len(answers) + 1


@pytest.mark.parametrize("kind", first_quick(*KINDS))
def test_the_copies_that_end_have_counted_every_answer(lab, classes, kind):
    site = Site(lab, classes, kind).saved()
    served = site.serve(f"--idle={IDLE}", "--stateless")
    answers = []
    while len(answers) < 2000 or served.sleeps() < 8:
        answers += bursts(site, 10, size=12)
    served.stop()
    counts = re.findall(r"HOOK (\d+)", served.process.output())
    assert sum(map(int, counts)) == len(answers)
    assert len({answer.random for answer in answers}) == len(answers)


@pytest.mark.parametrize("kind", [*KINDS, "reading"])
def test_no_connection_is_closed_for_a_sleep(lab, classes, kind):
    site = Site(lab, classes, kind).saved()
    served = site.serve("--idle=0.2", "--stateless")
    idle, busy = KeepAlive(site.port), KeepAlive(site.port)
    first = idle.ask()
    assert busy.ask(1000).pid == idle.ask().pid == first.pid
    assert served.sleeps() == 0
    idle.connection.close()
    busy.connection.close()
    served.await_sleeps(1)
    assert "CUT" not in served.process.output()
    assert procfs.descendants(served.process.pid) == []
    assert site.ask().count == 1


def test_a_silent_connection_is_closed_on_request_and_a_slow_request_is_not(site):
    served = site.serve("--idle=0.2", "--close-silent=0.3")
    client = KeepAlive(site.port)
    client.ask(1000)
    served.await_sleeps(1)
    assert client.connection.sock.recv(1) == b""


TLS_CONNECTOR = r"""\1 SSLEnabled="true">
<UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/><SSLHostConfig>
<Certificate certificateKeystoreFile="{keys}" certificateKeystorePassword="changeit"/>
</SSLHostConfig></Connector>"""
SLOW_PAGE = '<% Thread.sleep(Long.parseLong(request.getParameter("millis"))); %>hello'


def under_tls(name, server, keys):
    """Returns the command of that server, whose first page waits for so many milliseconds."""
    if name == "Vert.x":
        return [server.command[0], f"-Dkeys={keys}", *server.command[1:]]
    home = server.command[-2].parents[1]
    settings, connector = home / "conf/server.xml", rf'(port="{server.port}")[^>]*>'
    settings.write_text(re.sub(connector, TLS_CONNECTOR.format(keys=keys), settings.read_text()))
    (home / "webapps/ROOT/index.jsp").write_text(SLOW_PAGE)
    return server.command


@pytest.mark.parametrize("protocol", first_quick("--http2", "--http1.1"))
@pytest.mark.parametrize("name", ["Vert.x", "Tomcat"])
def test_slow_requests_under_tls_are_finished(lab, name, protocol):
    keys, image = lab.new_path("keys"), lab.new_path("image")
    names = ["-dname", "CN=localhost", "-storepass", "changeit", "-keystore", keys]
    lab.run([lab.tool("keytool"), "-genkeypair", "-keyalg", "EC", *names])
    with SERVERS[name](lab) as server:
        command = under_tls(name, server, keys)
        options = [f"--url=tcp://{web.HOST}:{server.port}", "--warm-seconds=0"]
        lab.run([lab.tool("jcrac"), "build", image, *options, "--", *command])
        served = Served(lab, image, "--idle=0.2")
        urls = [f"https://{web.HOST}:{server.port}/?millis={millis}" for millis in (2000, 1)]
        curl = ["curl", "--silent", "--insecure", "--tlsv1.3", "--parallel", "--no-progress-meter"]
        assert lab.run([*curl, protocol, *urls]) == "hello" * 2
        served.await_sleeps(1)

        last = lab.start([*curl, protocol, *urls])
        served.process.wait_for("waking", lambda: len(served.pids()) == 2)
        served.process.wait_for(
            "a client", lambda: procfs.has_clients(served.pids()[-1], server.port)
        )
        served.stop()
        last.expect_exit()
        assert last.output() == "hello" * 2


def test_the_state_is_kept_by_default_until_serve_ends(site):
    lab = site.lab
    served = site.serve("--idle=0.1", under=["env", f"TMPDIR={(place := lab.new_folder('place'))}"])
    for count in (1, 2, 3):
        assert site.ask().count == count
        served.await_sleeps(count)
    assert [path.stat().st_mode & 0o77 for path in place.iterdir()] == [0]
    served.stop()
    assert re.findall(r"HOOK (\d+)", served.process.output()) == ["3"]
    assert list(place.iterdir()) == []


def test_requests_on_one_connection_keep_it_awake(site):
    served = site.serve("--idle=2")
    client = KeepAlive(site.port)
    for _ in range(40):
        client.ask()
        time.sleep(0.1)
    assert served.sleeps() == 0


def test_sigterm_awaits_a_request_and_hibernates_beside_a_client_that_never_pauses(site):
    served = site.serve("--hibernate", site.state, "--timeout=4")
    slow, restless, answers = KeepAlive(site.port), KeepAlive(site.port), []
    slow.ask()
    restless.ask()
    slow.send(1500)

    def ask_until_closed():
        with pytest.raises((ConnectionError, http.client.HTTPException)):
            while True:
                answers.append(restless.ask())

    with ThreadPoolExecutor() as threads:
        asking = threads.submit(ask_until_closed)
        served.process.wait_for("some answers", lambda: answers)
        served.stop()
        asking.result()
    assert slow.receive().count > 2
    site.serve("--hibernate", site.state)
    assert site.ask().count >= len(answers) + 4


def test_spring_boot_binds_again_and_keeps_its_data(lab):
    service = Service(lab)
    image = service.checkpoint(Crac(lab), HEAP)
    served = Served(lab, image.folder, "--idle=0.3", "--hibernate", lab.new_path("state"))
    for sleeps in (1, 2):
        client = http.client.HTTPConnection(web.HOST, service.port)
        client.request("GET", FIRST_REQUEST)
        assert client.getresponse().read()
        client.close()
        service.send(served.process, service.port, 20)
        served.await_sleeps(sleeps)
        assert_stays_asleep(served, sleeps)
    assert web.request(service.port, FIRST_REQUEST).status == 200
    served.stop()
    assert served.process.output().count("has hibernated") == len(served.pids()) >= 3


@pytest.mark.parametrize("name", first_quick("Tomcat", "Jetty", "Vert.x"))
def test_an_unchanged_server_sleeps_in_both_ways_at_once(lab, name):
    image, other = lab.new_path("image"), web.free_port()
    with SERVERS[name](lab) as server:
        options = ["--url", server.url, "--warm-seconds=0"]
        lab.run([lab.tool("jcrac"), "build", image, *options, "--", *server.command])
        moved = [f"-XX:CRaCListen={server.port}={other}", "--hibernate", lab.new_path("state")]
        both = {
            server.port: Served(lab, image, "--idle=0.3", "--stateless"),
            other: Served(lab, image, "--idle=0.3", *moved),
        }
        for sleeps in (1, 2, 3):
            for port, served in both.items():
                client = http.client.HTTPConnection(web.HOST, port)
                client.request("GET", server.path)
                assert server.text in client.getresponse().read().decode()
                client.close()
                served.await_sleeps(sleeps)
        for served in both.values():
            assert_stays_asleep(served, 3)
            served.stop()
            assert "status" not in served.process.output()
