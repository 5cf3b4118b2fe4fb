# SPDX-License-Identifier: GPL-2.0-only
"""Runs git apply, diff and diff3 on contents. None stands for a file that does not exist."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from thaw import files, process
from thaw.report import BuildError

_NO_FILE = "/dev/null"
_FAILED = re.compile(r"patch failed: (.*):(\d+)")
_FUZZY = re.compile(r"^Checking patch (.*)\.\.\.$|^Context reduced .* at (\d+)$", re.MULTILINE)


def apply(
    patch: bytes, read: Callable[[str], bytes | None], fuzz: Callable[[str], None] | None = None
) -> dict[str, bytes | None]:
    """Returns what becomes of each file that the patch touches. A hunk may have moved.

    With `fuzz`, one line of context on each side is enough. It is told of each such hunk.
    """
    with tempfile.TemporaryDirectory() as folder:
        rows = _git_apply(folder, patch, "--numstat", "-z").split("\0")[:-1]
        names = [row.split("\t", 2)[2] for row in rows]
        for name in names:
            if ".." in Path(name).parts or os.path.isabs(name):
                raise BuildError(f"{name} is outside the tree")
            if (content := read(name)) is not None:
                files.write(Path(folder, name), content)
        report = _git_apply(folder, patch, "--verbose", *(["-C1"] if fuzz else []))
        for checked, line in _FUZZY.findall(report):
            name = checked or name
            if fuzz and line:
                fuzz(f"the hunk at line {line} of {name}")
        return {name: files.read(Path(folder, name)) for name in names}


def _git_apply(folder: str, patch: bytes, *options: str) -> str:
    """Neither a repository above the folder nor the user's settings have a say."""
    isolation = {"GIT_DIR": _NO_FILE, "GIT_CONFIG_GLOBAL": _NO_FILE, "GIT_CONFIG_NOSYSTEM": "1"}
    result = subprocess.run(
        ["git", "apply", "--whitespace=nowarn", *options],
        input=patch,
        cwd=folder,
        env=process.bare_environment(LC_ALL="C", **isolation),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    report = os.fsdecode(result.stdout)
    if failed := result.returncode and _FAILED.search(report):
        raise BuildError(f"the hunk for line {failed[2]} of {failed[1]} does not match")
    if result.returncode:
        raise BuildError(report.splitlines()[-1].removeprefix("error: "))
    return report


def render(name: str, old: bytes | None, new: bytes | None) -> bytes:
    if old == new:
        return b""
    if (old or b"") == (new or b"") or b"\0" in (old or b"") + (new or b""):
        raise BuildError(f"{name} is empty or binary, which a patch cannot express.")
    labels = [_NO_FILE if old is None else f"a/{name}", _NO_FILE if new is None else f"b/{name}"]
    return _compare(["diff", "-U3", "--show-c-function"], labels, [old, new]).stdout


def merge(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> tuple[bytes, bool]:
    """Returns both sides' changes to `base`, with any conflicts marked, and whether it is clean."""
    result = _compare(["diff3", "-m", "-E"], ["tree", "base", "checkout"], [ours, base, theirs])
    return result.stdout, result.returncode == 0


def has_conflict_marks(content: bytes) -> bool:
    return re.search(rb"^(<{7} tree|>{7} checkout)$", content, re.MULTILINE) is not None


def _compare(
    command: list[str], labels: list[str], contents: list[bytes | None]
) -> subprocess.CompletedProcess[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(index)) for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content or b"")
        result = subprocess.run(
            [*command, *(f"--label={label}" for label in labels), *paths],
            env=process.bare_environment(LC_ALL="C"),
            capture_output=True,
        )
    if result.returncode not in (0, 1):
        raise BuildError(f"{command[0]} failed: {result.stderr.decode(errors='replace').strip()}")
    return result
