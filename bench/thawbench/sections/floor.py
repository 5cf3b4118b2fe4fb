# SPDX-License-Identifier: GPL-2.0-only
"""An unchanged Spring service: its first thousand requests, and its restore from a slow disk."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from thawbench import criu, kernel_share, page_cache, report, slow_disk, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawbench.workload import ALL_REQUESTS, Workload
from thawlab.crac import WITHOUT_CACHE, Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process
from thawlab.unchanged import SERVERS

_SETTLING_REQUESTS = 20_000
_STOCK_REQUESTS = 3000
_THAW, _PACKED = "Thaw", "Thaw, packed with zstd"


@dataclass(frozen=True)
class _Side:
    image: Image
    restore: Callable[[], Process]


def _settled(plan: Plan, load: Workload, crac: Crac, image: Image) -> Target:
    def requests() -> float:
        timing = load.time(jvm)
        return timing.last - timing.first

    first: list[float] = []
    settled: list[float] = []
    for _ in range(plan.rounds):
        page_cache.load(image.folder)
        page_cache.touch_free_memory()
        jvm = crac.restore(image)
        first.append(requests())
        load.time(jvm, _SETTLING_REQUESTS)
        settled.append(requests())
        jvm.kill()
    load.time(jvm := crac.restore(image))
    share = kernel_share.of_copy(load.lab, image, jvm)
    floor = report.duration([share.time() for _ in range(plan.rounds)])
    report.paragraph(f"After {ALL_REQUESTS} requests: {share} {kernel_share.NAME}: {floor}.")
    rows = [
        ["The first", report.duration(first)],
        [f"After {_SETTLING_REQUESTS}", report.duration(settled)],
    ]
    report.table([f"{ALL_REQUESTS} requests", "Time"], rows)
    return Target(
        f"The first {ALL_REQUESTS} requests, to a settled JVM's", report.ratio(first, settled), 1.2
    )


def _cold(plan: Plan, load: Workload, sides: dict[str, _Side]) -> list[Target]:
    lab, times, reads = load.lab, defaultdict(list), defaultdict(list)
    plain = sides[_THAW].image.folder
    with slow_disk.slow_disk(lab) as disk:
        for name in interleave(plan.rounds if disk else 0, list(sides)):
            assert disk
            page_cache.evict(sides[name].image.folder, lab.jdk, Path(load.command[-1]))
            page_cache.touch_free_memory()
            before = disk.bytes_read()
            with disk.limiting():
                process = sides[name].restore()
            times[name].append(load.first_response(process))
            reads[name].append(disk.bytes_read() - before)
            process.kill()
    working_set = [
        json.loads(lab.run([lab.tool("jcrac"), "inspect", "--json", plain]))["workingSet"]
    ]
    report.paragraph(
        f"The working set has {report.size(working_set)}. No file of the start is cached."
    )
    rows = ([side, report.duration(times[side]), report.size(reads[side])] for side in list(times))
    report.table(["From the slow disk", "First response", "Read"], rows)
    return [
        Target(
            "From the slow disk, to stock CRIU", report.ratio(times[_THAW], times[criu.STOCK]), 0.2
        ),
        Target("Bytes read, to the working set", report.ratio(reads[_THAW], working_set), 2),
    ]


def run(lab: Lab, plan: Plan) -> None:
    crac = Crac(lab)
    with criu.stock(lab) as stock, SERVERS["Spring Boot"](lab) as server:
        load = workload.of_server(lab, "Spring Boot", server)
        image = crac.build("--url", server.url, "--", *server.command)
        packed = crac.derive(image, "pack", "--compression=zstd")
        sides = {
            _THAW: _Side(image, lambda: crac.restore(image)),
            _PACKED: _Side(packed, lambda: crac.restore(packed, WITHOUT_CACHE)),
        }
        if stock:
            dump = load.checkpoint(stock, _STOCK_REQUESTS)
            sides[criu.STOCK] = _Side(dump, lambda: stock.restore(dump))
        report.targets([*_cold(plan, load, sides), _settled(plan, load, crac, image)])
