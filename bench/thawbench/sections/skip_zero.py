# SPDX-License-Identifier: GPL-2.0-only
"""What `criu dump --skip-zero` costs when there is nothing to skip."""

import shutil
import sys

from thawbench import criu, report
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab.lab import Lab, is_root

_MEMORY_MIB = 512
_HOLDER = """
import os, signal, sys
memory = os.urandom(int(sys.argv[1]) << 20)
print("READY", flush=True)
signal.pause()
"""


def run(lab: Lab, plan: Plan) -> None:
    if not is_root():
        report.paragraph(f"{criu.SKIPPED.capitalize()}.")
        return
    mib = plan.mib(_MEMORY_MIB)
    # The ordinary user may be unable to read this interpreter.
    holder = lab.start([sys.executable, "-c", _HOLDER, str(mib)], privileged=True)
    holder.wait_for_output("READY")
    plain, skipping = criu.bundled(lab), criu.bundled(lab, "--skip-zero")
    times: dict[criu.Criu, list[float]] = {plain: [], skipping: []}

    def dump(side: criu.Criu) -> float:
        folder = lab.new_path("image")
        seconds = side.dump(holder, folder, "--leave-running")
        shutil.rmtree(folder)
        return seconds

    with criu.probe_cache():
        # The first dump also pays for the kernel probes.
        dump(plain)
        for side in interleave(plan.rounds, [plain, skipping]):
            times[side].append(dump(side))

    report.paragraph(f"The bundled CRIU dumps a process with {mib} MiB of random bytes.")
    report.table(
        ["Command", "Time"],
        [
            ["`criu dump`", report.duration(times[plain])],
            ["`criu dump --skip-zero`", report.duration(times[skipping])],
        ],
    )
    cost = report.ratio(times[skipping], times[plain])
    report.targets([Target("Time with the flag to that without", cost, 1.1)])
