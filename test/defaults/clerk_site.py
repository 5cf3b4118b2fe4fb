# SPDX-License-Identifier: GPL-2.0-only
"""Clerk.java, its image, and its copies."""

from urllib.parse import quote

from thawlab import web
from thawlab.crac import CHECKPOINTED
from thawlab.lab import NOBODY

AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


class Running:
    """A JVM that listens."""

    def __init__(self, process, port):
        self.process, self.port = process, port
        web.first_response(process, port, "/?ping")

    def __call__(self, order):
        response = web.request(self.port, f"/?{quote(str(order), safe=',')}")
        assert response.status == 200, response.body
        return response.body


class Site:
    def __init__(self, lab, classes):
        self.lab, self.classes = lab, classes
        self.port, self.image = web.free_port(), lab.new_path("image")
        self.privileged = False

    def command(self, *orders, options=()):
        java = [self.lab.tool("java"), f"-Djava.io.tmpdir={self.lab.temporary}", "-Xmx256m"]
        java += ["--enable-native-access=ALL-UNNAMED", *options, "-cp", self.classes]
        return [*java, "Clerk", str(self.port), *orders]

    def start(self, *orders, options=(), under=()):
        options = [f"-XX:CRaCCheckpointTo={self.image}", "-XX:CRaCResources=auto", *options]
        command = [*under, *self.command(*orders, options=options)]
        return Running(self.lab.start(command, privileged=self.privileged), self.port)

    def checkpoint(self, running, *arguments, status=0):
        """Returns what jcmd says."""
        jcmd = self.lab.jcmd(running.process, "JDK.checkpoint", *arguments)
        jcmd.expect_exit(status)
        return jcmd.output()

    def save(self, *orders, options=(), under=()):
        original = self.start(*orders, options=options, under=under)
        self.checkpoint(original)
        original.process.expect_exit(CHECKPOINTED)
        return self

    def build(self, *orders, url="ping", options=(), under=(), status=0):
        options = ["--url", f"http://{web.HOST}:{self.port}/?{url}", "--warm-seconds=0", *options]
        return self.jcrac(
            "build", *options, "--", *self.command(*orders), under=under, status=status
        )

    def jcrac(self, command, *arguments, under=(), status=0):
        tool = self.lab.start([*under, self.lab.tool("jcrac"), command, self.image, *arguments])
        tool.expect_exit(status)
        return tool.output()

    def launch(self, port, *options, under=()):
        restore = [f"-XX:CRaCRestoreFrom={self.image}", f"-XX:CRaCListen={self.port}={port}"]
        command = [*under, self.lab.tool("java"), *restore, *options]
        return self.lab.start(command, privileged=self.privileged)

    def restore(self, *options, under=()):
        port = web.free_port()
        return Running(self.launch(port, *options, under=under), port)

    def refusal(self, *options, under=()):
        copy = self.launch(web.free_port(), *options, under=under)
        copy.expect_exit(1)
        return copy.output()

    def clone(self, running, *options):
        port = web.free_port()
        command = ["clone", str(running.process.pid), f"-XX:CRaCListen={self.port}={port}"]
        return Running(self.lab.start([self.lab.tool("jcrac"), *command, *options]), port)

    def holds(self, text):
        return any(text.encode() in f.read_bytes() for f in self.image.rglob("*") if f.is_file())
