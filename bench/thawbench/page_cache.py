# SPDX-License-Identifier: GPL-2.0-only
"""Puts files into the page cache, or takes them out, and readies free memory for a timing."""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from thawlab.procfs import GIB

# No JVM reads these, and they are most of a JDK.
_UNUSED = {".jmod", ".zip", ".sym"}
_MADV_POPULATE_WRITE = 23


def load(*places: Path) -> None:
    """A machine that reclaims idle pages would have dropped an image from minutes ago."""
    buffer = bytearray(1 << 20)
    for file in _files(places):
        while os.readv(file.fileno(), [buffer]):
            pass


def touch_free_memory(least: int = 0) -> None:
    """A virtual machine gives its free pages back to its host, and their next use is slow.

    That would double the time of a side that allocates much, in some rounds and not in others.
    Small and huge pages come from different free lists.
    """
    small = mmap.mmap(-1, max(least, GIB), mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
    with small, mmap.mmap(-1, max(least, GIB // 2), mmap.MAP_PRIVATE) as huge, suppress(OSError):
        huge.madvise(mmap.MADV_HUGEPAGE)
        huge.madvise(_MADV_POPULATE_WRITE)


def evict(*places: Path) -> None:
    for file in _files(places):
        os.fdatasync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _files(places: tuple[Path, ...]) -> Iterator[BinaryIO]:
    for place in places:
        for path in (place, *place.rglob("*")):
            if path.is_file() and path.suffix not in _UNUSED:
                with path.open("rb") as file:
                    yield file
