# SPDX-License-Identifier: GPL-2.0-only
"""The example service as a workload."""

import itertools
import os
from pathlib import Path

from thawlab import products, web
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.process import Process

FIRST_REQUEST = "/books/1"
WARM_UP_REQUESTS = 300
HEAP = "-Xmx512m"
# Left alone, the JVM picks Serial on a small machine.
COLLECTOR = "-XX:+UseG1GC"

MIX = products.CHECKOUT / "examples/service/requests.txt"


class Service:
    """Starts JVMs that all listen on one port, so one at a time."""

    def __init__(self, lab: Lab) -> None:
        self.jar = lab.copy_in(products.service_jar())
        self.port = web.free_port()
        self._lab = lab

    def start(self, *flags: str, jar: Path | None = None, privileged: bool = False) -> Process:
        options = [COLLECTOR, *flags, f"-Dserver.port={self.port}"]
        return self._lab.java(*options, "-jar", jar or self.jar, privileged=privileged)

    def first_response(self, jvm: Process) -> float:
        """Returns the seconds from starting the command to the last byte of the first 200."""
        self.await_answer(jvm, self.port)
        return jvm.elapsed()

    def warm(self, jvm: Process) -> None:
        self.first_response(jvm)
        self.send(jvm, self.port, WARM_UP_REQUESTS)
        web.wait_until_idle(jvm, self.port)

    def checkpoint(self, method: Method, *flags: str) -> Image:
        """Starts, warms and saves a JVM."""
        folder = self._lab.new_path("image")
        jvm = self.start(*flags, *method.flags(folder), privileged=method.privileged)
        self.warm(jvm)
        image = method.checkpoint(jvm, folder)
        os.sync()
        return image

    def training(self) -> list[str]:
        """Returns what follows the image in `jcrac train`."""
        url = f"http://{web.HOST}:{self.port}{FIRST_REQUEST}"
        return ["--", "curl", "--silent", "--fail", "--noproxy", "*", url]

    @staticmethod
    def await_answer(jvm: Process, port: int) -> None:
        web.first_response(jvm, port, FIRST_REQUEST)

    @staticmethod
    def send(jvm: Process, port: int, count: int) -> None:
        """Sends that many of the example's mix of requests."""
        mix = itertools.cycle(MIX.read_text().splitlines())
        for line in itertools.islice(mix, count):
            web.send(jvm, port, line)
