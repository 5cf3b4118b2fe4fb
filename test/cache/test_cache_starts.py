# SPDX-License-Identifier: GPL-2.0-only
"""Hits and misses of -XX:CRaCCache."""

import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cache_site import HERE, WRITTEN, await_verdict, stop

from thawlab import products, web


def test_a_miss_leaves_an_image_for_two_copies_at_once_and_a_later_one(site):
    own = f"-XX:CRaCListen={site.port}={site.port}"
    verdict = site.miss(own)
    assert "no image of this program yet" in verdict and WRITTEN in verdict
    other = web.free_port()
    first, second = site.start(own), site.start(f"-XX:CRaCListen={site.port}={other}")
    assert web.first_response(first, site.port, "/") == "hello copy 1"
    assert web.first_response(second, other, "/") == "hello copy 1"
    stop(first)
    stop(second)
    assert site.hit(own) == 0
    assert " 3 hits  Shop " in site.jcrac("list")
    assert "Removed" in site.jcrac("clear") and site.images() == []


def test_a_copy_reports_its_age_and_its_time(lab, site):
    site.miss()
    time.sleep(0.3)
    copy, recording = site.start(), lab.folder / "recording.jfr"
    copy.wait_for("its times", lambda: "-1" not in web.first_response(copy, site.port, "/times"))
    age, duration = map(int, web.request(site.port, "/times").body.split())
    assert 300 <= age < 60_000 and 0 < duration <= copy.elapsed() * 1000
    for command in (["JFR.start", "name=r"], ["JFR.stop", "name=r", f"filename={recording}"]):
        lab.jcmd(copy, *command).expect_exit()
    options = ["--json", "--events", "jdk.CRaCRestore"]
    events = lab.run([lab.tool("jfr"), "print", *options, recording])
    assert "imageAge" in json.loads(events)["recording"]["events"][0]["values"]


def test_variants_live_side_by_side(site):
    hola = ["env", "GREETING=hola"]
    site.miss()
    assert "GREETING" in site.miss(under=hola, greeting="hola")
    assert "other options" in site.miss("-XX:+UseParallelGC")
    site.hit()
    site.hit(under=hola, greeting="hola")
    site.hit("-XX:+UseParallelGC")
    listing = site.jcrac("list")
    assert listing.count(" 1 hit ") == 3 and "GREETING" in listing and "hola" not in listing


def test_new_code_is_a_miss(lab, site):
    site.classes = lab.compile(HERE / "Shop.java")
    site.miss()
    source = lab.write("Shop.java", (HERE / "Shop.java").read_text().replace('"hello"', '"howdy"'))
    lab.run([lab.tool("javac"), "-d", site.classes, source])
    assert "Shop.class" in site.miss(greeting="howdy")
    site.hit(greeting="howdy")


def test_a_jvm_that_never_listens_is_left_alone(lab, site):
    brief = lab.write("Brief.java", 'void main() { IO.println("done"); }')
    variable = ["env", f"_JAVA_OPTIONS='-XX:CRaCCache={site.cache}'", lab.tool("java")]
    assert lab.run([*variable, brief]).splitlines()[1:] == ["done"]
    assert "CRaCCache:" not in lab.run([*variable, "-version"])
    assert not site.cache.exists()


@pytest.mark.parametrize("source", ["url", "file"])
def test_the_warm_up_is_in_the_image_and_no_client_is(lab, site, source):
    url = f"http://localhost:{site.port}/warm?a=1,2"
    requests = lab.write("requests.http", f"GET {url}\n")
    flags = [f"-XX:CRaCWarmUp={url if source == 'url' else requests}", "-XX:CRaCWarmUpTimeout=6"]
    server, done = site.start(*flags), threading.Event()

    def client(number):
        answers = [web.first_response(server, site.port, f"/marker-{number}-of-a-client")]
        while not done.is_set():
            response = web.request(site.port, f"/marker-{number}-of-a-client")
            assert response.status == 200
            answers.append(response.body)
        return answers

    with ThreadPoolExecutor(8) as pool:
        clients = pool.map(client, range(8))
        try:
            assert WRITTEN in await_verdict(server)
        finally:
            done.set()
        counts = [int(answer.split()[2]) for answers in clients for answer in answers]
    server.terminate()

    (image,) = site.images()
    stored = b"".join(part.read_bytes() for part in image.glob("*/*"))
    assert b"/warm?a=1,2" in stored and b"-of-a-client" not in stored
    warm = site.hit(*flags)
    assert warm > 0 and sorted(counts) == list(range(warm + 1, warm + 1 + len(counts)))


def test_a_client_that_connected_at_once_is_answered_after_the_image(site):
    server = site.start()

    def connect():
        try:
            return socket.create_connection((web.HOST, site.port))
        except ConnectionError:
            return None

    with server.wait_for("listening", connect) as client:
        client.sendall(b"GET /early HTTP/1.0\r\n\r\n")
        assert client.makefile("rb").read().endswith(b"hello normal 1")
    await_verdict(server)
    server.terminate()
    assert site.hit() == 0


@pytest.mark.parametrize(
    ("warm_up", "cause"),
    [
        ("http://localhost:1/", "does not listen on the port"),
        ("http://192.0.2.1/", "the host must be localhost"),
        ("missing.http", "missing.http"),
    ],
)
def test_a_bad_warm_up_is_named_and_stops_no_start(site, warm_up, cause):
    assert cause in site.miss(f"-XX:CRaCWarmUp={warm_up}")
    assert site.images() == []


def test_of_twenty_starts_at_once_one_writes(site):
    flags = [f"-XX:CRaCListen={site.port}=shared", "-XX:CRaCWarmUpTimeout=120"]
    servers = [site.start(*flags) for _ in range(20)]
    verdicts = [await_verdict(server) for server in servers]
    assert sum(WRITTEN in verdict for verdict in verdicts) == 1
    assert all(server.is_running() for server in servers) and len(site.images()) == 1


def test_a_removed_cache_leaves_a_copy_running(site):
    site.miss()
    copy = site.start()
    web.first_response(copy, site.port, "/")
    shutil.rmtree(site.cache)
    assert web.request(site.port, "/").body == "hello copy 2"


def test_the_example_tells_its_two_times(lab, site):
    source = (products.CHECKOUT / "examples/hello/Hello.java").read_text()
    command = ["env", "-C", lab.new_tree("archive", {"examples/Hello.java": source})]
    command += [lab.tool("java"), "-XX:CRaCCache=cache", "examples/Hello.java", str(site.port)]
    first = lab.start(command)
    assert WRITTEN in await_verdict(first) and first.output().startswith("Started in ")
    first.terminate()
    second = lab.start(command)
    assert web.first_response(second, site.port, "/") == "Hello\n"
    second.wait_for_output("Restored in ")
    stop(second)
