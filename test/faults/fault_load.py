# SPDX-License-Identifier: GPL-2.0-only
"""Clients that send requests without pause, whether or not a server is there."""

import http.client
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from thawlab import web

# Leaves the processors to the checkpoint while nobody listens.
_RETRY_SECONDS = 0.005


class Load:
    def __init__(self, port, path, clients=8):
        self.responses = []
        # For each response, when its request began and ended.
        self.timed = []
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(clients)
        self._clients = [self._threads.submit(self._send, port, path) for _ in range(clients)]

    def await_responses(self, jvm, count=200):
        goal = len(self.responses) + count
        jvm.wait_for(f"answering {count} requests", lambda: len(self.responses) >= goal)

    def close(self):
        self._stop.set()
        self._threads.shutdown()
        for client in self._clients:
            client.result()

    def assert_no_ticket_is_lost_or_repeated(self):
        tickets = sorted(int(response.body) for response in self.responses)
        assert tickets == list(range(1, len(tickets) + 1))

    def _send(self, port, path):
        while not self._stop.is_set():
            try:
                began = time.monotonic()
                response = web.request(port, path)
                self.timed.append((began, time.monotonic(), response))
                self.responses.append(response)
            except (ConnectionError, http.client.HTTPException):
                self._stop.wait(_RETRY_SECONDS)
