# SPDX-License-Identifier: GPL-2.0-only
"""Counter.java, its image, and its clients."""

import http.client
from typing import NamedTuple

from thawlab import web
from thawlab.crac import Crac
from thawlab.serving import Served


class Answer(NamedTuple):
    count: int
    pid: int
    random: int

    @classmethod
    def of(cls, text):
        return cls(*map(int, text.split()))


class KeepAlive:
    def __init__(self, port):
        self.connection = http.client.HTTPConnection(web.HOST, port, timeout=120)

    def send(self, millis=0):
        self.connection.request("GET", f"/{millis}")

    def receive(self):
        return Answer.of(self.connection.getresponse().read())

    def ask(self, millis=0):
        self.send(millis)
        return self.receive()


class Site:
    def __init__(self, lab, classes, kind):
        self.lab, self.port, self.image = lab, web.free_port(), lab.new_path("image")
        self.state = lab.folder / "100% state"
        options = [f"-XX:CRaCCheckpointTo={self.image}", "-XX:CRaCResources=auto", "-Xmx64m"]
        self.jvm = lab.java(*options, "-cp", classes, "Counter", str(self.port), kind)
        self.jvm.wait_for_output("LISTENING")

    def saved(self):
        Crac(self.lab).checkpoint(self.jvm, self.image)
        return self

    def serve(self, *options, under=()):
        return Served(self.lab, self.image, *options, under=under)

    def ask(self, millis=0, port=None):
        return Answer.of(web.request(port or self.port, f"/{millis}").body)

    def refusal(self, *arguments, status=1):
        tool = self.lab.start([self.lab.tool("jcrac"), *arguments])
        tool.expect_exit(status)
        return tool.output()
