# SPDX-License-Identifier: GPL-2.0-only
"""The steady throughput of a restored service, beside one that was never checkpointed."""

import re
from statistics import median

from thawbench import report
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs, web
from thawlab.crac import Crac
from thawlab.errors import LabError
from thawlab.lab import Lab
from thawlab.service import FIRST_REQUEST, HEAP, Service

# The compilers have settled when they take less than this share of the JVM's time.
_SETTLED = 0.02
_MAX_WARM_UP_ROUNDS = 30


def rate(lab: Lab, port: int, seconds: int) -> float:
    url = f"http://{web.HOST}:{port}{FIRST_REQUEST}"
    output = lab.run(["wrk", "--threads=1", "--connections=4", f"--duration={seconds}s", url])
    found = re.search(r"Requests/sec: +([\d.]+)", output)
    if not found or "Non-2xx" in output:
        raise LabError(f"wrk got no good answers:\n{output}")
    return float(found[1])


def settle(lab: Lab, pid: int, port: int) -> None:
    for _ in range(_MAX_WARM_UP_ROUNDS):
        before = procfs.cpu_ticks(pid, "C2 "), procfs.cpu_ticks(pid)
        rate(lab, port, 3)
        compiling = procfs.cpu_ticks(pid, "C2 ") - before[0]
        if compiling < _SETTLED * (procfs.cpu_ticks(pid) - before[1]):
            return


def run(lab: Lab, plan: Plan) -> None:
    crac, plain, saved = Crac(lab), Service(lab), Service(lab)
    image = crac.derive(saved.checkpoint(crac, HEAP), "train", *saved.training())
    jvms = {plain: plain.start(HEAP), saved: crac.restore(image)}
    plain.warm(jvms[plain])
    for service, jvm in jvms.items():
        report.progress("warming up")
        settle(lab, jvm.pid, service.port)
    rates: dict[Service, list[float]] = {plain: [], saved: []}
    for service in interleave(3 * plan.rounds, [plain, saved]):
        rates[service].append(rate(lab, service.port, 1))

    report.paragraph(f"`GET {FIRST_REQUEST}` on 4 connections, in turns of a second.")
    report.table(
        ["Service", "Requests a second"],
        [
            ["Never checkpointed", report.figure(rates[plain])],
            ["Restored", report.figure(rates[saved])],
        ],
    )
    ratio = median(a / b for a, b in zip(rates[saved], rates[plain], strict=True))
    report.targets([Target("Restored to never checkpointed", ratio, 0.97, at_least=True)])
