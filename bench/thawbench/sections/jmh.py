# SPDX-License-Identifier: GPL-2.0-only
"""What the hooks cost a program that does not use CRaC: bench/jmh, beside an unpatched JDK.

A shared machine changes its speed by more than the limit from one second to the next. So the two
forks of a pair run at the same time on one core, which the scheduler divides evenly between them.
"""

import json
import os
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from thawbench import report
from thawbench.plan import Plan
from thawbench.report import Target
from thawlab import products
from thawlab.lab import Lab

_PACKAGE = "thaw.bench."
# Forks differ more than the iterations of one fork do, so there are many, and they are short.
_FORK = "-f 1 -wi 8 -w 250ms -i 5 -r 250ms -foe true".split()
# The boot JDK is built against another C library, which makes other system calls to open a file.
_SYSTEM_CALLS = "thaw.bench.Open"


@dataclass(frozen=True)
class _Side:
    jdk: Path
    options: str = ""


class _Fork:
    def __init__(self, lab: Lab, jar: Path, name: str, side: _Side, core: int) -> None:
        self._result = lab.new_path("result")
        harness = [str(lab.tool("java")), "-XX:TieredStopAtLevel=1", "-Djmh.ignoreLock=true"]
        harness += ["-jar", str(jar), f"^{re.escape(name)}$"]
        fork = [*_FORK, "-jvm", f"{side.jdk}/bin/java", "-jvmArgs", f"-XX:+UseG1GC {side.options}"]
        output = ["-rf", "json", "-rff", str(self._result)]
        self._process = lab.start(["taskset", "-c", str(core), *harness, *fork, *output])

    def score(self) -> float:
        """The median iteration: one fork has the core to itself when the other has ended."""
        self._process.expect_exit()
        metric = json.loads(self._result.read_text())[0]["primaryMetric"]
        return float(median(metric["rawData"][0]))


def _with_classes(lab: Lab, tree: Path) -> _Side:
    """Our JDK, with that tree's version of each class of java.base that we patch."""
    patches = "".join(path.read_text() for path in products.CHECKOUT.glob("jdk-patches/*.patch"))
    pattern = r"^\+\+\+ b/(src/java\.base/\w+/classes/(\w+/\S+\.java))"
    sources, classes = lab.new_folder("sources"), lab.new_folder("classes")
    for source, name in re.findall(pattern, patches, re.MULTILINE):
        (sources / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(tree / source, sources / name)
    options = ["-XDstringConcat=inline", f"--patch-module=java.base={sources}", "-d", str(classes)]
    lab.run([lab.tool("javac"), *options, *sources.rglob("*.java")])
    return _Side(lab.jdk, f"--patch-module=java.base={classes}")


def run(lab: Lab, plan: Plan) -> None:
    jar = lab.copy_in(products.maven_target("bench/jmh") / "benchmarks.jar")
    listing = lab.java("-jar", jar, "-l")
    listing.expect_exit()
    names = [line for line in listing.output().splitlines() if line.startswith(_PACKAGE)]
    work = products.CHECKOUT / "build/work"
    by_classes = [_with_classes(lab, work / tree / "jdk") for tree in ("trees", "upstream")]
    by_jdk = [_Side(lab.jdk), _Side(products.boot_jdk())]
    cores = sorted(os.sched_getaffinity(0))[:2]
    ratios: dict[str, list[float]] = defaultdict(list)
    for name in names:
        report.progress(name)
        ours, unpatched = sides = by_classes if name.startswith(_SYSTEM_CALLS) else by_jdk
        for number in range(plan.rounds):
            order = sides[:: -1 if number % 2 else 1]
            pairs = [{side: _Fork(lab, jar, name, side, core) for side in order} for core in cores]
            ratios[name] += [pair[ours].score() / pair[unpatched].score() for pair in pairs]

    version = lab.run([by_jdk[1].jdk / "bin/java", "--version"]).splitlines()[1]
    report.paragraph(
        f"Thaw's time per operation, in {plan.rounds * len(cores)} pairs: to that of {version}, "
        "and for opening, to that of the same build with upstream's classes."
    )
    report.table(
        ["Benchmark", "Ratio"],
        ([name.removeprefix(_PACKAGE), report.figure(ratios[name], digits=3)] for name in names),
    )
    report.targets(
        Target(name.removeprefix(_PACKAGE), median(ratios[name]), 1.03) for name in names
    )
