# SPDX-License-Identifier: GPL-2.0-only
"""The peak memory of a JVM together with the helpers that a checkpoint starts."""

import ctypes
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from thawlab import procfs
from thawlab.process import TIMEOUT, Process

_PR_SET_CHILD_SUBREAPER = 36
_INTERVAL = 0.01


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """Keeps a helper that detaches from the JVM among this process's descendants."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))


def rss_until_exit(jcmd: Process, jvm: Process) -> int:
    """Samples the summed RSS of all our descendants but jcmd, and returns the largest."""
    own_command = _command_line(jvm.pid)
    peak = 0
    while jcmd.is_running() and jcmd.elapsed() < TIMEOUT:
        total = 0
        for pid in procfs.descendants(os.getpid()):
            with suppress(FileNotFoundError, ProcessLookupError):
                # Until it calls exec, a child of the JVM reports the JVM's pages as its own.
                if pid == jvm.pid or (pid != jcmd.pid and _command_line(pid) != own_command):
                    total += procfs.rss(pid)
        peak = max(peak, total)
        time.sleep(_INTERVAL)
    return peak


def _command_line(pid: int) -> bytes:
    return Path(f"/proc/{pid}/cmdline").read_bytes()
