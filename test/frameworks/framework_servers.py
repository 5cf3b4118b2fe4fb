# SPDX-License-Identifier: GPL-2.0-only
"""Servers on loopback for the applications to connect to."""

import shutil
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from thawlab import web
from thawlab.lab import Lab


class Postgres:
    """A new cluster, which trusts the user `test`."""

    def __init__(self, lab: Lab) -> None:
        programs, data, port = _postgres_programs(), lab.new_folder("postgres"), web.free_port()
        lab.run([programs / "initdb", "--no-sync", "--auth=trust", "--username=test", data])
        # An empty -k leaves out the Unix socket, whose usual folder we may not write.
        options = ["-D", data, "-h", web.HOST, "-p", str(port), "-k", "", "-F"]
        self._server = lab.start([programs / "postgres", *options])
        self._server.wait_for_output("ready to accept connections")
        self.url = f"jdbc:postgresql://{web.HOST}:{port}/postgres"

    def close(self) -> None:
        # Killed, it would leave its shared memory behind.
        self._server.terminate(signal.SIGINT)


def _postgres_programs() -> Path:
    # Debian keeps them off PATH.
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not initdb:
        pytest.fail("PostgreSQL's initdb was not found. Install the package postgresql.")
    return Path(initdb).resolve().parent


class KeepAliveServer(ThreadingHTTPServer):
    """Answers every GET with BODY, and never closes a connection first."""

    BODY = "upstream"

    def __init__(self) -> None:
        super().__init__((web.HOST, 0), _KeepAliveHandler)
        self.url = f"http://{web.HOST}:{self.server_port}/"
        self.connections: set[BaseHTTPRequestHandler] = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _KeepAliveHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: KeepAliveServer

    def handle(self) -> None:
        self.server.connections.add(self)
        try:
            super().handle()
        finally:
            self.server.connections.remove(self)

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.BODY)))
        # Without this, HttpURLConnection drops an idle connection after 5 seconds.
        self.send_header("Keep-Alive", "timeout=600")
        self.end_headers()
        self.wfile.write(self.server.BODY.encode())
