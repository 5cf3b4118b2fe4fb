# SPDX-License-Identifier: GPL-2.0-only
"""Builds of earlier releases, whose images today's JDK must restore."""

from pathlib import Path

from thaw import files, process, workdir
from thaw.config import Config

COMMITS = ["529154d", "e2e1c42"]


def jdk(config: Config, commit: str) -> Path:
    """Returns that commit's JDK. The first time, it is built in a work directory of its own."""
    folder = config.work / "releases"
    result, checkout, work = folder / commit, folder / "checkout", folder / "work"
    with workdir.lock(config, "releases"):
        if not result.exists():
            files.remove_tree(checkout)
            checkout.mkdir(parents=True)
            archive, log = checkout / "source.tar", config.log("releases")
            process.output(["git", "archive", "--output", archive, commit], cwd=config.checkout)
            process.output(["tar", "-xf", archive], cwd=checkout)
            process.output(["./configure", f"--with-work-dir={work.resolve()}"], cwd=checkout)
            process.step(f"Building the release {commit}", ["make"], log, checkout)
            process.output(["cp", "-a", "build/jdk/.", "jdk"], cwd=checkout)
            (checkout / "jdk").rename(result)
    return result
