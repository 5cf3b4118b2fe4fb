# SPDX-License-Identifier: GPL-2.0-only
"""The virtual environment with the pinned Python tools."""

import os
import sys
from pathlib import Path

from thaw import files, packages, process, workdir
from thaw.config import Config


def python(config: Config) -> Path:
    """Returns the environment's interpreter, setting it up if the pins changed."""
    folder = config.work / "venv"
    interpreter, stamp = folder / "bin/python", folder / "requirements.txt"
    requirements = config.checkout / "make/requirements.txt"
    with workdir.lock(config, "venv"):
        if not interpreter.exists() or files.read(stamp) != requirements.read_bytes():
            packages.install(config, packages.VENV)
            log = config.log("venv")
            files.remove_tree(folder)
            process.step(f"Creating {folder}", [sys.executable, "-m", "venv", folder], log)
            install = [str(interpreter), "-m", "pip", "install", "-r", str(requirements)]
            process.step("Installing pytest, ruff and mypy", install, log)
            files.write(stamp, requirements.read_bytes())
    return interpreter


def environment(config: Config) -> dict[str, str]:
    """Returns an environment in which Python finds our packages."""
    folders = (str(config.checkout / name) for name in ("make", "bench", "test/library"))
    return process.environment(PYTHONPATH=os.pathsep.join(folders))
