# SPDX-License-Identifier: GPL-2.0-only
"""Whether a heap of transparent huge pages comes back as one."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from thawbench import criu, report
from thawbench.occupant import Occupant
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Method
from thawlab.process import Process
from thawlab.procfs import MIB

_HEAP_MIB = 8192
_NEVER = "Never checkpointed"
_MODE = Path("/sys/kernel/mm/transparent_hugepage/enabled")


@dataclass
class _Row:
    resident: list[float] = field(default_factory=list)
    huge_share: list[float] = field(default_factory=list)
    exit: list[float] = field(default_factory=list)

    def add(self, jvm: Process, heap: range) -> None:
        """Measures the JVM, which ends."""
        resident = procfs.smaps_total(jvm.pid, "Rss", heap)
        self.resident.append(resident)
        self.huge_share.append(procfs.smaps_total(jvm.pid, "AnonHugePages", heap) / resident)
        self.exit.append(jvm.terminate())

    def cells(self) -> list[str]:
        if not self.exit:
            return [criu.SKIPPED]
        share = report.figure(self.huge_share, digits=2)
        return [report.size(self.resident), share, report.duration(self.exit)]


def run(lab: Lab, plan: Plan) -> None:
    heap_mib = plan.mib(_HEAP_MIB)
    if not _MODE.exists() or "[never]" in _MODE.read_text():
        report.paragraph(f"Skipped: transparent huge pages are off in {_MODE}.")
    elif procfs.available_memory() < heap_mib * MIB:
        report.paragraph(f"Skipped: needs {heap_mib} MiB of free memory.")
    else:
        _print(_measure(lab, plan, heap_mib), heap_mib)


def _measure(lab: Lab, plan: Plan, heap_mib: int) -> dict[str, _Row]:
    occupant = Occupant(lab)
    rows: dict[str, _Row] = defaultdict(_Row)

    def start(*flags: str, privileged: bool = False) -> tuple[Process, range]:
        heap = ["-XX:+UseG1GC", f"-Xms{heap_mib}m", f"-Xmx{heap_mib}m"]
        pages = ["-XX:+UseTransparentHugePages", "-Xlog:gc+heap+coops=debug"]
        jvm = occupant.start(*heap, *pages, *flags, live_mib=heap_mib // 2, privileged=privileged)
        if not (found := re.search(r"Heap address: 0x([0-9a-f]+)", jvm.output())):
            raise jvm.failure("did not log its heap's address")
        return jvm, range(int(found[1], 16), int(found[1], 16) + heap_mib * MIB)

    with criu.stock(lab) as stock:
        methods: list[Method] = [stock, Crac(lab)] if stock else [Crac(lab)]
        images = {}
        for method in methods:
            report.progress(f"checkpoint: {method.name}")
            folder = lab.new_path("image")
            jvm, heap = start(*method.flags(folder), privileged=method.privileged)
            images[method] = method.checkpoint(jvm, folder), heap
        os.sync()
        for side in interleave(plan.slow_rounds, [None, *methods]):
            name = side.name if side else _NEVER
            report.progress(name)
            if side:
                image, heap = images[side]
                jvm = side.restore(image)
                occupant.verify(jvm)
            else:
                jvm, heap = start()
                # A JVM does not exit until a concurrent collection has been wound up.
                lab.jcmd(jvm, "GC.run").expect_exit()
            rows[name].add(jvm, heap)
    return rows


def _print(rows: dict[str, _Row], heap_mib: int) -> None:
    live_mib = heap_mib // 2
    report.paragraph(
        f"G1, a heap of {heap_mib} MiB with {live_mib} MiB live, all of which has been read. "
        "The exit lasts from SIGTERM until the process is gone."
    )
    report.table(
        ["", "Resident heap", "Share in huge pages", "Exit"],
        ([name, *rows[name].cells()] for name in (_NEVER, criu.STOCK, Crac.name)),
    )
    thaw = rows[Crac.name]
    resident = median(thaw.resident) / (live_mib * MIB)
    exit_time = report.ratio(thaw.exit, rows[_NEVER].exit)
    report.targets(
        [
            Target("Share of the heap in huge pages", median(thaw.huge_share), 0.9, at_least=True),
            Target("Resident heap to live data", resident, 1.1),
            Target("Exit time to that of a JVM that was never checkpointed", exit_time, 1.5),
        ]
    )
