# SPDX-License-Identifier: GPL-2.0-only
"""The C library of each of Debian's releases."""

import platform
import re
from dataclasses import dataclass

import host_debian
import pytest

LIBRARY_FOLDER = "usr/lib/x86_64-linux-gnu"
_PACKAGES = ["libc6", "libgcc-s1", "libstdc++6", "zlib1g"]


@dataclass(frozen=True)
class Glibc:
    version: str
    suite: str

    def __str__(self):
        return f"glibc-{self.version}"

    def root(self):
        """Returns a tree with the libraries that a JVM needs, all of them in LIBRARY_FOLDER."""
        self.require()
        return host_debian.unpack(f"libraries-{self.suite}", self.suite, _PACKAGES)

    def require(self):
        own = platform.libc_ver()[1]
        if _numbers(own) > _numbers(self.version):
            pytest.skip(f"a JDK that is built on glibc {own} need not load on {self.version}")

    def check(self, site):
        """Debian's testing suite moves on, so its version is only the oldest that may be found."""
        unpacked = _version((self.root() / LIBRARY_FOLDER / "libc.so.6").read_text("latin-1"))
        assert _version(site.run(f"/{LIBRARY_FOLDER}/libc.so.6")) == unpacked
        assert unpacked >= _numbers(self.version)


GLIBC_2_36 = Glibc("2.36", "bookworm")
GLIBC_2_41 = Glibc("2.41", "trixie")
GLIBC_2_43 = Glibc("2.43", "forky")


def _version(banner):
    return _numbers(re.search(r"release version (\d+\.\d+)", banner)[1])


def _numbers(version):
    return tuple(map(int, version.split(".")))
