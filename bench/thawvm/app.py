# SPDX-License-Identifier: GPL-2.0-only
"""guest/App.java and jcmd, both run by an ordinary user of the guest."""

import shlex
from dataclasses import dataclass

from thawlab.crac import CHECKPOINTED
from thawvm.machine import Machine

_JAVA = "/disk/jdk/bin/java"
# An emulated JVM on a busy host can take longer to start its listener than jcmd's 10 s.
_JCMD = ["/disk/jdk/bin/jcmd", "-J-Dsun.tools.attach.attachTimeout=300000"]


@dataclass(frozen=True)
class App:
    """The application of one machine, which may be a clone."""

    machine: Machine

    def start(self, *options: str) -> None:
        self._launch(*options, "-cp", "/disk/app", "App")

    def checkpoint(self) -> None:
        """Has the application write its image, which spares the emulation of a jcmd."""
        self.machine.run("tell_app checkpoint")
        self.machine.run(f'wait "$app_pid"; [ $? -eq {CHECKPOINTED} ]')

    def restore(self, image: str, *options: str) -> None:
        self._launch(f"-XX:CRaCRestoreFrom={image}", *options)

    def refused_restore(self, image: str) -> str:
        java = shlex.join([_JAVA, f"-XX:CRaCRestoreFrom={image}"])
        return self.machine.run(f"su app -c {shlex.quote(java)}; [ $? -eq 1 ]")

    def ask(self, request: str) -> dict[str, str]:
        answer = self.machine.run(f"ask_app {shlex.quote(request)}")
        return dict(field.split("=", 1) for field in answer.split())

    def jcmd(self, *words: str) -> str:
        command = shlex.join([*_JCMD, self.machine.run('echo "$app_pid"'), *words])
        return self.machine.run(f"su app -c {shlex.quote(command)}")

    def hold(self) -> str:
        return self.jcmd("JDK.checkpoint", "mode=callbacks")

    def resume(self, *arguments: str) -> str:
        return self.jcmd("JDK.restore", *arguments)

    def set_clock(self) -> None:
        """The guest's wall clock stood still in the snapshot, and its RTC did not."""
        self.machine.run("hwclock -s -u")

    def _launch(self, *arguments: str) -> None:
        self.machine.run(f"start_app {shlex.quote(shlex.join([_JAVA, *arguments]))}")
