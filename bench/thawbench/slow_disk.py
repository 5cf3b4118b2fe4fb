# SPDX-License-Identifier: GPL-2.0-only
"""A control group whose processes read the lab's disk as slowly as a cloud's default volume."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from thawlab.lab import Lab, is_root
from thawlab.procfs import MIB

BYTES_A_SECOND, READS_A_SECOND = 125 * MIB, 3000
_GROUPS = Path("/sys/fs/cgroup")
_SECTOR = 512


@dataclass(frozen=True)
class SlowDisk:
    group: Path
    device: Path

    @contextmanager
    def limiting(self) -> Iterator[None]:
        """The processes that start meanwhile are limited for good."""
        (self.group / "cgroup.procs").write_text("0")
        try:
            yield
        finally:
            (self.group.parent / "cgroup.procs").write_text("0")

    def bytes_read(self) -> int:
        return int((self.device / "stat").read_text().split()[2]) * _SECTOR


@contextmanager
def slow_disk(lab: Lab) -> Iterator[SlowDisk | None]:
    """Yields None without root, a block device, or a controller that can limit that."""
    number = lab.folder.stat().st_dev
    device = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve()
    device = device.parent if (device / "partition").exists() else device
    is_unified = (_GROUPS / "io.stat").exists()
    top = _GROUPS if is_unified else _GROUPS / "blkio"
    if not (is_root() and device.exists() and os.access(top, os.W_OK)):
        yield None
        return
    group, name = top / lab.folder.name, (device / "dev").read_text().strip()
    group.mkdir()
    try:
        if is_unified:
            (group / "io.max").write_text(f"{name} rbps={BYTES_A_SECOND} riops={READS_A_SECOND}")
        else:
            (group / "blkio.throttle.read_bps_device").write_text(f"{name} {BYTES_A_SECOND}")
            (group / "blkio.throttle.read_iops_device").write_text(f"{name} {READS_A_SECOND}")
        yield SlowDisk(group, device)
    finally:
        watch = lab.start(["sleep", "600"])
        watch.wait_for("an empty group", lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()
