# SPDX-License-Identifier: GPL-2.0-only
"""The parts of the version string that OpenJDK's source does not hold, but its name does."""

import re
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from thaw import process, upstream
from thaw import tree as trees
from thaw.config import Config

_NUMBERS = re.compile(r"^DEFAULT_VERSION_(?:FEATURE|INTERIM|UPDATE|PATCH|EXTRA\d)=(\d+)", re.M)


@dataclass(frozen=True)
class Build:
    """Both are empty for a source that does not say which build it is."""

    number: str = ""
    pre: str = ""


def build(config: Config) -> Build:
    numbers = (trees.jdk(config).pristine / "make/conf/version-numbers.conf").read_text()
    version = re.sub(r"(\.0)+$", "", ".".join(_NUMBERS.findall(numbers)))
    source = config.jdk_source
    return parse(version, _names(source) if source else [upstream.debian_file(config, "jdk")])


def parse(version: str, names: Iterable[str]) -> Build:
    """Reads the first name of that version: 25.0.2+10, GitHub's 25.0.2-10, Debian's 25.0.2~9ea."""
    pattern = rf"(?<![\d.]){re.escape(version)}(?:[+-]|~(?=\d+ea))([1-9]\d*)(ea)?(?![\w+]|\.\d)"
    for name in names:
        if found := re.search(pattern, name):
            return Build(found[1], found[2] or "")
    return Build()


def _names(source: Path) -> Iterator[str]:
    if (source / ".git").exists():
        # A build that changed nothing tags the same commit again.
        command = ["git", "tag", "--sort=-version:refname", "--points-at", "HEAD"]
        yield from process.output(command, cwd=source).split()
    yield source.name
    if source.is_file() and tarfile.is_tarfile(source):
        with tarfile.open(source) as archive:
            if first := archive.next():
                yield first.name
