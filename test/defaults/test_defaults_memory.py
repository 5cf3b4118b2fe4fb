# SPDX-License-Identifier: GPL-2.0-only
"""A packed copy does not pay twice for the pages that it writes."""

import os
import re
from contextlib import suppress
from pathlib import Path

import pytest
from clerk_site import AS_NOBODY, Running

from thawlab.lab import is_root
from thawlab.procfs import MIB

NO_CACHE = "-XX:CRaCEngineOptions=cache_limit=0"


@pytest.fixture
def packed(site):
    return site.save("fill,120", options=["-XX:+CRaCImageCompression", "-XX:+UseSerialGC"])


def test_written_pages_leave_the_file_that_they_were_unpacked_to(packed):
    copy = packed.restore(NO_CACHE)
    files = []
    for fd in Path(f"/proc/{copy.process.pid}/fd").iterdir():
        # The copy may be closing the connection of its first request.
        with suppress(FileNotFoundError):
            files += [fd] if "memfd:" in os.readlink(fd) else []

    def taken():
        return sum(file.stat().st_blocks * 512 for file in files)

    copy.process.wait_for("unpacking", lambda: taken() > 120 * MIB)
    copy("fill")
    copy.process.wait_for("giving the pages back", lambda: taken() < 60 * MIB)
    assert copy("filled") == "2"


@pytest.fixture
def group(lab):
    """A group below this process's own, of cgroup v1."""
    own = re.search(r":memory:(.*)", Path("/proc/self/cgroup").read_text())
    if not own or not is_root():
        pytest.skip("needs root, and the memory controller of cgroup v1")
    group = Path(f"/sys/fs/cgroup/memory{own[1]}", lab.folder.name)
    group.mkdir()
    yield group
    group.rmdir()


@pytest.mark.slow
def test_it_runs_within_a_limit_that_has_no_room_for_both(packed, group):
    (group / "memory.limit_in_bytes").write_text(str(210 * MIB))
    packed.privileged = True
    enter = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', group / "cgroup.procs", *AS_NOBODY]
    copy = packed.launch(packed.port, under=enter)
    try:
        running = Running(copy, packed.port)
        running("fill")
        assert running("filled") == "2"
    finally:
        copy.kill()
