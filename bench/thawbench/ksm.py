# SPDX-License-Identifier: GPL-2.0-only
"""The kernel's same-page merging, which is a setting of the whole machine."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_SETTINGS = Path("/sys/kernel/mm/ksm")
# A page is merged once it has stayed the same for a whole scan.
_SCANS = 4
_PATIENCE = 120


def can_be_switched_on() -> bool:
    return os.access(_SETTINGS / "run", os.W_OK)


@contextmanager
def _settings(**values: int) -> Iterator[None]:
    with ExitStack() as undo:
        for name, value in values.items():
            setting = _SETTINGS / name
            undo.callback(setting.write_text, setting.read_text())
            setting.write_text(str(value))
        yield


def merge() -> None:
    """Lets the kernel merge what it can, and puts its settings back. Merged pages stay merged."""
    with _settings(pages_to_scan=10000, sleep_millisecs=1, run=1):
        enough, deadline = _full_scans() + _SCANS, time.monotonic() + _PATIENCE
        while _full_scans() < enough and time.monotonic() < deadline:
            time.sleep(0.1)


def _full_scans() -> int:
    return int((_SETTINGS / "full_scans").read_text())
