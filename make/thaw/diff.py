# SPDX-License-Identifier: GPL-2.0-only
"""Writes, reads, applies and merges unified diffs. None stands for a file that does not exist."""

import io
import itertools
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from thaw import process
from thaw.report import BuildError

_NO_FILE = "/dev/null"
_HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")


@dataclass(frozen=True)
class Hunk:
    start: int
    """The index of the first old line."""
    old: list[bytes]
    new: list[bytes]
    leading: int = 0
    """The number of context lines before the first change."""
    trailing: int = 0


@dataclass(frozen=True)
class FileDiff:
    name: str
    creates: bool
    deletes: bool
    hunks: list[Hunk]


def _split(content: bytes) -> list[bytes]:
    # bytes.splitlines would also split at a lone carriage return, which diff does not.
    return io.BytesIO(content).readlines()


def parse(text: bytes) -> list[FileDiff]:
    """Reads a -p1 diff. Lines between files, such as git's headers, are skipped."""
    lines = _split(text)
    diffs: list[FileDiff] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        if line.startswith(b"--- ") and b"".join(lines[at + 1 : at + 2]).startswith(b"+++ "):
            old, new = _file_name(line), _file_name(lines[at + 1])
            diffs.append(FileDiff(new or old, creates=not old, deletes=not new, hunks=[]))
            at += 2
        elif diffs and (header := _HUNK_HEADER.match(line)):
            hunk, at = _parse_hunk(header, lines, at + 1)
            diffs[-1].hunks.append(hunk)
        elif line[:1] in b"+- " and line != b"-- \n":
            raise BuildError(f"the line {_quote(line)} is in no hunk; a hunk's counts are wrong")
        else:
            at += 1
    return diffs


def _quote(line: bytes) -> str:
    return repr(line.decode(errors="replace").rstrip("\n"))


def _file_name(line: bytes) -> str:
    label = line[4:].rstrip(b"\n").split(b"\t")[0].decode()
    if label == _NO_FILE:
        return ""
    name = label.partition("/")[2]
    if not name or name.startswith("/") or ".." in PurePosixPath(name).parts:
        raise BuildError(f"{label} is not of the form a/PATH or b/PATH, inside the tree")
    return name


def _parse_hunk(header: re.Match[bytes], lines: list[bytes], at: int) -> tuple[Hunk, int]:
    start, old_count, new_count = map(int, header.groups(b"1"))
    hunk = Hunk(start - 1 if old_count else start, [], [])
    sides = {b" ": [hunk.old, hunk.new], b"-": [hunk.old], b"+": [hunk.new]}
    marks = b""
    while (len(hunk.old), len(hunk.new)) != (old_count, new_count):
        line = lines[at] if at < len(lines) else b""
        if line == b"\n":  # Editors strip the space from an empty context line.
            line = b" \n"
        if line[:1] not in sides:
            raise BuildError(f"the hunk {_quote(header[0])} does not have the lines that it counts")
        at += 1
        if at < len(lines) and lines[at].startswith(b"\\"):
            line = line.removesuffix(b"\n")
            at += 1
        for side in sides[line[:1]]:
            side.append(line[1:])
        marks += line[:1]
    leading, trailing = (len(marks) - len(rest) for rest in (marks.lstrip(), marks.rstrip()))
    return replace(hunk, leading=leading, trailing=trailing), at


def apply(
    diff: FileDiff, content: bytes | None, on_fuzz: Callable[[str], None] | None = None
) -> bytes | None:
    """Applies the diff. A hunk may have moved, but all its context must match.

    With `on_fuzz`, the outer context may differ if one place fits better than any other. It is
    told of each such hunk.
    """
    if diff.creates != (content is None):
        raise BuildError(f"{diff.name} {'exists already' if diff.creates else 'does not exist'}")
    lines = _split(content or b"")
    result: list[bytes] = []
    done = shift = 0
    for whole in diff.hunks:
        label = f"the hunk for line {whole.start + 1} of {diff.name}"
        if places := _places(whole, lines, done):
            _, place = min((abs(at - whole.start - shift), at) for at in places)
            hunk = whole
        elif on_fuzz and (fits := _best_partial_fits(whole, lines, done)):
            if len(fits) > 1:
                raise BuildError(f"{label} matches only in part, and in {len(fits)} places")
            place, hunk = fits[0]
            on_fuzz(label)
        else:
            raise BuildError(f"{label} does not match")
        result += lines[done:place] + hunk.new
        done, shift = place + len(hunk.old), place - hunk.start
    result += lines[done:]
    return None if diff.deletes and not result else b"".join(result)


def _places(hunk: Hunk, lines: list[bytes], first: int) -> list[int]:
    size = len(hunk.old)
    return [
        at
        for at in range(first, len(lines) - size + 1)
        if (not size or lines[at] == hunk.old[0]) and lines[at : at + size] == hunk.old
    ]


def _best_partial_fits(hunk: Hunk, lines: list[bytes], first: int) -> list[tuple[int, Hunk]]:
    """Returns the places that keep most of the context, which includes the change's neighbours."""
    cuts = itertools.product(range(hunk.leading or 1), range(hunk.trailing or 1))
    for _, equal_cuts in itertools.groupby(sorted(cuts, key=sum), key=sum):
        parts = (_cut(hunk, head, tail) for head, tail in equal_cuts)
        if fits := [(at, part) for part in parts for at in _places(part, lines, first)]:
            return fits
    return []


def _cut(hunk: Hunk, head: int, tail: int) -> Hunk:
    old, new = (side[head : len(side) - tail] for side in (hunk.old, hunk.new))
    return Hunk(hunk.start + head, old, new, hunk.leading - head, hunk.trailing - tail)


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
