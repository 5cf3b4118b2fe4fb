# SPDX-License-Identifier: GPL-2.0-only
"""An HTTP client for servers on loopback, which leaves no connection open."""

import http.client
import itertools
import os
import socket
from dataclasses import dataclass

from thawlab import procfs
from thawlab.errors import LabError
from thawlab.process import TIMEOUT, Process

HOST = "127.0.0.1"

# Below the ephemeral range, where a client that polls a closed port ends up connected to itself.
_PORTS = range(20000, 32000)
# Runs that overlap start at different ports.
_candidates = itertools.islice(itertools.cycle(_PORTS), os.getpid() * 101 % len(_PORTS), None)


@dataclass(frozen=True)
class Response:
    status: int
    body: str


def free_port() -> int:
    for port in itertools.islice(_candidates, len(_PORTS)):
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        return port
    raise LabError(f"No port from {_PORTS[0]} to {_PORTS[-1]} is free on {HOST}.")


def request(port: int, path: str, method: str = "GET", json: str = "") -> Response:
    # A bare socket makes a refused attempt cheap, which matters at 2000 attempts a second.
    with socket.socket() as connection:
        connection.settimeout(TIMEOUT)
        connection.connect((HOST, port))
        body = json.encode()
        head = [f"{method} {path} HTTP/1.1", f"Host: {HOST}:{port}", "Connection: close"]
        if method != "GET":
            head += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
        connection.sendall("\r\n".join([*head, "", ""]).encode() + body)
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            return Response(response.status, response.read().decode())


def send(server: Process, port: int, line: str) -> None:
    """The line has a method, a path and perhaps a body. That request must succeed."""
    method, path, *json = line.split(maxsplit=2)
    response = request(port, path, method, "".join(json))
    if response.status // 100 != 2:
        raise server.failure(f"answered {response.status} to {line}")


def first_response(server: Process, port: int, path: str) -> str:
    """Polls until the server answers 200, and returns the body."""

    def attempt() -> Response | None:
        try:
            response = request(port, path)
        except (ConnectionError, http.client.HTTPException):
            return None
        return response if response.status == 200 else None

    return server.wait_for(f"answering GET {path} with 200", attempt).body


def wait_until_idle(server: Process, port: int) -> None:
    """A server closes its end a moment after the last byte, and until then cannot be dumped."""
    server.wait_for("closing its connections", lambda: not procfs.has_clients(server.pid, port))
