# SPDX-License-Identifier: GPL-2.0-only
"""An image directory, the servers that use it, and what must be true of both after any fault."""

import os
import select
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from thawlab import procfs, web
from thawlab.crac import CHECKPOINTED
from thawlab.process import TIMEOUT, Process

EARLIER = "earlier"
KEEP_RUNNING = "-XX:CRaCEngineOptions=keep_running=true"


@dataclass(frozen=True)
class Server:
    """Server.java. A copy has the name of its original, which tells the images apart."""

    process: Process
    port: int

    def get(self, path):
        return web.first_response(self.process, self.port, path)

    def name(self):
        return self.get("/name")


class Site:
    """Begins with an image of a server named EARLIER.

    Each JVM runs as an argument of the command `under`. `view` is where the test sees the image.
    """

    def __init__(self, lab, classes, image, under=(), view=None):
        self.lab = lab
        self.image = view or image
        self._classes = classes
        self._target = image
        self._under = under
        self._bystanders = self._processes()
        self.checkpoint(self.start(EARLIER))

    def start(self, name, *flags, under=()):
        options = [f"-XX:CRaCCheckpointTo={self._target}", "-XX:+UseG1GC", "-Xmx64m", *flags]
        server = self._java([*options, f"-Dname={name}"], under, ["-cp", self._classes, "Server"])
        server.process.wait_for_output("READY")
        return server

    def restore(self, *flags, under=(), port=None):
        options = [f"-XX:CRaC{flag}={self._target}" for flag in ("RestoreFrom", "CheckpointTo")]
        return self._java([*options, *flags], under, port=port)

    def request(self, server):
        return self.lab.jcmd(server.process, "JDK.checkpoint")

    def checkpoint(self, server, *, ends=True):
        self.request(server).expect_exit()
        if ends:
            server.process.expect_exit(CHECKPOINTED)

    def generations(self):
        return set(self.image.glob("crac-generation-*"))

    def restored_name(self):
        copy = self.restore()
        name = copy.name()
        copy.process.terminate()
        return name

    def assert_recovers(self, image_of, survivor=None):
        """The directory holds the image of that server, and the next checkpoint is a clean one.

        The survivor is a server that was started with KEEP_RUNNING.
        """
        self.assert_nothing_runs(but=survivor)
        assert self.restored_name() == image_of
        server = survivor or self.restore(KEEP_RUNNING)
        name = server.name()
        self.checkpoint(server, ends=False)
        assert server.name() == name
        assert procfs.descendants(server.process.pid) == []
        self.assert_tidy()
        assert self.restored_name() == name

    def assert_tidy(self):
        (generation,) = self.generations()
        assert set(os.listdir(self.image)) == {"crac-manifest", "core-crac.img", generation.name}

    def assert_nothing_runs(self, but=None):
        """An orphaned engine or CRIU may finish what it was doing, but has to end by itself."""
        allowed = self._bystanders | ({but.process.pid} if but else set())
        while others := self._processes() - allowed:
            pid = others.pop()
            with suppress(ProcessLookupError), open(os.pidfd_open(pid)) as process:
                ended = select.select([process], [], [], TIMEOUT)[0]
                assert ended, f"left behind: {Path(f'/proc/{pid}/cmdline').read_text()!r}"

    def _processes(self):
        """The engine leaves the JVM's session, and may lose its parent, but stays in the lab."""
        found = set()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "cwd").readlink().is_relative_to(self.lab.folder):
                    found.add(int(process.name))
        return found

    def _java(self, options, under, main=(), port=None):
        port = port or web.free_port()
        command = [*self._under, *under, self.lab.tool("java"), *options, f"-Dport={port}", *main]
        return Server(self.lab.start(command), port)
