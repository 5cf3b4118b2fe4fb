# SPDX-License-Identifier: GPL-2.0-only
"""Guest memory as the host sees it: a file, in which only zeros are recognisably unused."""

import errno
import os
from collections.abc import Iterator
from pathlib import Path

_PAGE = 4096
_ZEROS = bytes(_PAGE)


def copy_sparsely(source: int, target: Path) -> int:
    """Copies a file with holes for its pages of zeros, and returns the size of the other pages."""
    written = 0
    with target.open("wb", buffering=0) as copy:
        copy.truncate(os.fstat(source).st_size)
        for offset in _allocated_pages(source):
            if (page := os.pread(source, _PAGE, offset)) != _ZEROS:
                written += os.pwrite(copy.fileno(), page, offset)
    return written


def _allocated_pages(descriptor: int) -> Iterator[int]:
    end = 0
    while True:
        try:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        end = os.lseek(descriptor, start, os.SEEK_HOLE)
        yield from range(start, end, _PAGE)
