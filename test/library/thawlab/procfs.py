# SPDX-License-Identifier: GPL-2.0-only
"""What /proc and the file system say about processes and images. Sizes are in bytes."""

import os
import re
from contextlib import suppress
from pathlib import Path

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

_TCP_TIME_WAIT = "06"
_TCP_LISTEN = "0A"
_MAPPING = re.compile(r"([0-9a-f]+)-[0-9a-f]+ ")


def rss(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def pss(pid: int) -> int:
    return smaps_total(pid, "Pss", range(1 << 63))


def name(pid: int | str) -> str:
    """Is empty for a process or thread that has gone."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/comm").read_text().strip()
    return ""


def is_alive(pid: int) -> bool:
    try:
        return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def thread_names(pid: int) -> set[str]:
    return {name(thread) for thread in os.listdir(f"/proc/{pid}/task")}


def cpu_ticks(pid: int, thread_prefix: str = "") -> int:
    """Sums the user and system time of the living threads whose names start so."""
    total = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            head, _, fields = (thread / "stat").read_text().rpartition(")")
            if head.partition("(")[2].startswith(thread_prefix):
                total += sum(map(int, fields.split()[11:13]))
    return total


def descendants(pid: int) -> list[int]:
    found = []
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(FileNotFoundError, ProcessLookupError):
                for child in Path(f"/proc/{pid}/task/{thread}/children").read_text().split():
                    found += [int(child), *descendants(int(child))]
    return found


def smaps_total(pid: int, field: str, addresses: range) -> int:
    """Sums a field of smaps over the mappings that start at the given addresses."""
    total, inside = 0, False
    for line in Path(f"/proc/{pid}/smaps").read_text().splitlines():
        if mapping := _MAPPING.match(line):
            inside = int(mapping[1], 16) in addresses
        elif inside and line.startswith(f"{field}:"):
            total += int(line.split()[1]) * KIB
    return total


def available_memory() -> int:
    fields = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
    return int(fields["MemAvailable:"]) * KIB


def has_closed_connections(port: int) -> bool:
    """The kernel remembers them for a minute, and walks through all of them to bind their port."""
    rows = _tcp_rows("self")
    return any(row[3] == _TCP_TIME_WAIT and row[1].endswith(f":{port:04X}") for row in rows)


def _tcp_rows(pid: int | str) -> list[list[str]]:
    tables = (Path(f"/proc/{pid}/net/{name}") for name in ("tcp", "tcp6"))
    return [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()[1:]]


def has_clients(pid: int, port: int) -> bool:
    """Tells whether the process may still hold a TCP connection that it accepted on the port."""
    held = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        # Only sockets have this attribute.
        with suppress(OSError):
            if os.getxattr(descriptor, "system.sockprotoname").startswith(b"TCP"):
                held.add(descriptor.stat().st_ino)
    # A connection that both ends have shut down is in neither table, so rule the others out.
    rows = _tcp_rows(pid)
    others = {int(r[9]) for r in rows if r[3] == _TCP_LISTEN or not r[1].endswith(f":{port:04X}")}
    return bool(held - others)


def allocated_size(path: Path) -> int:
    return sum(status.st_blocks * 512 for status in _files(path))


def apparent_size(path: Path) -> int:
    return sum(status.st_size for status in _files(path))


def _files(path: Path) -> list[os.stat_result]:
    statuses = (each.lstat() for each in (path, *path.rglob("*")) if not each.is_dir())
    # Hard links to one file count once.
    return list({status.st_ino: status for status in statuses}.values())
