# SPDX-License-Identifier: GPL-2.0-only
"""An HTTP proxy on loopback that notes requests, injects faults and limits the rate."""

import http.client
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from thawlab import web

_BLOCK = 128 << 10
_KEPT_HEADERS = ("ETag", "Content-Range", "Cache-Control")


@dataclass
class Exchange:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    # The answer. A status that is set beforehand keeps the request from the server.
    status: int = 0
    answer_headers: dict[str, str] = field(default_factory=dict)
    answer: bytes = b""
    # The connection ends after so many bytes of it, at once or when the proxy closes.
    cut_at: int | None = None
    stalls: bool = False
    # For so long, the server is silent between the headers and the body.
    silent_seconds: float = 0

    def reply(self, status: int, answer: bytes = b"", **headers: str) -> None:
        """An underscore in a header's name stands for a hyphen."""
        self.status, self.answer = status, answer
        self.answer_headers = {name.replace("_", "-"): value for name, value in headers.items()}

    def refuse(self, status: int, code: str = "", **headers: str) -> None:
        """Answers with an error in the manner of S3."""
        self.reply(status, f"<Error><Code>{code}</Code></Error>".encode() * bool(code), **headers)


Responder = Callable[[Exchange], object]


class Proxy:
    """Stands before a port on loopback, or before a function that answers in a server's place."""

    def __init__(self, server: int | Responder, certificate: Path | None = None) -> None:
        self.before: Responder = lambda exchange: None
        self.after: Responder = lambda exchange: None
        self.bytes_per_second = float("inf")
        self.log: list[Exchange] = []
        self.closed = threading.Event()
        self._link, self._link_free = threading.Lock(), 0.0
        self._server = ThreadingHTTPServer((web.HOST, 0), self._handler(server), False)
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._server.server_activate()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()

    def close(self) -> None:
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def await_link(self, length: int) -> None:
        """All connections share one link, which saves up no more than one block's time."""
        with self._link:
            slack = _BLOCK / self.bytes_per_second
            start = max(self._link_free, time.perf_counter() - slack)
            self._link_free = end = start + length / self.bytes_per_second
        time.sleep(max(end - time.perf_counter(), 0))

    def _handler(self, server: int | Responder) -> type[BaseHTTPRequestHandler]:
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                port = server if isinstance(server, int) else None
                self.upstream = http.client.HTTPConnection(web.HOST, port)
                with suppress(OSError):
                    super().handle()
                self.upstream.close()

            def forward(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                exchange = Exchange(self.command, self.path, dict(self.headers), body)
                proxy.log.append(exchange)
                proxy.before(exchange)
                if not exchange.status:
                    (self.ask_upstream if isinstance(server, int) else server)(exchange)
                    proxy.after(exchange)
                self.answer(exchange)
                exchange.answer = b""

            def ask_upstream(self, exchange: Exchange) -> None:
                method, path = exchange.method, exchange.path
                self.upstream.request(method, path, exchange.body, exchange.headers)
                response = self.upstream.getresponse()
                exchange.status, exchange.answer = response.status, response.read()
                kept = (name for name in _KEPT_HEADERS if name in response.headers)
                exchange.answer_headers = {name: response.headers[name] for name in kept}

            def answer(self, exchange: Exchange) -> None:
                self.send_response_only(exchange.status)
                for name, value in exchange.answer_headers.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(exchange.answer)))
                self.end_headers()
                proxy.closed.wait(exchange.silent_seconds)
                sent = memoryview(exchange.answer)[: exchange.cut_at]
                for start in range(0, len(sent), _BLOCK):
                    proxy.await_link(len(block := sent[start : start + _BLOCK]))
                    self.wfile.write(block)
                if exchange.stalls:
                    proxy.closed.wait()
                self.close_connection = exchange.cut_at is not None

            do_GET = do_PUT = do_POST = do_DELETE = forward

        return Handler
