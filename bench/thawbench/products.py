# SPDX-License-Identifier: GPL-2.0-only
"""Where the things that `make` builds are."""

import os
import subprocess
import sys
from pathlib import Path

from thawbench.errors import BenchError

CHECKOUT = Path(__file__).resolve().parents[2]


def jdk() -> Path:
    """Returns build/jdk, or the JDK that $THAW_JDK names."""
    if chosen := os.environ.get("THAW_JDK"):
        return Path(chosen).resolve()
    return _built("jdk", "make")


def stock_criu() -> Path:
    return _built("criu-stock", "make criu-stock")


def service_jar() -> Path:
    return _built("service.jar", "make examples")


def maven_target(project: str) -> Path:
    """Builds a Maven project of the checkout, and returns its `target` folder."""
    return _ask_build("maven", project)


def artifact(coordinates: str) -> Path:
    return _ask_build("artifact", coordinates)


def _built(name: str, command: str) -> Path:
    link = CHECKOUT / "build" / name
    if not link.exists():
        raise BenchError(f"{link} is missing. Run `{command}`.")
    # The link's target is readable by everyone, which the checkout need not be.
    return link.resolve()


def _ask_build(command: str, argument: str) -> Path:
    finished = subprocess.run(
        [sys.executable, "-m", "thaw", command, argument],
        cwd=CHECKOUT,
        env={**os.environ, "PYTHONPATH": str(CHECKOUT / "make")},
        stdout=subprocess.PIPE,
        text=True,
    )
    if finished.returncode != 0:
        raise BenchError(f"`python3 -m thaw {command} {argument}` failed.")
    return Path(finished.stdout.splitlines()[-1])
