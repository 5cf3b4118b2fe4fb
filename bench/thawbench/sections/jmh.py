# SPDX-License-Identifier: GPL-2.0-only
"""What the hooks cost a program that does not use CRaC: bench/jmh, beside an unpatched JDK."""

import json
import re
from collections import defaultdict
from pathlib import Path

from thawbench import products, report
from thawbench.lab import Lab
from thawbench.plan import Plan, interleave
from thawbench.report import Target

_PACKAGE = "thaw.bench."
# Forks differ more than the iterations of one fork do, so there are many, and they are short.
_FORK = "-f 1 -wi 3 -w 200ms -i 3 -r 150ms -foe true".split()


def run(lab: Lab, plan: Plan) -> None:
    jar = lab.copy_in(products.maven_target("bench/jmh") / "benchmarks.jar")
    unpatched = products.boot_jdk()
    listing = lab.java("-jar", jar, "-l")
    listing.expect_exit()
    names = [line for line in listing.output().splitlines() if line.startswith(_PACKAGE)]
    scores: dict[tuple[str, Path], list[float]] = defaultdict(list)
    forks = max(1, plan.rounds * 2 // 3)
    for name in names:
        report.progress(name)
        for jdk in interleave(forks, [unpatched, lab.jdk]):
            scores[name, jdk].append(_fork(lab, jar, name, jdk))

    version = lab.run([unpatched / "bin/java", "--version"]).splitlines()[1]
    report.paragraph(f"Time per operation. Forks a side: {forks}. Unpatched: {version}.")
    report.table(
        ["Benchmark", "Unpatched", "Thaw"],
        (
            [name.removeprefix(_PACKAGE)]
            + [report.figure(scores[name, jdk], "ns", digits=2) for jdk in (unpatched, lab.jdk)]
            for name in names
        ),
    )
    report.targets(
        Target(
            name.removeprefix(_PACKAGE),
            report.ratio(scores[name, lab.jdk], scores[name, unpatched]),
            1.03,
        )
        for name in names
    )


def _fork(lab: Lab, jar: Path, name: str, jdk: Path) -> float:
    result = lab.new_path("result")
    fork = [*_FORK, "-jvm", f"{jdk}/bin/java", "-jvmArgsAppend", "-XX:+UseG1GC"]
    output = ["-rf", "json", "-rff", str(result)]
    lab.java("-jar", jar, f"^{re.escape(name)}$", *fork, *output).expect_exit()
    return float(json.loads(result.read_text())[0]["primaryMetric"]["score"])
