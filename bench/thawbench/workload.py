# SPDX-License-Identifier: GPL-2.0-only
"""A server with a mix of requests, and how fast a copy of it gets through them."""

import itertools
import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from thawlab import procfs, web
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.process import Command, Process
from thawlab.service import COLLECTOR, HEAP, MIX, WARM_UP_REQUESTS, Service
from thawlab.unchanged import SERVERS, Server

NEXT_REQUESTS = 20
ALL_REQUESTS = 1000
_REST_SECONDS = 0.3

_TOMCAT_MIX = (
    "/sample/hello",
    "/sample/hello.jsp",
    "/",
    "/docs/index.html",
    "/examples/servlets/servlet/RequestInfoExample",
    "/examples/jsp/jsp2/el/basic-arithmetic.jsp",
)


@dataclass(frozen=True)
class Timing:
    """In seconds. The first and the last count from starting the command."""

    first: float
    slowest_next: float
    last: float


@dataclass(frozen=True)
class Workload:
    name: str
    lab: Lab
    command: Command
    port: int
    # Each is a method, a path, and perhaps a body. The first is a GET.
    requests: list[str]
    # What it reads, beside the JDK.
    files: list[Path]
    flags: tuple[str, ...] = ()

    def start(self, *flags: str, privileged: bool = False) -> Process:
        variables = [
            f"JAVA_HOME={self.lab.jdk}",
            f"PATH={self.lab.jdk}/bin:{os.defpath}",
            f"JAVA_TOOL_OPTIONS={' '.join((*self.flags, *flags))}",
        ]
        return self.lab.start(["env", *variables, *self.command], privileged=privileged)

    def warm(self, jvm: Process, requests: int = WARM_UP_REQUESTS) -> None:
        self.time(jvm, requests)
        web.wait_until_idle(jvm, self.port)

    def checkpoint(self, method: Method, requests: int = WARM_UP_REQUESTS) -> Image:
        folder = self.lab.new_path("image")
        jvm = self.start(*method.flags(folder), privileged=method.privileged)
        self.warm(jvm, requests)
        image = method.checkpoint(jvm, folder)
        os.sync()
        return image

    def await_free_port(self) -> None:
        """A copy does not start where the warm-up has just closed thousands of connections."""
        while procfs.has_closed_connections(self.port):
            time.sleep(1)

    def first_response(self, jvm: Process) -> float:
        web.first_response(jvm, self.port, self.requests[0].split()[1])
        return jvm.elapsed()

    def next_response(self, jvm: Process) -> float:
        """Of the same request on a new connection, once the server has come to rest."""
        time.sleep(_REST_SECONDS)
        start = time.perf_counter()
        web.first_response(jvm, self.port, self.requests[0].split()[1])
        return time.perf_counter() - start

    def time(self, jvm: Process, requests: int = ALL_REQUESTS) -> Timing:
        first, times = self.first_response(jvm), []
        for line in itertools.islice(itertools.cycle(self.requests), 1, requests):
            start = time.perf_counter()
            web.send(jvm, self.port, line)
            times.append(time.perf_counter() - start)
        return Timing(first, max(times[:NEXT_REQUESTS]), jvm.elapsed())

    def training(self) -> list[str]:
        """Returns what follows the image in `jcrac train`: each request once."""
        commands = []
        for line in self.requests:
            method, path, *json = line.split(maxsplit=2)
            body = ["--json", *json] if json else []
            url = f"http://{web.HOST}:{self.port}{path}"
            commands.append(shlex.join(["curl", "-sf", "--noproxy", "*", "-X", method, *body, url]))
        return ["--", "sh", "-ec", "\n".join(commands)]


def example(lab: Lab) -> Workload:
    service = Service(lab)
    options = [f"-Djava.io.tmpdir={lab.temporary}", f"-Dserver.port={service.port}"]
    command: Command = ["java", COLLECTOR, HEAP, *options, "-jar", service.jar]
    mix = MIX.read_text().splitlines()
    return Workload("The example", lab, command, service.port, mix, [service.jar])


def of_server(lab: Lab, name: str, server: Server, *paths: str) -> Workload:
    mix = [f"GET {path}" for path in paths or [server.path]]
    return Workload(name, lab, server.command, server.port, mix, [], ("-XX:CRaCResources=auto",))


@contextmanager
def tomcat(lab: Lab) -> Iterator[Workload]:
    with SERVERS["Tomcat"](lab) as server:
        workload = of_server(lab, "Tomcat", server, *_TOMCAT_MIX)
        workload.files.append(Path(server.command[-2]).parents[1])
        yield workload
