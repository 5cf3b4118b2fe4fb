# SPDX-License-Identifier: GPL-2.0-only
"""Servers that know nothing of checkpoints, through `jcrac build`."""

import os
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import median

from thawbench import criu, kernel_share, page_cache, plot, report, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawbench.workload import Workload
from thawlab import procfs, products
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.unchanged import SERVERS, Server

_WARM_SECONDS = 10
_STOCK_REQUESTS = 3000
_PLOT = "build/restore-times.svg"


@dataclass(frozen=True)
class _Subject:
    load: Workload
    normal: float
    crac: Crac
    images: dict[Method, Image]


@dataclass(frozen=True)
class _Result:
    row: list[str]
    targets: list[Target]
    medians: dict[str, float]


def _prepare(lab: Lab, name: str, server: Server, stock: criu.Criu | None) -> _Subject:
    report.progress(name)
    crac, load = Crac(lab), workload.of_server(lab, name, server)
    variables = [f"JAVA_HOME={lab.jdk}", f"PATH={lab.jdk}/bin:{os.defpath}"]
    normal = lab.start(["env", *variables, *server.command])
    seconds = load.first_response(normal)
    normal.kill()
    options = ["--url", server.url, f"--warm-seconds={_WARM_SECONDS}"]
    images: dict[Method, Image] = {crac: crac.build(*options, "--", *server.command)}
    if stock:
        images[stock] = load.checkpoint(stock, _STOCK_REQUESTS)
    return _Subject(load, seconds, crac, images)


def _measure(plan: Plan, subject: _Subject, stock: criu.Criu | None) -> _Result:
    load, crac, images = subject.load, subject.crac, subject.images
    load.await_free_port()
    page_cache.load(images[crac].folder)
    load.first_response(jvm := crac.restore(images[crac]))
    share, shares, requests = kernel_share.of_copy(load.lab, images[crac], jvm), [], []
    times: dict[Method, list[float]] = defaultdict(list)
    for method in interleave(plan.rounds, list(images)):
        page_cache.load(images[method].folder, load.lab.jdk)
        page_cache.touch_free_memory()
        jvm = method.restore(images[method])
        times[method].append(load.first_response(jvm))
        if method is crac:
            requests.append(load.next_response(jvm))
        jvm.kill()
        if method is crac:
            shares.append(share.time())
    floor = [sum(pair) for pair in zip(shares, requests, strict=True)]
    sizes = [report.size([procfs.allocated_size(image.folder)]) for image in images.values()]
    baseline = times[stock] if stock else []
    durations = map(report.duration, (times[crac], shares, requests, baseline, [subject.normal]))
    limit = 0.1 if load.name == "Spring Boot" else 0.12
    targets = [
        Target(f"{load.name}: {what} to stock CRIU's time", report.ratio(each, baseline), limit)
        for what, each in (("time", times[crac]), ("the floor", floor))
    ]
    sides = {"Thaw": times[crac], criu.STOCK: baseline}
    medians = {side: median(each) for side, each in sides.items() if each}
    return _Result([load.name, *durations, *sizes], targets, medians)


def run_servers(lab: Lab, plan: Plan) -> None:
    with criu.stock(lab) as stock, ExitStack() as servers:
        subjects = [
            _prepare(lab, name, servers.enter_context(install(lab)), stock)
            for name, install in SERVERS.items()
        ]
        results = {each.load.name: _measure(plan, each, stock) for each in subjects}
    report.paragraph(
        f"`jcrac build` warms for at most {_WARM_SECONDS} s, and stock CRIU's JVM gets "
        f"{_STOCK_REQUESTS} requests. The times are to the first response."
    )
    times = ["Thaw", kernel_share.NAME, kernel_share.REQUEST, criu.STOCK, "A normal start"]
    header = ["Server", *times, "Thaw's image", "Stock CRIU's image"]
    report.table(header, (each.row for each in results.values()))
    report.targets(target for each in results.values() for target in each.targets)
    medians = {name: each.medians for name, each in results.items()}
    plot.write(products.CHECKOUT / _PLOT, "From the command to the first response", medians)
    report.paragraph(f"The plot is in `{_PLOT}`.")
