# SPDX-License-Identifier: GPL-2.0-only
"""A directory for -XX:CRaCCache, and a small server that starts with it."""

import re
import time
from pathlib import Path

from thawlab import procfs, web

HERE = Path(__file__).parent
WRITTEN = "The next start has an image."


def await_verdict(server):
    """Returns the one line that a normal start prints."""
    return server.wait_for(
        "its verdict", lambda: re.search(r"^CRaCCache: .*\n", server.output(), re.MULTILINE)
    )[0]


def stop(server):
    """The helper of a first copy outlives it, until it has stored the working set."""
    helpers = procfs.descendants(server.pid) if server.is_running() else []
    if server.is_running():
        server.terminate()
    while any(map(procfs.is_alive, helpers)):
        time.sleep(0.01)


class Site:
    def __init__(self, lab, classes):
        self.lab, self.classes = lab, classes
        self.cache = lab.new_path("100% cäche")
        self.port = web.free_port()
        self.servers = []

    def start(self, *options, under=()):
        java = [self.lab.tool("java"), "-Xmx64m", f"-XX:CRaCCache={self.cache}", *options]
        self.servers.append(
            self.lab.start([*under, *java, "-cp", self.classes, "Shop", str(self.port)])
        )
        return self.servers[-1]

    def miss(self, *options, under=(), greeting="hello"):
        """Returns the verdict of a start that must be a normal one."""
        server = self.start(*options, under=under)
        assert web.first_response(server, self.port, "/").split()[:2] == [greeting, "normal"]
        verdict = await_verdict(server)
        assert web.request(self.port, "/").status == 200
        server.terminate()
        assert server.output() == verdict
        return verdict

    def hit(self, *options, under=(), greeting="hello"):
        """Returns how many requests the image holds."""
        server = self.start(*options, under=under)
        said, kind, count = web.first_response(server, self.port, "/").split()
        assert (said, kind) == (greeting, "copy"), await_verdict(server)
        stop(server)
        assert server.output() == ""
        return int(count) - 1

    def jcrac(self, verb):
        return self.lab.run([self.lab.tool("jcrac"), "cache", verb, self.cache])

    def images(self):
        return [each.parent for each in self.cache.glob("*/*/crac-manifest")]
