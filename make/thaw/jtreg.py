# SPDX-License-Identifier: GPL-2.0-only
"""Runs our jtreg tests, as an ordinary user."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from thaw import debian, files, jdk, overlay, packages, pins, process, workdir
from thaw import tree as trees
from thaw.config import Config
from thaw.report import BuildError, listing, say
from thaw.tally import Tally

_FOLDERS = ("test/hotspot/jtreg/crac", "test/jdk/jdk/crac")
_NOBODY = 65534
_WARNING = re.compile(r"^(/\S+\.java):\d+: warning: .*", re.MULTILINE)


def run(config: Config, selection: list[str], level: str = "release") -> Tally:
    """`selection` holds paths relative to the checkout, and options for jtreg."""
    packages.install(config, packages.RUN)
    tree = trees.jdk(config)
    options = [word for word in selection if word.startswith("-")]
    tests = [word for word in selection if word not in options]
    tests = tests or [folder for folder in _FOLDERS if (tree.root / folder).is_dir()]
    with workdir.lock(config, "jtreg"):
        jar = _install(config)
        # A fresh folder has no old results, and makes javac look at every test again.
        home = config.work / "results/jtreg"
        files.remove_tree(home)
        home.mkdir(parents=True)
        command = [
            *(str(jdk.image(config) / "bin/java"), f"-Duser.home={home}"),
            *("-Djavatest.maxOutputSize=2000000", "-jar", str(jar)),
            *(f"-jdk:{jdk.image(config, level)}", "-agentvm", "-concurrency:2", "-ea", "-esa"),
            *("-javacoption:-Xlint:all", "-javacoption:-Xmaxwarns", "-javacoption:10000"),
            *("-verbose:summary,fail,error,time", "-retain:fail,error", "-noreport"),
            *(f"-workDir:{home}/work", f"-dir:{tree.root}", *options, *tests),
        ]
        status = _run_unprivileged(command, home) if tests else 0
        results = [path.read_text(errors="replace") for path in home.glob("work/**/*.jtr")]
    tally = count(results).checked("jtreg", status)
    if warnings := own_warnings(results, {tree.root / name for name in overlay.find(tree)}):
        say(f"javac's warnings about our tests count as a failure:{listing(warnings, limit=100)}")
        tally += Tally(failed=1)
    if tally.failed:
        say(f"Each test's full output is in a .jtr file below {home}/work")
    return tally


def count(results: list[str]) -> Tally:
    """Sums the texts of .jtr files."""

    def outcome(result: str) -> str:
        found = re.search(r"^execStatus=(Passed\. Skipped|Passed|Not run)", result, re.MULTILINE)
        return "failed" if not found else "passed" if found[1] == "Passed" else "skipped"

    return Tally(**Counter(map(outcome, results)))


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
    if files.read(folder / "stamp") != pins.JTREG.sha256.encode():
        package = debian.fetch(config, pins.JTREG)
        files.remove_tree(folder)
        process.output(["dpkg-deb", "-x", package, folder])
        files.write(folder / "stamp", pins.JTREG.sha256.encode())
    return folder / "usr/share/jtreg/lib/jtreg.jar"


def _run_unprivileged(command: list[str], home: Path) -> int:
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        os.chown(home, _NOBODY, _NOBODY)
        identity = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"}
    try:
        return subprocess.run(
            command, cwd=home, env=environment, stdin=subprocess.DEVNULL, **identity
        ).returncode
    except PermissionError as error:
        raise BuildError(
            f"jtreg runs as an ordinary user, who cannot reach {command[0]}. Open the folders "
            "above it with `chmod o+x`, or choose another work directory."
        ) from error
