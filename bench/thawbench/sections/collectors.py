# SPDX-License-Identifier: GPL-2.0-only
"""Whether an image's size depends on the heap's, for each collector."""

from collections import defaultdict
from statistics import median

from thawbench import report
from thawbench.occupant import Occupant
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.procfs import MIB

_COLLECTORS = ("Serial", "Parallel", "G1", "Z", "Shenandoah")
_LIVE_MIB = 32
_TIGHT_MIB = 128
_ROOMY_MIB = 2048
_ALLOWANCE_MIB = 8


def run(lab: Lab, plan: Plan) -> None:
    occupant, crac = Occupant(lab), Crac(lab)
    roomy = plan.mib(_ROOMY_MIB)
    sizes: dict[tuple[str, int], list[float]] = defaultdict(list)
    sides = [(collector, heap) for collector in _COLLECTORS for heap in (_TIGHT_MIB, roomy)]
    for collector, heap in interleave(plan.size_rounds, sides):
        report.progress(f"{_name(collector)}, {heap} MiB")
        folder = lab.new_path("image")
        flags = [f"-XX:+Use{collector}GC", f"-Xms{heap}m", f"-Xmx{heap}m", "-XX:+AlwaysPreTouch"]
        jvm = occupant.start(*flags, *crac.flags(folder), live_mib=_LIVE_MIB, garbage_mib=2 * roomy)
        image = crac.checkpoint(jvm, folder)
        sizes[collector, heap].append(procfs.allocated_size(folder))
        # A small image counts only if it works.
        copy = crac.restore(image)
        occupant.verify(copy)
        copy.kill()
        image.remove()

    report.paragraph(
        f"Images of {_LIVE_MIB} MiB live in a pretouched heap, after {2 * roomy} MiB of garbage."
    )
    report.table(
        ["Collector", f"{_TIGHT_MIB} MiB heap", f"{roomy} MiB heap"],
        (
            [_name(each), report.size(sizes[each, _TIGHT_MIB]), report.size(sizes[each, roomy])]
            for each in _COLLECTORS
        ),
    )
    report.targets(
        Target(
            f"{_name(each)}: the large heap's image less {_ALLOWANCE_MIB} MiB, to the small one's",
            (median(sizes[each, roomy]) - _ALLOWANCE_MIB * MIB) / median(sizes[each, _TIGHT_MIB]),
            1.15,
        )
        for each in _COLLECTORS
    )


def _name(collector: str) -> str:
    return "ZGC" if collector == "Z" else collector
