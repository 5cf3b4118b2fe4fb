# SPDX-License-Identifier: GPL-2.0-only
"""Servers from trained and packed images, beside stock CRIU."""

import re
from collections import defaultdict
from dataclasses import dataclass

from thawbench import criu, page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawbench.workload import ALL_REQUESTS, NEXT_REQUESTS, Timing, Workload
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image

_CHUNK_SIZES = (4, 8, 16, 32, 64, 128)


@dataclass(frozen=True)
class _Side:
    name: str
    image: Image
    # Otherwise it has the user's cache, which earlier restores have filled.
    is_first: bool = False
    cold: bool = False
    time_limit: float | None = None
    size_limit: float | None = None


class _Measurement:
    def __init__(self, load: Workload) -> None:
        self.load, self.crac = load, Crac(load.lab)
        self.untrained = load.checkpoint(self.crac)
        self.trained = self.crac.derive(self.untrained, "train", *load.training())
        self.crac.try_out(self.trained)

    def packed(self, compression: str, *options: str) -> Image:
        return self.crac.derive(self.trained, "pack", "--compression", compression, *options)

    def timings(
        self, rounds: int, sides: list[_Side], stock: criu.Criu | None = None
    ) -> dict[_Side, list[Timing]]:
        lab, timings = self.load.lab, defaultdict(list)
        for side in interleave(rounds, sides):
            prepare = page_cache.evict if side.cold else page_cache.load
            prepare(side.image.folder, lab.cache, lab.jdk, *self.load.files)
            page_cache.touch_free_memory()
            empty_cache = lab.new_folder("cache")
            if stock and side.name.startswith(criu.STOCK):
                jvm = stock.restore(side.image)
            else:
                options = [f"-XX:CRaCEngineOptions=cache={empty_cache}"] if side.is_first else []
                jvm = self.crac.restore(side.image, *options)
            timings[side].append(self.load.time(jvm))
            jvm.kill()
            lab.run([lab.tool("jcrac"), "cache", "clear", empty_cache])
        return timings


def _kinds(lab: Lab, image: Image) -> str:
    table = lab.run([lab.tool("jcrac"), "inspect", image.folder])
    rows = re.findall(r"^(heap|metaspace|code|malloc) .* (\S+)$", table, re.MULTILINE)
    return ", ".join(f"{kind} {mib} MiB" for kind, mib in rows)


def _compare(load: Workload, plan: Plan) -> None:
    report.progress(f"{load.name}: checkpointing, training and packing")
    measurement = _Measurement(load)
    lz4, zstd = measurement.packed("lz4"), measurement.packed("zstd")
    measurement.crac.fill_cache(zstd, load.lab.cache / "thaw-jdk")
    trained = _Side("Trained", measurement.trained, time_limit=0.15, size_limit=0.6)
    later = _Side("zstd, later restores", zstd)
    sides = [
        _Side("Untrained", measurement.untrained),
        trained,
        _Side("LZ4, first restore", lz4, is_first=True, time_limit=0.45, size_limit=0.33),
        _Side("zstd, first restore", zstd, is_first=True, size_limit=0.15),
        later,
        _Side("Trained, cold page cache", trained.image, cold=True, time_limit=0.3),
    ]
    baselines: dict[bool, _Side] = {}
    with criu.stock(load.lab) as stock:
        if stock:
            image = load.checkpoint(stock)
            baselines[False] = _Side(criu.STOCK, image)
            baselines[True] = _Side(f"{criu.STOCK}, cold page cache", image, cold=True)
        report.progress("restoring")
        sides = [*baselines.values(), *sides]
        # A cold round evicts the JDK, so those come last.
        timings = measurement.timings(plan.rounds, [s for s in sides if not s.cold], stock)
        timings |= measurement.timings(plan.rounds, [s for s in sides if s.cold], stock)

    times = {side: [timing.first for timing in timings[side]] for side in sides}
    sizes = {side: [procfs.allocated_size(side.image.folder)] for side in sides}
    report.paragraph(
        f"{load.name}, trained on its mix of {len(load.requests)} requests. A cold page cache has "
        "neither the image nor the JDK nor the application."
    )
    report.paragraph(
        f"The untrained image has, without its zeros: {_kinds(load.lab, measurement.untrained)}."
    )
    header = [f"Slowest of the next {NEXT_REQUESTS}", f"Response {ALL_REQUESTS}", "Size"]
    report.table(
        ["Image", "First response", *header],
        (
            [
                side.name,
                report.duration(times[side]),
                report.duration([timing.slowest_next for timing in timings[side]]),
                report.duration([timing.last for timing in timings[side]]),
                report.size(sizes[side]),
            ]
            for side in sides
        ),
    )
    to_unpacked = report.ratio(times[later], times[trained])
    targets = [Target(f"{later.name}: time to the unpacked image's", to_unpacked, 1.15)]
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


def run(lab: Lab, plan: Plan) -> None:
    _compare(workload.example(lab), plan)


def run_tomcat(lab: Lab, plan: Plan) -> None:
    with workload.tomcat(lab) as load:
        _compare(load, plan)


def run_chunk_sizes(lab: Lab, plan: Plan) -> None:
    measurement = _Measurement(workload.example(lab))
    sides = [
        _Side(
            f"{compression}, {kib} KiB",
            measurement.packed(compression, f"--chunk-size={kib}"),
            is_first=True,
        )
        for compression in ("lz4", "zstd")
        for kib in _CHUNK_SIZES
    ]
    timings = measurement.timings(plan.rounds, sides)
    report.table(
        ["Chunks", "First response, trained", "Size"],
        (
            [
                side.name,
                report.duration([timing.first for timing in timings[side]]),
                report.size([procfs.allocated_size(side.image.folder)]),
            ]
            for side in sides
        ),
    )
