# SPDX-License-Identifier: GPL-2.0-only
"""How a checkpoint's time and memory grow with the live data."""

import os
import time
from collections import defaultdict
from statistics import median

from thawbench import page_cache, peak, report
from thawbench.occupant import Occupant
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.procfs import MIB

_LIVE_MIB = (400, 1280, 4096)


def _write_and_sync(lab: Lab, mib: int) -> float:
    path, block = lab.new_path("bytes"), os.urandom(MIB)
    start = time.perf_counter()
    with path.open("wb", buffering=0) as file:
        for _ in range(mib):
            file.write(block)
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def run(lab: Lab, plan: Plan) -> None:
    amounts = [plan.mib(each) for each in _LIVE_MIB]
    least, most = amounts[0], amounts[-1]
    if procfs.available_memory() < 2 * most * MIB:
        report.paragraph(f"Skipped: needs {2 * most} MiB of free memory.")
        return
    occupant, crac = Occupant(lab), Crac(lab)
    times, writes, before, peaks, sizes = (defaultdict[int, list[float]](list) for _ in range(5))
    for live in interleave(plan.rounds, amounts):
        report.progress(f"{live} MiB live")
        folder = lab.new_path("image")
        heap = ["-XX:+UseG1GC", f"-Xms{2 * live}m", f"-Xmx{2 * live}m"]
        jvm = occupant.start(*heap, *crac.flags(folder), live_mib=live)
        page_cache.touch_free_memory(live * MIB)
        before[live].append(procfs.rss(jvm.pid))
        with peak.adopting_orphans():
            jcmd = lab.jcmd(jvm, "JDK.checkpoint")
            peaks[live].append(peak.rss_until_exit(jcmd, jvm))
            image = crac.finish(jcmd, jvm, folder)
        times[live].append(image.seconds)
        sizes[live].append(procfs.allocated_size(folder))
        image.remove()
        page_cache.touch_free_memory(live * MIB)
        writes[live].append(_write_and_sync(lab, live))

    report.paragraph(
        "G1, with a heap of twice the live data. The peak is the summed RSS of the JVM, "
        "the engine and CRIU, sampled during the checkpoint."
    )
    report.table(
        ["Live", "Checkpoint", "Writing and syncing as much", "RSS before", "Peak", "Image"],
        (
            [
                f"{live} MiB",
                report.duration(times[live]),
                report.duration(writes[live]),
                *(report.size(column[live]) for column in (before, peaks, sizes)),
            ]
            for live in amounts
        ),
    )
    to_writing = report.ratio(times[most], writes[most])
    growths = (
        Target(
            f"{what} per live byte, at {most} MiB to that at {least} MiB",
            (median(column[most]) / most) / (median(column[least]) / least),
            1,
        )
        for what, column in (("Checkpoint time", times), ("Peak memory", peaks))
    )
    report.targets([Target(f"Checkpoint of {most} MiB, to writing it", to_writing, 1.5), *growths])
