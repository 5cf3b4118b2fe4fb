# SPDX-License-Identifier: GPL-2.0-only
"""Packages from conda-forge, through micromamba."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thaw import files, process, workdir
from thaw.config import Config
from thaw.report import BuildError


def is_available() -> bool:
    return bool(shutil.which("micromamba"))


@contextmanager
def package(config: Config, name: str, version: str) -> Iterator[Path]:
    """Yields a prefix with the package but not its dependencies, and removes it afterwards."""
    with tempfile.TemporaryDirectory(dir=config.work) as scratch:
        _create(config, name, version, Path(scratch, "prefix"), "--no-deps")
        yield Path(scratch, "prefix")


def program(config: Config, name: str, version: str) -> Path:
    """Returns a prefix in the work directory with the package and its dependencies."""
    prefix = config.work / f"{name}-{version}"
    stamp = prefix / ".complete"
    with workdir.lock(config, name):
        if not stamp.exists():
            files.remove_tree(prefix)
            _create(config, name, version, prefix)
            stamp.touch()
    return prefix


def _create(config: Config, name: str, version: str, prefix: Path, *options: str) -> None:
    if not is_available():
        raise BuildError(f"{name} {version} comes from conda-forge. Put micromamba on PATH.")
    with tempfile.TemporaryDirectory(dir=config.work) as cache:
        command = ["micromamba", "create", "--yes", "--no-rc", *options, "--override-channels"]
        command += ["--channel=conda-forge", f"--root-prefix={cache}"]
        command += [f"--prefix={prefix}", f"{name}={version}"]
        process.step(f"Fetching {name} {version}", command, config.log(name))
