# SPDX-License-Identifier: GPL-2.0-only
"""`make lint` and `make format`."""

import re
import subprocess
from pathlib import Path

from thaw import cformat, files, overlay, packages, patchlint, process, upstream, venv, workdir
from thaw.config import Config
from thaw.report import say

_GENERATED = re.compile(r"(^|/)(target|\.\w+_cache)/")
_SHEBANG = re.compile(rb"#!.*\b(ba|da)?sh\b")


def run(config: Config) -> bool:
    """Runs every check, even after a failure, and tells whether all passed."""
    python, names = _prepare(config)
    sources = [name for name in names if name.endswith(".py")]
    typed = [name for name in sources if name.startswith(("make/", "bench/", "test/library/"))]
    scripts = [name for name in names if _is_shell_script(config.checkout / name)]
    checks: dict[str, list[str | Path]] = {
        "ruff check": [python, "-m", "ruff", "check", "--", *sources],
        "ruff format": [python, "-m", "ruff", "format", "--check", "--", *sources],
        "mypy": [python, "-m", "mypy", "--strict", "--", *typed],
        "shellcheck": ["shellcheck", "--external-sources", "--", *scripts],
        **cformat.commands(config, names, "--dry-run", "--Werror"),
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


def reformat(config: Config) -> None:
    python, names = _prepare(config)
    sources = [name for name in names if name.endswith(".py")]
    process.output([python, "-m", "ruff", "format", "--", *sources], cwd=config.checkout)
    for command in cformat.commands(config, names, "-i").values():
        process.output(command, cwd=config.checkout)


def _prepare(config: Config) -> tuple[str, list[str]]:
    """Returns the Python that has the tools, and the names of our files."""
    packages.install(config, packages.LINT)
    for name in ("jdk", "criu"):
        # Only reading the pristine trees needs no wait for a running build.
        if not upstream.is_current(config, name):
            with workdir.lock(config):
                upstream.ensure(config, name)
    names = files.walk(config.checkout, skip={".git", "build"})
    ours = [name for name in names if not _GENERATED.search(name) and not overlay.is_litter(name)]
    return str(venv.python(config)), ours


def _is_shell_script(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix == ".sh" or _SHEBANG.match(file.read(80)) is not None


def _check_patches(config: Config) -> bool:
    problems = list(patchlint.problems(config))
    for problem in problems:
        say(problem)
    return not problems
