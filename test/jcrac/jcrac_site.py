# SPDX-License-Identifier: GPL-2.0-only
"""An image directory that jcrac builds, and a small server to build it from."""

import json
from pathlib import Path

from thawlab import web

HERE = Path(__file__).parent


class Site:
    def __init__(self, lab, classes):
        self.lab, self.classes = lab, classes
        self.image = lab.new_path("100% ímage")
        self.port = web.free_port()
        self.url = f"http://{web.HOST}:{self.port}/hello"

    def jcrac(self, *arguments):
        return self.lab.start([self.lab.tool("jcrac"), *arguments])

    def server(self, *options, text="hello"):
        return ["java", *options, "-cp", self.classes, "Greeter", str(self.port), text]

    def start_build(self, command, *options):
        options = ["--url", self.url, "--warm-seconds=1", *options]
        return self.jcrac("build", self.image, *options, "--", *command)

    def build(self, command, *options, status=0):
        build = self.start_build(command, *options)
        build.expect_exit(status)
        assert self.running() == []
        assert not list(self.image.glob(".crac-build*"))
        return build.output()

    def running(self):
        """The processes that work in the lab."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").readlink() == self.lab.folder:
                    found.append(int(process.name))
            except OSError:
                continue
        return found

    def inspect(self):
        return json.loads(self.lab.run([self.lab.tool("jcrac"), "inspect", "--json", self.image]))

    def answer(self, *options):
        """The words of a copy's first answer."""
        copy = self.lab.start(
            [self.lab.tool("java"), f"-XX:CRaCRestoreFrom={self.image}", *options]
        )
        text = web.first_response(copy, self.port, "/hello")
        copy.terminate()
        return text.split("|")
