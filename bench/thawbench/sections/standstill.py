# SPDX-License-Identifier: GPL-2.0-only
"""How long a checkpoint takes when the JVM goes on, and how long its threads stand still."""

import os
import re

from thawbench import criu, page_cache, report, workload
from thawbench.plan import Plan
from thawbench.report import Target
from thawbench.workload import Workload
from thawlab.crac import Crac
from thawlab.lab import Lab

_SAFEPOINT = re.compile(r'Safepoint ".* Total: (\d+) ns')


def _thaw(load: Workload, rounds: int) -> tuple[list[float], list[float]]:
    lab, wholes, pauses = load.lab, [], []
    flags = ["-XX:CRaCEngineOptions=keep_running", "-Xlog:safepoint"]
    jvm = load.start(*Crac(lab).flags(lab.new_path("image")), *flags)
    for _ in range(rounds):
        load.warm(jvm)
        page_cache.touch_free_memory()
        before = len(jvm.output())
        jcmd = lab.jcmd(jvm, "JDK.checkpoint")
        jcmd.expect_exit()
        wholes.append(jcmd.elapsed())
        pauses.append(sum(map(int, _SAFEPOINT.findall(jvm.output(), before))) / 1e9)
    jvm.kill()
    return wholes, pauses


def stock_dumps(load: Workload, rounds: int, stock: criu.Criu) -> list[float]:
    dumps = []
    jvm = load.start(*stock.flags(load.lab.folder), privileged=True)
    for _ in range(rounds):
        load.warm(jvm)
        page_cache.touch_free_memory()
        dumps.append(stock.dump(jvm, load.lab.new_path("image"), "--leave-running"))
        os.sync()
    jvm.kill()
    return dumps


def run(lab: Lab, plan: Plan) -> None:
    load = workload.example(lab)
    wholes, pauses = _thaw(load, plan.rounds)
    with criu.stock(lab) as stock:
        dumps = stock_dumps(load, plan.rounds, stock) if stock else []
    report.paragraph("The example, with `keep_running`. It stands still at its safepoints.")
    report.table(
        ["", "Checkpoint", "Standing still"],
        [
            [criu.STOCK, report.duration(dumps), report.duration(dumps)],
            [Crac.name, report.duration(wholes), report.duration(pauses)],
        ],
    )
    report.targets([Target("Standing still, to stock CRIU's", report.ratio(pauses, dumps), 0.8)])
