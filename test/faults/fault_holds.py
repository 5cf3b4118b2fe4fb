# SPDX-License-Identifier: GPL-2.0-only
"""Ways to stop a process at a known point, until `close`. Each tells when it is reached."""

import fcntl
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest


class FullPipe:
    """Holds the thread that first writes more than `room` to stdout, under `redirect`."""

    def __init__(self, lab, room):
        path = lab.new_path("stdout")
        lab.run(["mkfifo", path])
        self.redirect = ["sh", "-c", 'exec "$@" >"$0"', path]
        self._fd = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        size = fcntl.fcntl(self._fd, fcntl.F_GETPIPE_SZ)
        self._filling = os.write(self._fd, bytes(size - room))

    @staticmethod
    def writer(pid):
        """Returns the name of the thread that is held."""
        for thread in Path(f"/proc/{pid}/task").glob("*"):
            with suppress(FileNotFoundError, ProcessLookupError):
                if (thread / "syscall").read_text().startswith("1 0x1 "):
                    return (thread / "comm").read_text().strip()
        return None

    def close(self):
        if self._filling:
            os.read(self._fd, self._filling)
            self._filling = 0

    def dispose(self):
        os.close(self._fd)


class _Descriptor:
    def __init__(self, path):
        self._fd = os.open(path, os.O_RDONLY)

    def close(self):
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None


class Lock(_Descriptor):
    """Holds whoever locks a directory."""

    def __init__(self, path):
        super().__init__(path)
        self._path = path
        fcntl.flock(self._fd, fcntl.LOCK_EX)

    def is_reached(self):
        return is_awaited(self._path)


def is_awaited(path):
    """Tells whether a process waits for the lock on a directory."""
    inode = f":{path.stat().st_ino} "
    locks = Path("/proc/locks").read_text().splitlines()
    return any("-> FLOCK" in line and inode in line for line in locks)


class Lease(_Descriptor):
    """Holds whoever opens or executes a file, for at most the kernel's lease-break-time."""

    def __init__(self, path):
        if not path.exists():
            path.touch(0o600)
            folder = path.parent.stat()
            os.chown(path, folder.st_uid, folder.st_gid)
        super().__init__(path)
        # The kernel tells the holder with SIGIO, which would end it. This one is ignored.
        fcntl.fcntl(self._fd, fcntl.F_SETSIG, signal.SIGURG)
        try:
            fcntl.fcntl(self._fd, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except BlockingIOError:
            raise
        except OSError as error:
            self.close()
            pytest.skip(f"cannot take a lease on {path}: {error}")

    def is_reached(self):
        return fcntl.fcntl(self._fd, fcntl.F_GETLEASE) != fcntl.F_WRLCK
