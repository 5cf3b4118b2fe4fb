# SPDX-License-Identifier: GPL-2.0-only
"""Servers that know nothing of checkpoints, through `jcrac build`."""

import os
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from thawbench import criu, page_cache, plot, report, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs, products
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.unchanged import SERVERS

_WARM_SECONDS = 10
_STOCK_REQUESTS = 3000
_PLOT = "build/restore-times.svg"


@dataclass(frozen=True)
class _Result:
    row: list[str]
    target: Target
    medians: dict[str, float]


def _server(lab: Lab, plan: Plan, name: str, stock: criu.Criu | None) -> _Result:
    report.progress(name)
    crac, folder = Crac(lab), lab.new_path("image")
    times: dict[Method, list[float]] = defaultdict(list)
    with SERVERS[name](lab) as server:
        load = workload.of_server(lab, name, server)
        variables = [f"JAVA_HOME={lab.jdk}", f"PATH={lab.jdk}/bin:{os.defpath}"]
        normal = lab.start(["env", *variables, *server.command])
        cold = [load.first_response(normal)]
        normal.kill()
        options = ["--url", server.url, f"--warm-seconds={_WARM_SECONDS}"]
        lab.run([lab.tool("jcrac"), "build", folder, *options, "--", *server.command])
        images: dict[Method, Image] = {crac: Image(folder, 0, 0)}
        if stock:
            images[stock] = load.checkpoint(stock, _STOCK_REQUESTS)
        for method in interleave(plan.rounds, list(images)):
            page_cache.load(images[method].folder)
            page_cache.touch_free_memory()
            jvm = method.restore(images[method])
            times[method].append(load.first_response(jvm))
            jvm.kill()
    sizes = [report.size([procfs.allocated_size(image.folder)]) for image in images.values()]
    baseline = times[stock] if stock else []
    row = [name, *map(report.duration, (times[crac], baseline, cold)), *sizes]
    limit = 0.1 if name == "Spring Boot" else 0.12
    target = Target(f"{name}: time to stock CRIU's", report.ratio(times[crac], baseline), limit)
    sides = {"Thaw": times[crac], criu.STOCK: baseline}
    return _Result(row, target, {side: median(each) for side, each in sides.items() if each})


def run_servers(lab: Lab, plan: Plan) -> None:
    with criu.stock(lab) as stock:
        results = {name: _server(lab, plan, name, stock) for name in SERVERS}
    report.paragraph(
        f"`jcrac build` warms for at most {_WARM_SECONDS} s, and stock CRIU's JVM gets "
        f"{_STOCK_REQUESTS} requests. The times are to the first response."
    )
    header = ["Server", "Thaw", criu.STOCK, "A normal start", "Thaw's image", "Stock CRIU's image"]
    report.table(header, (each.row for each in results.values()))
    report.targets(each.target for each in results.values())
    medians = {name: each.medians for name, each in results.items()}
    plot.write(products.CHECKOUT / _PLOT, "From the command to the first response", medians)
    report.paragraph(f"The plot is in `{_PLOT}`.")
