# SPDX-License-Identifier: GPL-2.0-only
"""What jcrac build asks of a server, and the flaws in its copies that fail the build."""

import codecs
import re

import pytest
from jcrac_site import HERE

from thawlab import web

SAMPLE = (HERE / "sample.http").read_text()


def flawed(site, flaw, *options):
    return ["java", *options, "-cp", site.classes, "Flawed", str(site.port), flaw]


def requests_in(output, of="original"):
    """Each has its method, target, credentials, user agent, client's port and body."""
    return [line.split("|") for line in re.findall(rf"^REQUEST\|{of}\|(.*)", output, re.MULTILINE)]


@pytest.mark.parametrize(
    ("flaw", "text"),
    [
        ("at first", "/hello answered with status 500, where the original gave 200"),
        ("later on", "{url} answered with status 204, where the original gave 200"),
        ("second", "in a second copy beside the first, {url} answered with status 409"),
    ],
)
def test_a_copy_that_answers_otherwise_fails_the_build(site, flaw, text):
    output = site.build(flawed(site, flaw), "--warm-seconds=0", status=1)
    assert text.format(url=site.url) in output
    assert not site.image.exists()


def test_a_server_that_needs_the_input_of_its_watchdog_fails_the_build(site):
    watched = ["sh", "-c", 'sleep 600 | "$@"', "sh", *flawed(site, "input")]
    assert "a copy ends at the end of its stdin" in site.build(
        watched, "--warm-seconds=0", status=1
    )


def test_a_server_that_needs_its_own_input_is_built(site):
    output = site.build(flawed(site, "input"), "--warm-seconds=0")
    assert "It ends at the end of its stdin, as a normal start does" in output


def test_what_two_copies_have_written_is_put_back(lab, site):
    visits = lab.write("visits", "before")
    site.build(flawed(site, "writes"), "--warm-seconds=0")
    assert visits.read_text() == "before"


def test_no_copy_runs_without_a_trial_and_a_shared_draw_is_named(site):
    output = site.build(flawed(site, "identity"), "--no-trial", "--verbose")
    assert "until its threads would run" in output
    assert requests_in(output, of="copy") == []
    assert "Flawed drew a random value or seeded a generator, and all copies share" in output
    assert site.inspect()["sharedDraws"] == ["Flawed"]

    requests = requests_in(output)
    ports = [request[4] for request in requests]
    assert {ports.count(port) for port in ports} >= {1, 3}
    assert len({request[3] for request in requests}) == 3


def test_https_with_a_certificate_of_its_own(lab, site):
    keys = ["-keystore", "keys", "-storepass", "secret", "-keyalg", "EC", "-dname", "CN=other"]
    lab.run([lab.tool("keytool"), "-genkeypair", *keys])
    site.url = site.url.replace("http:", "https:")
    options = ["-Djavax.net.ssl.keyStore=keys", "-Djavax.net.ssl.keyStorePassword=secret"]
    assert requests_in(site.build(flawed(site, "https", *options), "--verbose"), of="copy")


@pytest.mark.parametrize(
    "saved",
    [SAMPLE.encode(), codecs.BOM_UTF8 + SAMPLE.replace("\n", "\r\n").rstrip().encode()],
    ids=["plain", "Windows"],
)
def test_a_file_of_requests(lab, site, saved):
    folder = lab.new_folder("requests")
    (folder / "api.http").write_bytes(saved)
    (folder / "body.txt").write_text("{{as it is}}\n")
    options = ["--requests", f"{folder.name}/api.http", "--warm-seconds=0", "--verbose"]
    output = site.build(flawed(site, "none"), *options)
    _, read, write, form, upload, missing = (r[:3] + r[5:] for r in requests_in(output))
    assert read == ["GET", "/hello?page=1&size=2", "Basic dGVzdGVyOnNlY3JldA==", ""]
    assert write[::3] == ["PATCH", '{\\n  "title": "Café tester"\\n}']
    assert (form[3], upload[3], missing[1]) == ("a=1&b=2", "{{as it is}}\\n", "/missing")
    assert "/missing (api.http, line 38) always answers with status 404" in output
    targets = [request[1] for request in requests_in(output, of="copy") if request[0] == "PATCH"]
    assert len(set(targets)) == len(targets) > 3


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"# Nothing.\n", "api.http has no request"),
        ("GET http://localhost:1/".encode("utf-16"), "if it is in UTF-16, save it again"),
        (b"\nGET {{host}}/a", "api.http, line 2: {{host}} has no value"),
        (b"GET /a", "line 1: /a names no server"),
        (b"curl -v localhost:1", "a request starts with a method and a URL"),
        (b"GET http://localhost:1/\nGET http://localhost:1/", "line 2: this is no header"),
        (b"GET ws://localhost:1/", "line 1: ws://localhost:1/ is not http://"),
        (b"#" * (17 << 20), "larger than 16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_in_a_file_is_named(lab, site, content, text):
    (lab.folder / "api.http").write_bytes(content)
    build = site.jcrac("build", site.image, "--requests=api.http", "--", "java")
    build.expect_exit(2)
    assert text in build.output()


def test_a_file_needs_no_url(lab, site):
    lab.write("api.http", f"DELETE /hello\nHost: {web.HOST}:{site.port}")
    options = ["--requests=api.http", "--warm-seconds=0", "--no-trial"]
    site.jcrac("build", site.image, *options, "--", *flawed(site, "none")).expect_exit()
