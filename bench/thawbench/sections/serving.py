# SPDX-License-Identifier: GPL-2.0-only
"""The example under jcrac serve, and jcrac clone."""

import time
from collections import defaultdict
from statistics import median

from thawbench import criu, page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawbench.sections import standstill, throughput
from thawbench.workload import Workload
from thawlab import procfs, web
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.procfs import KIB, MIB
from thawlab.service import FIRST_REQUEST
from thawlab.serving import Served

_PLAIN, _WOKEN, _HIBERNATED = "A plain restore", "Woken", "Woken from hibernation"


def _serve(load: Workload, image: Image, *options: str) -> tuple[Served, int]:
    port = web.free_port()
    return Served(load.lab, image.folder, *options, f"-XX:CRaCListen={load.port}={port}"), port


def _wakes(load: Workload, image: Image, plan: Plan) -> list[Target]:
    lab, times = load.lab, defaultdict[str, list[float]](list)
    servers = {
        _WOKEN: _serve(load, image, "--idle=0.3", "--stateless"),
        _HIBERNATED: _serve(load, image, "--idle=0.3", f"--hibernate={lab.new_path('state')}"),
    }
    page_cache.load(image.folder, lab.jdk, *load.files)
    for side in interleave(2 * plan.rounds, [_PLAIN, *servers]):
        page_cache.touch_free_memory()
        if side == _PLAIN:
            times[side].append(load.first_response(copy := Crac(lab).restore(image)))
            copy.kill()
        else:
            served, port = servers[side]
            start = time.perf_counter()
            web.send(served.process, port, f"GET {FIRST_REQUEST}")
            times[side].append(time.perf_counter() - start)
            served.await_sleeps(len(times[side]))
    report.table(
        ["The example", "First response"], ([s, report.duration(t)] for s, t in times.items())
    )

    asleep = servers[_WOKEN][0].process.pid
    before = procfs.cpu_ticks(asleep)
    time.sleep(3)
    ticks, memory = procfs.cpu_ticks(asleep) - before, procfs.rss(asleep)
    report.paragraph(
        f"Asleep, serve has an RSS of {memory // KIB} KiB, and takes {ticks} ticks in 3 s."
    )
    return [
        Target("Waking, to a plain restore", report.ratio(times[_WOKEN], times[_PLAIN]), 1.1),
        Target("Memory asleep, to 4 MiB", memory / (4 * MIB), 1),
        Target("Clock ticks asleep", ticks, 0),
    ]


def _rates(load: Workload, image: Image, plan: Plan) -> Target:
    lab = load.lab
    served, port = _serve(load, image, "--idle=600")
    load.first_response(plain := Crac(lab).restore(image))
    web.first_response(served.process, port, FIRST_REQUEST)
    served.process.wait_for("waking", served.pids)
    for pid, each in ((plain.pid, load.port), (served.pids()[0], port)):
        throughput.settle(lab, pid, each)
    rates = defaultdict[int, list[float]](list)
    for each in interleave(3 * plan.rounds, [load.port, port]):
        rates[each].append(throughput.rate(lab, each, 1))
    plain.kill()
    served.process.kill()
    ours, theirs = (report.figure(rates[each]) for each in (port, load.port))
    report.paragraph(f"Requests a second: {ours} served, {theirs} plain.")
    ratio = median(a / b for a, b in zip(rates[port], rates[load.port], strict=True))
    return Target("Throughput, to a plain copy's", ratio, 0.97, at_least=True)


def run(lab: Lab, plan: Plan) -> None:
    load, crac = workload.example(lab), Crac(lab)
    image = crac.try_out(crac.derive(load.checkpoint(crac), "train", *load.training()))
    report.targets([*_wakes(load, image, plan), _rates(load, image, plan)])


def run_clone(lab: Lab, plan: Plan) -> None:
    load, times = workload.example(lab), []
    jvm = load.start(*Crac(lab).flags(lab.new_path("image")))
    for _ in range(plan.rounds):
        load.warm(jvm)
        port = web.free_port()
        page_cache.touch_free_memory()
        copy = lab.start(
            [lab.tool("jcrac"), "clone", str(jvm.pid), f"-XX:CRaCListen={load.port}={port}"]
        )
        web.first_response(copy, port, FIRST_REQUEST)
        times.append(copy.elapsed())
        copy.kill()
    jvm.kill()
    with criu.stock(lab) as stock:
        dumps = standstill.stock_dumps(load, plan.rounds, stock) if stock else []
    rows = [
        ["A clone's first response", report.duration(times)],
        ["Stock CRIU's dump", report.duration(dumps)],
    ]
    report.table(["The example", "Time"], rows)
    report.targets([Target("A clone, to stock CRIU's dump", report.ratio(times, dumps), 1.5)])
