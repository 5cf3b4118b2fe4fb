# SPDX-License-Identifier: GPL-2.0-only
"""OpenTelemetry's agent and SDK, which export to a collector on loopback."""

import http.server
import re
import threading

import pytest
from adapter_subject import Subject

from thawlab import products, web

pytestmark = pytest.mark.slow


class Collector(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.exports.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def collector():
    with http.server.ThreadingHTTPServer((web.HOST, web.free_port()), Collector) as server:
        server.exports = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def varint(encoded):
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(encoded))


def identities(collector, span):
    """The instance id and the pid in each export that has that span. They are protocol buffers."""
    found = []
    for export in collector.exports:
        instance = re.search(rb"service.instance.id\x12.\n.([-\w]+)", export, re.DOTALL)
        pid = re.search(rb"process.pid\x12.\x18([\x80-\xff]*[\0-\x7f])", export, re.DOTALL)
        identity = (instance and instance[1].decode(), pid and varint(pid[1]))
        found += [identity] * export.count(span.encode())
    return found


def check_copies(subject, collector, *options):
    """Returns the instance ids of the original and its copies."""
    settings = {
        "exporter.otlp.endpoint": f"http://{web.HOST}:{collector.server_port}",
        "exporter.otlp.protocol": "http/protobuf",
        "bsp.schedule.delay": 3000,
        "java.global-autoconfigure.enabled": "true",
    }
    options = [*options, *(f"-Dotel.{name}={value}" for name, value in settings.items())]
    original = subject.start(options=options)
    pids = {"span-of-warm-up": original.ask("span-of-warm-up")}
    subject.save(original)
    copies = []
    for name in ("span-of-first", "span-of-second", "span-of-later"):
        if name == "span-of-later":
            for copy in copies:
                copy.process.terminate()
        copies.append(subject.copy())
        pids[name] = copies[-1].ask(name)
        copies[-1].process.wait_for("its export", lambda name=name: identities(collector, name))
    instances = []
    for name, [pid] in pids.items():
        [(instance, exported_pid)] = identities(collector, name)
        assert exported_pid == int(pid)
        instances.append(instance)
    return instances


def with_agent(lab, version):
    agent = products.artifact(f"io.opentelemetry.javaagent:opentelemetry-javaagent:{version}")
    subject = Subject(lab, "Tracing", "io.opentelemetry:opentelemetry-api:1.38.0")
    # The Desk's own spans would have the names of the test's.
    return subject, [f"-javaagent:{agent}", "-Dotel.instrumentation.java-http-server.enabled=false"]


@pytest.mark.parametrize("version", ["2.16.0", "2.34.0"])
def test_each_copy_has_its_own_identity_under_the_agent(lab, collector, version):
    subject, options = with_agent(lab, version)
    assert len(set(check_copies(subject, collector, *options))) == 4


def sdk(lab, version, resources):
    names = ("sdk-extension-autoconfigure", "exporter-otlp")
    artifacts = [f"io.opentelemetry:opentelemetry-{name}:{version}" for name in names]
    artifacts.append(f"io.opentelemetry.instrumentation:opentelemetry-resources:{resources}-alpha")
    return Subject(lab, "Tracing", *artifacts)


def test_each_copy_has_its_own_identity_under_the_sdk(lab, collector):
    assert len(set(check_copies(sdk(lab, "1.68.0", "2.34.0"), collector))) == 4


def test_an_instance_id_that_was_given_stays(lab, collector):
    given = "0f0e7b1c-6d0c-4b6e-9d1a-3f6a2f6f8a11"
    option = f"-Dotel.resource.attributes=service.instance.id={given}"
    assert check_copies(sdk(lab, "1.31.0", "1.31.0"), collector, option) == [given] * 4
