# SPDX-License-Identifier: GPL-2.0-only
"""`make lint`."""

import re
import subprocess
from pathlib import Path

from thaw import files, overlay, packages, patchlint, upstream, venv, workdir
from thaw.config import Config
from thaw.report import say

_GENERATED = re.compile(r"(^|/)(target|\.\w+_cache)/")
_SHEBANG = re.compile(rb"#!.*\b(ba|da)?sh\b")


def run(config: Config) -> bool:
    """Runs every check, even after a failure, and tells whether all passed."""
    packages.install(config, packages.LINT)
    python = str(venv.python(config))
    names = [
        name
        for name in files.walk(config.checkout, skip={".git", "build"})
        if not _GENERATED.search(name) and not overlay.is_litter(name)
    ]
    sources = [name for name in names if name.endswith(".py")]
    typed = [name for name in sources if name.startswith(("make/", "bench/", "test/library/"))]
    scripts = [name for name in names if _is_shell_script(config.checkout / name)]
    checks = {
        "ruff check": [python, "-m", "ruff", "check", "--", *sources],
        "ruff format": [python, "-m", "ruff", "format", "--check", "--", *sources],
        "mypy": [python, "-m", "mypy", "--strict", "--", *typed],
        "shellcheck": ["shellcheck", "--external-sources", "--", *scripts],
    }
    failed = []
    for title, command in checks.items():
        say(f"== {title}")
        if subprocess.run(command, cwd=config.checkout).returncode != 0:
            failed.append(title)
    say("== patches")
    if not _check_patches(config):
        failed.append("patches")
    say(f"Lint failed: {', '.join(failed)}" if failed else "Lint passed")
    return not failed


def _is_shell_script(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix == ".sh" or _SHEBANG.match(file.read(80)) is not None


def _check_patches(config: Config) -> bool:
    for name in ("jdk", "criu"):
        # Only reading the pristine trees needs no wait for a running build.
        if not upstream.is_current(config, name):
            with workdir.lock(config):
                upstream.ensure(config, name)
    problems = list(patchlint.problems(config))
    for problem in problems:
        say(problem)
    return not problems
