# SPDX-License-Identifier: GPL-2.0-only
"""Single packages from conda-forge, through micromamba."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thaw import process
from thaw.config import Config
from thaw.report import BuildError


def is_available() -> bool:
    return bool(shutil.which("micromamba"))


@contextmanager
def package(config: Config, name: str, version: str) -> Iterator[Path]:
    """Yields a prefix with the package but not its dependencies, and removes it afterwards."""
    if not is_available():
        raise BuildError(f"{name} {version} comes from conda-forge. Put micromamba on PATH.")
    with tempfile.TemporaryDirectory(dir=config.work) as scratch:
        command = ["micromamba", "create", "--yes", "--no-rc", "--no-deps", "--override-channels"]
        command += ["--channel=conda-forge", f"--root-prefix={scratch}"]
        command += [f"--prefix={scratch}/prefix", f"{name}={version}"]
        process.step(f"Fetching {name} {version}", command, config.log(name))
        yield Path(scratch, "prefix")
