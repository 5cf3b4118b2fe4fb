# SPDX-License-Identifier: GPL-2.0-only
"""The manual's table: what each way of dropping unused memory does for the example service."""

from collections import defaultdict
from dataclasses import dataclass, field

from thawbench import criu, report
from thawbench.plan import Plan, interleave
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Method
from thawlab.service import Service

_HEAP = "-Xms512m -Xmx512m"
_PLAIN = "Plain CRIU"
_ZEROING = "Zeroing, trimming and `--skip-zero`"
_UNMAPPING = "CRaC with unmapping"


@dataclass(frozen=True)
class _Side:
    name: str
    method: Method
    flags: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


@dataclass
class _Row:
    before: list[float] = field(default_factory=list)
    image: list[float] = field(default_factory=list)
    after: list[float] = field(default_factory=list)

    def cells(self) -> list[str]:
        if not self.image:
            return [criu.SKIPPED]
        return [report.size(self.before), report.size(self.image), report.size(self.after)]


def run(lab: Lab, plan: Plan) -> None:
    service = Service(lab)
    rows: dict[str, _Row] = defaultdict(_Row)
    with criu.stock(lab) as stock:
        sides = [_Side(_UNMAPPING, Crac(lab), flags=("-XX:CRaCHeapRelease=unmap",))]
        if stock:
            commands = ("System.zero_unused_memory", "System.trim_native_heap")
            skipping = criu.bundled(lab, "--skip-zero")
            sides += [_Side(_PLAIN, stock), _Side(_ZEROING, skipping, commands=commands)]
        for side in interleave(plan.size_rounds, sides):
            report.progress(side.name)
            _measure(lab, service, side, rows[side.name])
    report.paragraph(
        f"The example service, G1, `{_HEAP}`. The first column is taken just before "
        "`criu dump` or `JDK.checkpoint`, and so after zeroing and trimming."
    )
    report.table(
        ["", "RSS before the checkpoint", "Image", "RSS after the first request"],
        ([name, *rows[name].cells()] for name in (_PLAIN, _ZEROING, _UNMAPPING)),
    )


def _measure(lab: Lab, service: Service, side: _Side, row: _Row) -> None:
    folder = lab.new_path("image")
    flags = [*_HEAP.split(), *side.flags, *side.method.flags(folder)]
    jvm = service.start(*flags, privileged=side.method.privileged)
    service.warm(jvm)
    for command in side.commands:
        lab.jcmd(jvm, command).expect_exit()
    row.before.append(procfs.rss(jvm.pid))
    image = side.method.checkpoint(jvm, folder)
    row.image.append(procfs.allocated_size(folder))
    copy = side.method.restore(image)
    service.first_response(copy)
    row.after.append(procfs.rss(copy.pid))
    copy.kill()
    image.remove()
