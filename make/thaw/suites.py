# SPDX-License-Identifier: GPL-2.0-only
"""`make test` and its parts: builds what a suite needs, runs it, and sums the results."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from thaw import (
    architecture,
    files,
    jdk,
    jtreg,
    packages,
    process,
    regression,
    tally,
    targets,
    venv,
)
from thaw.config import Config
from thaw.report import BuildError, say
from thaw.tally import Tally

_QUICK = "not slow and not soak and not hosts and not containers and not arm64"
_GUEST_TOOLS = ["btrfs-progs", "genext2fs", "kmod", "mmdebstrap"]


def _gtest(config: Config, selection: list[str]) -> Tally:
    launcher = jdk.output(config) / "hotspot/variant-server/libjvm/gtest/gtestLauncher"
    # A crashing JVM writes its hs_err file into the current directory.
    folder = config.work / "results/gtest"
    folder.mkdir(parents=True, exist_ok=True)
    command = [str(launcher), "-jdk", str(jdk.image(config))]
    if selection:
        command.append("--gtest_filter=" + ":".join(selection))
    return _run_junit("GoogleTest", command, "--gtest_output=xml:", folder, process.environment())


def _pytest(config: Config, selection: list[str], marks: str = _QUICK) -> Tally:
    packages.install(config, packages.PYTHON_TESTS)
    targets.build_companions(config)
    command = [str(venv.python(config)), "-m", "pytest", "-ra", "-m", marks, *selection]
    return _run_junit("pytest", command, "--junitxml=", config.checkout, venv.environment(config))


def _slow(config: Config, selection: list[str]) -> Tally:
    packages.install(config, [*packages.FUZZ, *packages.FRESH_ROOTS, "kmod", "lz4", "zstd"])
    packages.install(config, packages.SERVERS)
    return _pytest(config, selection, marks="slow and not soak")


def _guests(config: Config, selection: list[str], marks: str) -> Tally:
    packages.install(config, _GUEST_TOOLS)
    return _pytest(config, selection, marks)


def _hosts(config: Config, selection: list[str]) -> Tally:
    packages.install(config, ["buildah", "fonts-dejavu-core"])
    targets.build_archive(config, architecture.host())
    return _guests(config, selection, "hosts")


def _arm64(config: Config, selection: list[str]) -> Tally:
    packages.install(config, ["qemu-system-arm"])
    targets.build_archive(config, architecture.AARCH64)
    return _guests(config, selection, "arm64")


def _cycles(config: Config, selection: list[str]) -> Tally:
    targets.build_variant(config, "fastdebug")
    return jtreg.run(config, selection or ["test/hotspot/jtreg/crac/CyclesTest.java"], "fastdebug")


def _run_junit(
    suite: str, command: list[str], report_option: str, cwd: Path, environment: dict[str, str]
) -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        finished = subprocess.run(
            [*command, f"{report_option}{report}"],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
        )
        return tally.from_junit(report).checked(suite, finished.returncode)


_SUITES: dict[str, Callable[[Config, list[str]], Tally]] = {
    "jtreg": jtreg.run,
    "gtest": _gtest,
    "python": _pytest,
    "cycles": _cycles,
    "slow": _slow,
    "soak": lambda config, selection: _pytest(config, selection, marks="soak"),
    "hosts": _hosts,
    "arm64": _arm64,
    "containers": lambda config, selection: _guests(config, selection, "containers"),
    "upstream": regression.run,
}
NAMES = list(_SUITES)
DEFAULT = ["jtreg", "gtest", "python"]


def run(config: Config, names: list[str], selection: list[str]) -> bool:
    """Runs all the named suites, even after a failure, and tells whether they passed."""
    results: dict[str, Tally] = {}
    try:
        targets.build_jdk(config)
    except BuildError as error:
        say(f"error: {error}")
        results["build"] = Tally(failed=1)
    else:
        for name in names:
            say(f"\n== {name}")
            try:
                results[name] = _SUITES[name](config, selection)
            except (BuildError, OSError) as error:
                say(f"error: {error}")
                results[name] = Tally(failed=1)
    if os.environ.get("CI"):
        allowed = config.checkout / "test/allowed-skips.txt"
        results = {name: result.allowing_only(allowed) for name, result in results.items()}
    total = sum(results.values(), Tally())
    print()
    for name, result in results.items():
        print(f"{name:<11}{'FAILED' if result.failed else 'ok':<7}({result})")
    print(total, flush=True)
    files.write(config.build / "test-summary.txt", f"{total}\n".encode())
    return not total.failed
