# SPDX-License-Identifier: GPL-2.0-only
"""What the hooks cost a program that does not use CRaC: bench/jmh, beside an unpatched JDK.

A shared machine changes its speed by more than the limit from one second to the next. So the two
forks of a pair run at the same time on one core, which the scheduler divides evenly between them.
"""

import json
import os
import re
from collections import defaultdict
from pathlib import Path
from statistics import median

from thawbench import products, report
from thawbench.lab import Lab
from thawbench.plan import Plan
from thawbench.process import Process
from thawbench.report import Target

_PACKAGE = "thaw.bench."
# Forks differ more than the iterations of one fork do, so there are many, and they are short.
_FORK = "-f 1 -wi 8 -w 250ms -i 5 -r 250ms -foe true".split()


class _Fork:
    def __init__(self, lab: Lab, jar: Path, name: str, jdk: Path, core: int) -> None:
        self._result = lab.new_path("result")
        harness = [
            str(lab.tool("java")),
            "-XX:TieredStopAtLevel=1",
            "-Djmh.ignoreLock=true",
            "-jar",
            str(jar),
        ]
        fork = [*_FORK, "-jvm", f"{jdk}/bin/java", "-jvmArgs", "-XX:+UseG1GC"]
        output = ["-rf", "json", "-rff", str(self._result)]
        self._process: Process = lab.start(
            ["taskset", "-c", str(core), *harness, f"^{re.escape(name)}$", *fork, *output]
        )

    def score(self) -> float:
        """The median iteration: one fork has the core to itself when the other has ended."""
        self._process.expect_exit()
        metric = json.loads(self._result.read_text())[0]["primaryMetric"]
        return float(median(metric["rawData"][0]))


def run(lab: Lab, plan: Plan) -> None:
    jar = lab.copy_in(products.maven_target("bench/jmh") / "benchmarks.jar")
    unpatched = products.boot_jdk()
    listing = lab.java("-jar", jar, "-l")
    listing.expect_exit()
    names = [line for line in listing.output().splitlines() if line.startswith(_PACKAGE)]
    cores = sorted(os.sched_getaffinity(0))[:2]
    ratios: dict[str, list[float]] = defaultdict(list)
    for name in names:
        report.progress(name)
        for number in range(plan.rounds):
            order = [unpatched, lab.jdk][:: -1 if number % 2 else 1]
            pairs = [{jdk: _Fork(lab, jar, name, jdk, core) for jdk in order} for core in cores]
            ratios[name] += [pair[lab.jdk].score() / pair[unpatched].score() for pair in pairs]

    version = lab.run([unpatched / "bin/java", "--version"]).splitlines()[1]
    report.paragraph(
        f"Thaw's time per operation to that of {version}, in {plan.rounds * len(cores)} pairs."
    )
    report.table(
        ["Benchmark", "Ratio"],
        ([name.removeprefix(_PACKAGE), report.figure(ratios[name], digits=3)] for name in names),
    )
    report.targets(
        Target(name.removeprefix(_PACKAGE), median(ratios[name]), 1.03) for name in names
    )
