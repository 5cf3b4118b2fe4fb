# SPDX-License-Identifier: GPL-2.0-only
"""The two ways in which a balloon device tells the host about the guest's free pages."""

import os
import time

from thawlab.procfs import KIB, MIB
from thawvm.machine import MEMORY, Machine

# Below its watermarks, the guest would drop its page cache or kill the JVM.
_RESERVE = 80 * MIB
_QUIET_SECONDS = 12


def inflate_and_deflate(machine: Machine) -> None:
    """The host drops the pages that the balloon takes, and they come back to the guest as zeros."""
    free = int(machine.run("grep MemFree /proc/meminfo").split()[1]) * KIB
    _resize(machine, MEMORY - (free - _RESERVE) // MIB * MIB)
    _resize(machine, MEMORY)


def _resize(machine: Machine, size: int) -> None:
    machine.monitor.execute("balloon", value=size)
    while machine.monitor.next_event("BALLOON_CHANGE")["actual"] != size:
        pass


def await_reporting(machine: Machine) -> None:
    """The guest reports a few pages every two seconds, and never says that it is done."""
    before, now = None, os.fstat(machine.memory_file).st_blocks
    while before is None or now < before:
        time.sleep(_QUIET_SECONDS)
        before, now = now, os.fstat(machine.memory_file).st_blocks
