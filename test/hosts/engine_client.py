# SPDX-License-Identifier: GPL-2.0-only
"""The commands that Docker and Podman have in common, and the answers of Service.java."""

import re
import shlex
from contextlib import contextmanager
from dataclasses import dataclass

from engine_guest import BASE_IMAGE, CONTEXT

from thawlab.errors import LabError
from thawvm.machine import Machine

# For emulation: less to compile, and longer than 10 s for the JVM to answer jcmd.
_OPTIONS = "-XX:TieredStopAtLevel=1 -Dsun.tools.attach.attachTimeout=600000"
_ENVIRONMENT = f'ENV PATH=/usr/sbin:/usr/bin:/sbin:/bin JAVA_TOOL_OPTIONS="{_OPTIONS}"'


def ask(guest, address, page):
    text = guest.run(f"curl --fail --silent --show-error --max-time 300 http://{address}/{page}")
    return {name: " ".join(value.split()) for name, value in re.findall(r"(\w+):(.*)", text)}


@dataclass(frozen=True)
class Engine:
    guest: Machine
    command: str

    def run(self, arguments):
        return self.guest.run(f"{self.command} {arguments}")

    def import_base(self):
        self.run(f"import --change {shlex.quote(_ENVIRONMENT)} {BASE_IMAGE} debian:12-slim")

    def build(self, image):
        log = self.run(f"build --file {CONTEXT}/Containerfile --tag {image} {CONTEXT}")
        assert "Checkpoint written" in log

    @contextmanager
    def serve(self, image, port, options=""):
        """Yields the published address of a locked-down container, which must then obey SIGTERM."""
        name, address = f"copy-{port}", f"127.0.0.1:{port}"
        options += f" --read-only --cap-drop=all --publish {address}:8080"
        try:
            self.run(f"run --detach --name {name} --hostname {name} {options} {image}")
            self._await_answer(name, address)
            yield address
            self.run(f"stop --time 300 {name}")
            assert self._state(name, "ExitCode") == "143"
            assert "Exception" not in self.run(f"logs {name}")
        finally:
            self.run(f"rm --force {name} || true")

    def _await_answer(self, name, address):
        probe = f"curl --fail --silent --max-time 30 http://{address}/actuator/health"
        for _ in range(30):
            if "UP" in self.guest.run(f"for _ in 1 2 3 4 5; do {probe} && break; sleep 2; done"):
                return
            if self._state(name, "Running") != "true":
                break
        status, log = self._state(name, "ExitCode"), self.run(f"logs {name}")
        raise LabError(f"{name} does not answer. Its status is {status}, and it said:\n{log}")

    def _state(self, name, field):
        return self.run(f"inspect --format '{{{{.State.{field}}}}}' {name}").splitlines()[-1]
