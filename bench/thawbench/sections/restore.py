# SPDX-License-Identifier: GPL-2.0-only
"""The example service from trained and packed images, beside stock CRIU."""

from collections import defaultdict
from dataclasses import dataclass

from thawbench import criu, page_cache, report
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.service import FIRST_REQUEST, HEAP, Service

_CHUNK_SIZES = (4, 8, 16, 32, 64, 128)


@dataclass(frozen=True)
class _Side:
    name: str
    image: Image
    options: tuple[str, ...] = ()
    cold: bool = False
    time_limit: float | None = None
    size_limit: float | None = None


class _Measurement:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.crac, self.service = lab, Crac(lab), Service(lab)
        self.untrained = self.service.checkpoint(self.crac, HEAP)
        self.trained = self.crac.derive(self.untrained, "train", *self.service.training())

    def packed(self, compression: str, *options: str) -> Image:
        return self.crac.derive(self.trained, "pack", "--compression", compression, *options)

    def times(
        self, rounds: int, sides: list[_Side], stock: criu.Criu | None = None
    ) -> dict[_Side, list[float]]:
        times = defaultdict(list)
        for side in interleave(rounds, sides):
            prepare = page_cache.evict if side.cold else page_cache.load
            prepare(side.image.folder, self.lab.jdk, self.service.jar)
            page_cache.touch_free_memory()
            if stock and side.name.startswith(criu.STOCK):
                jvm = stock.restore(side.image)
            else:
                jvm = self.crac.restore(side.image, *side.options)
            times[side].append(self.service.first_response(jvm))
            jvm.kill()
        return times


def run(lab: Lab, plan: Plan) -> None:
    report.progress("checkpointing, training and packing")
    measurement = _Measurement(lab)
    trained, lz4 = measurement.trained, measurement.packed("lz4")
    sides = [
        _Side("Untrained", measurement.untrained),
        _Side("Trained", trained, time_limit=0.2),
        _Side("LZ4, trained, lazy", lz4, time_limit=0.45, size_limit=0.33),
        _Side("LZ4, without userfaultfd", lz4, ("-XX:CRaCEngineOptions=lazy=false",), False, 0.9),
        _Side("zstd, trained, lazy", measurement.packed("zstd"), size_limit=0.22),
        _Side("Trained, cold page cache", trained, cold=True, time_limit=0.5),
    ]
    baselines: dict[bool, _Side] = {}
    with criu.stock(lab) as stock:
        if stock:
            image = measurement.service.checkpoint(stock, HEAP)
            baselines[False] = _Side(criu.STOCK, image)
            baselines[True] = _Side(f"{criu.STOCK}, cold page cache", image, cold=True)
        report.progress("restoring")
        sides = [*baselines.values(), *sides]
        # A cold round evicts the JDK, so those come last.
        times = measurement.times(plan.rounds, [s for s in sides if not s.cold], stock)
        times |= measurement.times(plan.rounds, [s for s in sides if s.cold], stock)

    sizes = {side: [procfs.allocated_size(side.image.folder)] for side in sides}
    report.paragraph(
        f"`{HEAP}`, trained on one `GET {FIRST_REQUEST}`. A cold page cache has neither the image "
        "nor the JDK nor the jar."
    )
    report.table(
        ["Image", "First response", "Size"],
        ([side.name, report.duration(times[side]), report.size(sizes[side])] for side in sides),
    )
    targets = []
    for side in sides:
        baseline = baselines.get(side.cold)
        for what, figures, limit in (
            ("time", times, side.time_limit),
            ("size", sizes, side.size_limit),
        ):
            if limit:
                ratio = report.ratio(figures[side], figures[baseline] if baseline else [])
                targets.append(Target(f"{side.name}: {what} to stock CRIU's", ratio, limit))
    report.targets(targets)


def run_chunk_sizes(lab: Lab, plan: Plan) -> None:
    measurement = _Measurement(lab)
    sides = [
        _Side(f"{compression}, {kib} KiB", measurement.packed(compression, f"--chunk-size={kib}"))
        for compression in ("lz4", "zstd")
        for kib in _CHUNK_SIZES
    ]
    times = measurement.times(plan.rounds, sides)
    report.table(
        ["Chunks", "First response, trained and lazy", "Size"],
        (
            [
                s.name,
                report.duration(times[s]),
                report.size([procfs.allocated_size(s.image.folder)]),
            ]
            for s in sides
        ),
    )
