# SPDX-License-Identifier: GPL-2.0-only
"""QMP, the protocol that controls QEMU."""

import json
from collections import deque
from typing import Any

from thawlab.errors import LabError
from thawvm.channel import Channel


class Monitor:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._events: deque[dict[str, Any]] = deque()

    def execute(self, command: str, **arguments: object) -> Any:
        self._channel.send(json.dumps({"execute": command, "arguments": arguments}))
        while True:
            message = json.loads(self._channel.receive())
            if "return" in message:
                return message["return"]
            if "error" in message:
                raise LabError(f"QEMU refused {command}: {message['error']['desc']}")
            if "event" in message:
                self._events.append(message)

    def next_event(self, name: str) -> Any:
        """Returns the data of the next such event, and drops all events before it."""
        while True:
            event = self._events.popleft() if self._events else json.loads(self._channel.receive())
            if event["event"] == name:
                return event["data"]

    def migrate(self, command: str, uri: str) -> None:
        """Saves or loads the state of the devices. Memory in a shared file is left out."""
        wanted = [{"capability": name, "state": True} for name in ("x-ignore-shared", "events")]
        self.execute("migrate-set-capabilities", capabilities=wanted)
        self.execute(command, uri=uri)
        while (status := self.next_event("MIGRATION")["status"]) != "completed":
            if status == "failed":
                raise LabError(f"QEMU's {command} failed: {self.execute('query-migrate')}")
