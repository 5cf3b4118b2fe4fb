# SPDX-License-Identifier: GPL-2.0-only
"""The layout of a packed file, to damage one in a known place."""

import struct
from pathlib import Path

HEADER = struct.Struct("<8sIIQQQQ")
ENTRY = struct.Struct("<QI")
# A parent's record, and an entry of the directory.
PAIR = struct.Struct("<QQ")
GROUP_CHUNKS = 1024
_INHERITED = 0xFFFFFFFF


def flip(path: Path, offset: int) -> None:
    data = bytearray(path.read_bytes())
    data[offset] ^= 4
    path.write_bytes(data)


def tables(data: bytes) -> list[tuple[int, range]]:
    """For each group: where its entry in the directory is, and where its table is."""
    *_, chunk_size, size, _, _ = HEADER.unpack_from(data)
    directory = HEADER.size + PAIR.size + PAIR.unpack_from(data, HEADER.size)[1]
    count, found = -(-size // chunk_size), []
    for group, first in enumerate(range(0, count, GROUP_CHUNKS)):
        start = PAIR.unpack_from(data, place := directory + group * PAIR.size)[0]
        found.append((place, range(start, start + min(GROUP_CHUNKS, count - first) * ENTRY.size)))
    return found


def damage_chunk(path: Path, offset: int) -> None:
    """Flips a bit in the first chunk from that offset of the memory on that has stored bytes."""
    data, starts = path.read_bytes(), list[int | None]()
    for _, table in tables(data):
        entries = ENTRY.iter_unpack(data[table.start : table.stop])
        lengths = [0 if length == _INHERITED else length for _, length in entries]
        place = table.start - sum(lengths)
        for length in lengths:
            starts.append(place if length else None)
            place += length
    flip(path, next(filter(None, starts[offset // HEADER.unpack_from(data)[3] :])))
