# SPDX-License-Identifier: GPL-2.0-only
"""One row of the benchmark: boots a guest, churns a heap, takes a snapshot and starts a clone."""

import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from thawbench import report
from thawlab import procfs
from thawlab.errors import LabError
from thawvm import balloon, machine
from thawvm.app import App
from thawvm.system import System

HEAP_MIB = 384
# Enough to leave garbage in every space of the heap.
_PEAK_MIB = 320
GUESTS = {
    "plain": "plain",
    "init-on-free": "`init_on_free=1`",
    "balloon": "balloon, inflated",
    "reporting": "free-page reporting",
}
JVMS = {"as-is": "as is", "unmap": "callbacks, unmapping", "zero": "callbacks, zeroing"}


class Sizes(NamedTuple):
    non_zero: int
    snapshot: int
    rss_before: int
    rss_of_clone: int


def measure(system: System, guest: str, jvm: str) -> Sizes:
    start = time.monotonic()
    settings = machine.Settings(
        system,
        init_on_free=guest == "init-on-free",
        balloon=guest in ("balloon", "reporting"),
        free_page_reporting=guest == "reporting",
    )
    scratch = os.environ.get("TMPDIR", "/var/tmp")
    with tempfile.TemporaryDirectory(prefix="thaw-vm-", dir=scratch) as folder:
        with machine.boot(settings) as original:
            prepare(App(original), guest, jvm)
            rss_before = procfs.rss(original.pid)
            snapshot = original.snapshot(Path(folder, "snapshot"))
        on_disk = procfs.allocated_size(snapshot.folder)
        with machine.clone(snapshot) as clone:
            first_answer(App(clone), jvm)
            rss_of_clone = procfs.rss(clone.pid)
    report.progress(f"{guest}, {jvm} took {time.monotonic() - start:.0f} s")
    return Sizes(snapshot.non_zero, on_disk, rss_before, rss_of_clone)


def prepare(app: App, guest: str, jvm: str) -> None:
    heap = [f"-Xms{HEAP_MIB}m", f"-Xmx{HEAP_MIB}m"]
    app.start(*heap, *([] if jvm == "as-is" else [f"-XX:CRaCHeapRelease={jvm}"]))
    app.ask(f"churn {_PEAK_MIB}")
    if jvm != "as-is":
        app.hold()
    if guest == "balloon":
        balloon.inflate_and_deflate(app.machine)
    elif guest == "reporting":
        balloon.await_reporting(app.machine)


def first_answer(app: App, jvm: str) -> None:
    app.set_clock()
    if jvm != "as-is":
        app.resume()
    if app.ask("verify") != {"intact": "true"}:
        raise LabError("The clone's live data is damaged.")
