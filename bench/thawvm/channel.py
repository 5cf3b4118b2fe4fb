# SPDX-License-Identifier: GPL-2.0-only
"""A line-by-line connection to QEMU, which inherits the other end."""

import socket

TIMEOUT = 600.0


class Channel:
    def __init__(self, timeout: float = TIMEOUT) -> None:
        self._socket, self.far_end = socket.socketpair()
        self._socket.settimeout(timeout)
        self._lines = self._socket.makefile(errors="replace")

    def send(self, line: str) -> None:
        self._socket.sendall(f"{line}\n".encode())

    def receive(self) -> str:
        if line := self._lines.readline():
            return line.rstrip("\n")
        raise ConnectionError("QEMU has ended")

    def close(self) -> None:
        self._lines.close()
        self._socket.close()
        self.far_end.close()
