# SPDX-License-Identifier: GPL-2.0-only
"""Servers on loopback for the applications to connect to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from thawlab import web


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
