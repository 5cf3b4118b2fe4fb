# SPDX-License-Identifier: GPL-2.0-only
"""A child process, with its output in a file."""

import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from thawlab import procfs
from thawlab.errors import LabError

Command = Sequence[str | Path]
T = TypeVar("T")

TIMEOUT = 300.0
_POLL_INTERVAL = 0.0005
_QUOTED_LINES = 40
_ENVIRONMENT = {"PATH": f"/usr/sbin:/sbin:{os.defpath}", "LANG": "C.UTF-8"}


class Process:
    """Runs as the given uid and gid, or as the caller when that is None."""

    def __init__(
        self, command: Command, folder: Path, log: Path, user: int | None, cache: Path
    ) -> None:
        self.command = shlex.join(map(str, command))
        self.log = log
        self.user = user
        # CRIU requires every file to keep its size, unless it is open for appending.
        with log.open("ab") as output:
            self.started = time.perf_counter()
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env={**_ENVIRONMENT, "XDG_CACHE_HOME": str(cache)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                user=user,
                group=user,
                extra_groups=None if user is None else [],
                # CRIU dumps only a session leader as it is.
                start_new_session=True,
            )
        # The process that does the work. Under plain CRIU, that is a child of the command.
        self.pid = self._child.pid

    def elapsed(self) -> float:
        """Returns the seconds since the command was started."""
        return time.perf_counter() - self.started

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def is_running(self) -> bool:
        return self._child.poll() is None

    def failure(self, what: str) -> LabError:
        lines = self.output().splitlines()[-_QUOTED_LINES:]
        return LabError("\n  ".join([f"`{self.command}` {what}", *lines]))

    def wait(self) -> int:
        """Returns the exit status, as a shell reports it."""
        if not self._ends_within(TIMEOUT):
            raise self.failure(f"did not end within {TIMEOUT:.0f} s")
        status = self._child.wait()
        return status if status >= 0 else 128 - status

    def expect_exit(self, expected: int = 0) -> None:
        if (status := self.wait()) != expected:
            raise self.failure(f"ended with status {status}, not {expected}")

    def wait_for(self, what: str, probe: Callable[[], T | None]) -> T:
        """Returns the probe's first true result. Fails as soon as the process has ended."""
        deadline = time.monotonic() + TIMEOUT
        while True:
            running = self.is_running()
            if result := probe():
                return result
            if not running:
                raise self.failure(f"ended with status {self.wait()} before {what}")
            if time.monotonic() > deadline:
                raise self.failure(f"ran for {TIMEOUT:.0f} s without {what}")
            time.sleep(_POLL_INTERVAL)

    def wait_for_output(self, text: str) -> None:
        self.wait_for(f"printing '{text}'", lambda: text in self.output())

    def terminate(self, number: int = signal.SIGTERM) -> float:
        """Signals the process, and returns the seconds until the kernel has torn it down."""
        if not self.is_running() or self.pid not in self._family():
            raise self.failure("had already ended")
        start = time.perf_counter()
        _await_exit(self.pid, TIMEOUT, number)
        seconds = time.perf_counter() - start
        self.wait()
        return seconds

    def kill(self) -> None:
        """Ends the command and its descendants. Their pids and ports are free afterwards."""
        if not self.is_running():
            return
        for pid in reversed(self._family()):
            # CRIU reaps what it restored, and then ends by itself.
            if pid == self._child.pid != self.pid and self._ends_within(5):
                break
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.wait()

    def _family(self) -> list[int]:
        return [self._child.pid, *procfs.descendants(self._child.pid)]

    def _ends_within(self, seconds: float) -> bool:
        return not self.is_running() or _await_exit(self._child.pid, seconds)


def _await_exit(pid: int, seconds: float, send: int | None = None) -> bool:
    # Popen.wait with a timeout polls, and so is up to 50 ms late.
    descriptor = os.pidfd_open(pid)
    try:
        if send:
            signal.pidfd_send_signal(descriptor, send)
        return bool(select.select([descriptor], [], [], seconds)[0])
    finally:
        os.close(descriptor)
