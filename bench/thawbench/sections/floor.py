# SPDX-License-Identifier: GPL-2.0-only
"""An unchanged Spring service: beside the kernel's share of its restore, and from a slow disk."""

import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from thawbench import criu, page_cache, report, slow_disk, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawbench.workload import ALL_REQUESTS, Workload
from thawlab import products
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.unchanged import SERVERS

_SETTLING_REQUESTS = 20_000
_STOCK_REQUESTS = 3000
_THAW, _FLOOR = "Thaw", "The kernel's share alone"


@dataclass(frozen=True)
class _Subject:
    load: Workload
    crac: Crac
    images: dict[Method, Image]


def _floor_command(lab: Lab, subject: _Subject) -> list[str | Path]:
    """With the mappings, threads and private pages that a copy has at its first response."""
    image = subject.images[subject.crac]
    jvm = subject.crac.restore(image)
    subject.load.first_response(jvm)
    facts = Path(f"/proc/{jvm.pid}/status").read_text()
    mappings = Path(f"/proc/{jvm.pid}/maps").read_text().count("\n")
    jvm.kill()
    threads, kib = (
        int(re.findall(rf"{name}:\s*(\d+)", facts)[0]) for name in ("Threads", "RssAnon")
    )
    report.paragraph(
        f"A copy has {mappings} mappings, {threads} threads and {kib >> 10} MiB of its own."
    )
    source, program = lab.copy_in(products.CHECKOUT / "bench/floor/floor.c"), lab.new_path("floor")
    lab.run(
        ["gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-static", "-pthread", source, "-o", program]
    )
    pages = kib * 1024 // os.sysconf("SC_PAGE_SIZE")
    return [
        program,
        next(image.folder.glob("*/pages-1.img")),
        *map(str, (mappings, threads, pages)),
    ]


def _warm(lab: Lab, plan: Plan, subject: _Subject) -> list[Target]:
    floor, times = _floor_command(lab, subject), defaultdict(list)
    sides: list[Method | None] = [*subject.images, None]
    for method in interleave(plan.rounds, sides):
        page_cache.load(subject.images[method or subject.crac].folder)
        page_cache.touch_free_memory()
        process = method.restore(subject.images[method]) if method else lab.start(floor)
        if method:
            subject.load.first_response(process)
        else:
            process.wait_for_output("RESTORED")
        times[_name(subject, method) if method else _FLOOR].append(process.elapsed())
        process.kill()
    report.table(
        ["Cached", "First response"], ([s, report.duration(times[s])] for s in list(times))
    )
    return [
        Target(f"{side}, to stock CRIU", report.ratio(times[side], times[criu.STOCK]), 0.1)
        for side in (_THAW, _FLOOR)
    ]


def _name(subject: _Subject, method: Method) -> str:
    return _THAW if method is subject.crac else method.name


def _settled(plan: Plan, subject: _Subject) -> Target:
    def requests() -> float:
        timing = subject.load.time(jvm)
        return timing.last - timing.first

    first, settled = [], []
    for _ in range(plan.slow_rounds):
        jvm = subject.crac.restore(subject.images[subject.crac])
        first.append(requests())
        subject.load.time(jvm, _SETTLING_REQUESTS)
        settled.append(requests())
        jvm.kill()
    rows = [
        ["The first", report.duration(first)],
        [f"After {_SETTLING_REQUESTS}", report.duration(settled)],
    ]
    report.table([f"{ALL_REQUESTS} requests", "Time"], rows)
    return Target(
        f"The first {ALL_REQUESTS} requests, to a settled JVM's", report.ratio(first, settled), 1.2
    )


def _cold(lab: Lab, plan: Plan, subject: _Subject) -> list[Target]:
    times, reads = defaultdict(list), defaultdict(list)
    with slow_disk.slow_disk(lab) as disk:
        for method in interleave(plan.rounds if disk else 0, list(subject.images)):
            assert disk
            image = subject.images[method]
            page_cache.evict(image.folder, lab.jdk, Path(subject.load.command[-1]))
            page_cache.touch_free_memory()
            before = disk.bytes_read()
            with disk.limiting():
                jvm = method.restore(image)
            times[_name(subject, method)].append(subject.load.first_response(jvm))
            reads[_name(subject, method)].append(disk.bytes_read() - before)
            jvm.kill()
    inspect = lab.run([lab.tool("jcrac"), "inspect", "--json", subject.images[subject.crac].folder])
    working_set = [json.loads(inspect)["workingSet"]]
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
    crac, folder = Crac(lab), lab.new_path("image")
    with criu.stock(lab) as stock, SERVERS["Spring Boot"](lab) as server:
        load = workload.of_server(lab, "Spring Boot", server)
        lab.run([lab.tool("jcrac"), "build", folder, "--url", server.url, "--", *server.command])
        subject = _Subject(load, crac, {crac: Image(folder, 0, 0)})
        if stock:
            subject.images[stock] = load.checkpoint(stock, _STOCK_REQUESTS)
        report.targets(
            [*_warm(lab, plan, subject), _settled(plan, subject), *_cold(lab, plan, subject)]
        )
