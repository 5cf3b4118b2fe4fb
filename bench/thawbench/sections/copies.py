# SPDX-License-Identifier: GPL-2.0-only
"""Many copies of the example service: their memory, and how fast a restored one serves."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from thawbench import criu, ksm, page_cache, report
from thawbench.plan import Plan
from thawbench.report import Target
from thawlab import procfs, web
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process
from thawlab.service import HEAP, Service

_COPIES = 8
_REQUESTS = 1000
_MORE_REQUESTS = 250


@dataclass(frozen=True)
class Copy:
    process: Process
    port: int


def _serve(copies: list[Copy], requests: int) -> float:
    """Sends each copy the requests, all at once. Returns the requests a second."""
    start = time.perf_counter()
    with ThreadPoolExecutor(len(copies)) as clients:
        list(clients.map(lambda copy: Service.send(copy.process, copy.port, requests), copies))
    return len(copies) * requests / (time.perf_counter() - start)


def _measure(start: Callable[[], Copy], merge: bool = False) -> tuple[int, float]:
    copies = [start() for _ in range(_COPIES)]
    _serve(copies, _REQUESTS)
    if merge:
        ksm.merge()
    pss = sum(procfs.pss(copy.process.pid) for copy in copies)
    rate = _serve(copies, _MORE_REQUESTS)
    for copy in copies:
        copy.process.kill()
    return pss, rate


def _thaw(crac: Crac, service: Service, image: Image, *options: str) -> Copy:
    port = web.free_port()
    copy = Copy(crac.restore(image, f"-XX:CRaCListen={service.port}={port}", *options), port)
    Service.await_answer(copy.process, port)
    return copy


def _stock(lab: Lab, stock: criu.Criu) -> Copy:
    """An image has one pid and one port, so each copy gets its own. It would share nothing."""
    service = Service(lab)
    image = service.checkpoint(stock, HEAP)
    copy = Copy(stock.restore(image), service.port)
    service.first_response(copy.process)
    image.remove()
    return copy


def run(lab: Lab, plan: Plan) -> None:
    crac, service = Crac(lab), Service(lab)
    image = crac.try_out(crac.derive(service.checkpoint(crac, HEAP), "train", *service.training()))
    page_cache.load(image.folder)
    results = {}
    with criu.stock(lab) as stock:
        if stock:
            report.progress(criu.STOCK)
            results[criu.STOCK] = _measure(lambda: _stock(lab, stock))
    report.progress("mapping")
    results["Mapping"] = _measure(lambda: _thaw(crac, service, image))
    report.progress("mapping a packed image")
    packed, cache = crac.derive(image, "pack"), lab.new_folder("cache")
    crac.fill_cache(packed, cache)
    cached = f"-XX:CRaCEngineOptions=cache={cache}"
    results["Packed, from the cache"] = _measure(lambda: _thaw(crac, service, packed, cached))
    if ksm.can_be_switched_on():
        report.progress("mapping with KSM")
        merging = "-XX:+CRaCMergePages"
        results["Mapping with KSM"] = _measure(
            lambda: _thaw(crac, service, image, merging), merge=True
        )

    report.paragraph(
        f"{_COPIES} copies, `{HEAP}`, after {_REQUESTS} requests each. The rate is that of "
        f"{_MORE_REQUESTS} more each, with one client a copy. Stock CRIU and KSM need root."
    )
    report.table(
        ["Restore", "Total PSS", "Requests a second"],
        ([name, report.size([pss]), f"{rate:.0f}"] for name, (pss, rate) in results.items()),
    )
    baseline = results.pop(criu.STOCK, ())[:1]
    report.targets(
        Target(f"{name}: PSS to stock CRIU's", report.ratio([pss], baseline), 0.45)
        for name, (pss, _) in results.items()
    )
