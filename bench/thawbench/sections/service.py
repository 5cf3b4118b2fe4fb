# SPDX-License-Identifier: GPL-2.0-only
"""The example service: cold start, AOT cache, stock CRIU and Thaw."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from thawbench import criu, page_cache, report
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.process import Process
from thawlab.service import FIRST_REQUEST, HEAP, WARM_UP_REQUESTS, Service

_GROWING = HEAP
_FIXED = "-Xms512m -Xmx512m"
_HEAPS = (_GROWING, _FIXED)
_COLD = "Cold start"
_AOT = "AOT cache"


@dataclass
class _Row:
    response: list[float] = field(default_factory=list)
    rss: list[float] = field(default_factory=list)
    allocated: list[float] = field(default_factory=list)
    apparent: list[float] = field(default_factory=list)
    checkpoint: list[float] = field(default_factory=list)

    def add_size(self, path: Path) -> None:
        self.allocated.append(procfs.allocated_size(path))
        self.apparent.append(procfs.apparent_size(path))

    def cells(self) -> list[str]:
        if not self.response:
            return [criu.SKIPPED]
        return [
            report.duration(self.response),
            report.size(self.allocated),
            report.size(self.apparent),
            report.duration(self.checkpoint),
            report.size(self.rss),
        ]


_Rows = dict[tuple[str, str], _Row]


class _Measurement:
    def __init__(self, lab: Lab) -> None:
        self.rows: _Rows = defaultdict(_Row)
        self._lab = lab
        self._service = Service(lab)
        self._images: dict[tuple[str, str], list[Image]] = defaultdict(list)
        self._aot_cache = lab.folder / "service.aot"
        self._unpacked_jar = lab.folder / "unpacked" / self._service.jar.name

    def train_aot_cache(self) -> None:
        # The cache links only classes of the JDK's own loaders, which cannot read nested jars.
        unpack = ["extract", "--destination", str(self._unpacked_jar.parent)]
        self._lab.java("-Djarmode=tools", "-jar", self._service.jar, *unpack).expect_exit()
        output = f"-XX:AOTCacheOutput={self._aot_cache}"
        jvm = self._service.start(_GROWING, output, jar=self._unpacked_jar)
        self._service.warm(jvm)
        jvm.terminate()
        if not self._aot_cache.exists():
            raise jvm.failure("wrote no AOT cache")

    def start_from_aot_cache(self, heap: str) -> None:
        # Without AOTMode=on, an unusable cache would silently give a cold start.
        flags = [*heap.split(), "-XX:AOTMode=on", f"-XX:AOTCache={self._aot_cache}"]
        jvm = self._service.start(*flags, jar=self._unpacked_jar)
        self._first_response(jvm, _AOT, heap)
        self.rows[_AOT, heap].add_size(self._aot_cache)
        jvm.kill()

    def checkpoint(self, method: Method, heap: str) -> None:
        """Also times the cold start, which no method's flags slow down."""
        folder = self._lab.new_path("image")
        jvm = self._service.start(
            *heap.split(), *method.flags(folder), privileged=method.privileged
        )
        self._first_response(jvm, _COLD, heap)
        self._service.warm(jvm)
        image = method.checkpoint(jvm, folder)
        # Stock CRIU leaves its image unsynced, and the write-back would slow the next side.
        os.sync()
        self._images[method.name, heap].append(image)
        self.rows[method.name, heap].checkpoint.append(image.seconds)
        self.rows[method.name, heap].add_size(folder)

    def restore(self, method: Method, heap: str) -> None:
        """Takes the side's images in turn."""
        images = self._images[method.name, heap]
        images.append(images.pop(0))
        page_cache.load(images[0].folder)
        page_cache.touch_free_memory()
        jvm = method.restore(images[0])
        self._first_response(jvm, method.name, heap)
        jvm.kill()

    def _first_response(self, jvm: Process, name: str, heap: str) -> None:
        self.rows[name, heap].response.append(self._service.first_response(jvm))
        self.rows[name, heap].rss.append(procfs.rss(jvm.pid))


def run(lab: Lab, plan: Plan) -> None:
    measurement = _Measurement(lab)
    report.progress("training the AOT cache")
    measurement.train_aot_cache()
    for heap in interleave(plan.slow_rounds, _HEAPS):
        report.progress(f"{_AOT}, {heap}")
        measurement.start_from_aot_cache(heap)
    with criu.stock(lab) as stock:
        methods: list[Method] = [stock, Crac(lab)] if stock else [Crac(lab)]
        sides = [(method, heap) for heap in _HEAPS for method in methods]
        for method, heap in interleave(plan.rounds, sides):
            report.progress(f"cold start and checkpoint: {method.name}, {heap}")
            measurement.checkpoint(method, heap)
        report.progress("restoring")
        for method, heap in interleave(plan.rounds, sides):
            measurement.restore(method, heap)
    _print(measurement.rows)


def _print(rows: _Rows) -> None:
    report.paragraph(
        f"G1, warmed by {WARM_UP_REQUESTS} requests, images in the page cache. The first response "
        f"is the last byte of the first 200 to `GET {FIRST_REQUEST}`."
    )
    report.table(
        ["Heap", "Start", "First response", "Image", "Apparent", "Checkpoint", "RSS afterwards"],
        (
            [f"`{heap}`", name, *rows[name, heap].cells()]
            for heap in _HEAPS
            for name in (_COLD, _AOT, criu.STOCK, Crac.name)
        ),
    )
    thaw = {heap: rows[Crac.name, heap] for heap in _HEAPS}
    stock = {heap: rows[criu.STOCK, heap] for heap in _HEAPS}
    response = report.ratio(thaw[_GROWING].response, stock[_GROWING].response)
    targets = [Target(f"First response to stock CRIU's, `{_GROWING}`", response, 0.35)]
    for heap, limit in ((_GROWING, 0.75), (_FIXED, 0.42)):
        size = report.ratio(thaw[heap].allocated, stock[heap].allocated)
        targets.append(Target(f"Image to stock CRIU's, `{heap}`", size, limit))
    for heap in _HEAPS:
        checkpoint = report.ratio(thaw[heap].checkpoint, [2])
        targets.append(Target(f"Checkpoint time to 2 s, `{heap}`", checkpoint, 1))
    report.targets(targets)
