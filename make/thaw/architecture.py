# SPDX-License-Identifier: GPL-2.0-only
"""The CPUs that the JDK is built for, and what each ecosystem calls them."""

import platform
from dataclasses import dataclass

from thaw.report import BuildError


@dataclass(frozen=True)
class Architecture:
    name: str
    """As uname has it."""
    debian: str
    conda: str
    loader: str

    @property
    def triple(self) -> str:
        return f"{self.name}-linux-gnu"


X86_64 = Architecture("x86_64", "amd64", "linux-64", "ld-linux-x86-64.so.2")
AARCH64 = Architecture("aarch64", "arm64", "linux-aarch64", "ld-linux-aarch64.so.1")
BY_TRIPLE = {each.triple: each for each in (X86_64, AARCH64)}


def named(name: str) -> Architecture:
    if found := BY_TRIPLE.get(f"{name}-linux-gnu"):
        return found
    raise BuildError(f"Thaw JDK has no port to {name}. It has {' and '.join(BY_TRIPLE)}.")


def host() -> Architecture:
    return named(platform.machine())
