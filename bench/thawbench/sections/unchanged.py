# SPDX-License-Identifier: GPL-2.0-only
"""Servers that know nothing of checkpoints, through `jcrac build`."""

from collections import defaultdict

from thawbench import criu, page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image, Method
from thawlab.unchanged import SERVERS

_WARM_SECONDS = 10
_STOCK_REQUESTS = 3000


def _server(lab: Lab, plan: Plan, name: str, stock: criu.Criu | None) -> tuple[list[str], Target]:
    report.progress(name)
    crac, folder = Crac(lab), lab.new_path("image")
    times: dict[Method, list[float]] = defaultdict(list)
    with SERVERS[name](lab) as server:
        load = workload.of_server(lab, name, server)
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
    row = [name, report.duration(times[crac]), report.duration(baseline), *sizes]
    limit = 0.1 if name == "Spring Boot" else 0.12
    return row, Target(f"{name}: time to stock CRIU's", report.ratio(times[crac], baseline), limit)


def run_servers(lab: Lab, plan: Plan) -> None:
    with criu.stock(lab) as stock:
        results = [_server(lab, plan, name, stock) for name in SERVERS]
    report.paragraph(
        f"`jcrac build` warms for at most {_WARM_SECONDS} s, and stock CRIU's JVM gets "
        f"{_STOCK_REQUESTS} requests. The times are to the first response."
    )
    header = ["Server", "Thaw", criu.STOCK, "Thaw's image", "Stock CRIU's image"]
    report.table(header, (row for row, _ in results))
    report.targets(target for _, target in results)
