# SPDX-License-Identifier: GPL-2.0-only
"""Runs jtreg, and our tests with it."""

import os
import re
from collections import Counter
from pathlib import Path

from thaw import debian, files, jdk, overlay, packages, pins, process, unprivileged, workdir
from thaw import tree as trees
from thaw.config import Config
from thaw.report import BuildError, listing, say
from thaw.tally import Tally

_FOLDERS = ("test/hotspot/jtreg/crac", "test/jdk/jdk/crac")
_WARNING = re.compile(r"^(/\S+\.java):\d+: warning: .*", re.MULTILINE)


def run(config: Config, selection: list[str], level: str = "release") -> Tally:
    """`selection` holds paths relative to the checkout, and options for jtreg."""
    packages.install(config, packages.RUN)
    tree = trees.jdk(config)
    options = [word for word in selection if word.startswith("-")]
    tests = [word for word in selection if word not in options]
    tests = tests or [folder for folder in _FOLDERS if (tree.root / folder).is_dir()]
    if not tests:
        return Tally().checked("jtreg", 0)
    arguments = [
        *(f"-jdk:{jdk.image(config, level)}", "-javacoption:-Xlint:all"),
        *("-javacoption:-Xmaxwarns", "-javacoption:10000", "-verbose:summary,fail,error,time"),
        *(f"-dir:{tree.root}", *options, *tests),
    ]
    home = config.work / "results/jtreg"
    with workdir.lock(config, "jtreg"):
        status, results = execute(config, jdk.image(config), arguments, home)
    tally = count(results).checked("jtreg", status)
    if warnings := own_warnings(results, {tree.root / name for name in overlay.find(tree)}):
        say(f"javac's warnings about our tests count as a failure:{listing(warnings, limit=100)}")
        tally += Tally(failed=1)
    if tally.failed:
        say(f"Each test's full output is in a .jtr file below {home}/work")
    return tally


def execute(
    config: Config, runtime: Path, arguments: list[str], home: Path, isolated: bool = False
) -> tuple[int, list[str]]:
    """Runs jtreg on the JDK `runtime`. Returns its status and the texts of the .jtr files."""
    jar = _install(config)
    # A fresh folder has no old results, and makes javac look at every test again.
    files.remove_tree(home)
    home.mkdir(parents=True)
    command = [
        *(str(runtime / "bin/java"), f"-Duser.home={home}"),
        *("-Djavatest.maxOutputSize=2000000", "-jar", str(jar)),
        *("-agentvm", "-concurrency:2", "-ea", "-esa", "-retain:fail,error", "-noreport"),
        *(f"-workDir:{home}/work", *arguments),
    ]
    status = (unprivileged.run_isolated if isolated else unprivileged.run)(command, home)
    return status, [path.read_text(errors="replace") for path in home.glob("work/**/*.jtr")]


def count(results: list[str]) -> Tally:
    """Sums the texts of .jtr files."""

    def outcome(result: str) -> str:
        found = re.search(r"^execStatus=(Passed\. Skipped|Passed|Not run)", result, re.MULTILINE)
        return "failed" if not found else "passed" if found[1] == "Passed" else "skipped"

    counts = Counter(map(outcome, results))
    skips = tuple(
        " ".join(re.findall(r"^(?:test|execStatus)=(.*)", result, re.MULTILINE))
        for result in results
        if outcome(result) == "skipped"
    )
    return Tally(counts["passed"], counts["failed"], counts["skipped"], skips)


def own_warnings(results: list[str], ours: set[Path]) -> list[str]:
    """Stands in for -Werror, which would also reject upstream's test library."""
    warnings = (found for result in results for found in _WARNING.finditer(result))
    return sorted({found[0] for found in warnings if Path(os.path.normpath(found[1])) in ours})


def _install(config: Config) -> Path:
    if config.jtreg:
        if not (jar := config.jtreg / "lib/jtreg.jar").exists():
            raise BuildError(f"--with-jtreg: {jar} does not exist. Name the folder above lib/.")
        return jar
    folder = config.work / "jtreg"
    with workdir.lock(config, "jtreg-install"):
        if files.read(folder / "stamp") != pins.JTREG.sha256.encode():
            package = debian.fetch(config, pins.JTREG)
            files.remove_tree(folder)
            process.output(["dpkg-deb", "-x", package, folder])
            files.write(folder / "stamp", pins.JTREG.sha256.encode())
    return folder / "usr/share/jtreg/lib/jtreg.jar"
