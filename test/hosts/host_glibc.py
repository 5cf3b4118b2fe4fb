# SPDX-License-Identifier: GPL-2.0-only
"""The C libraries of Debian's releases and of Red Hat's."""

import platform
import re
from dataclasses import dataclass

import host_debian
import pytest
from host_cache import cached, settings

from thaw import files, sysroot
from thaw.architecture import AARCH64, X86_64, Architecture


@dataclass(frozen=True)
class Glibc:
    version: str
    suite: str | None
    """None for Red Hat's build, which conda-forge has."""
    architecture: Architecture = X86_64

    def __str__(self):
        return f"glibc-{self.version}"

    @property
    def folder(self):
        return f"usr/lib/{self.architecture.triple}" if self.suite else "usr/lib64"

    def bare_root(self):
        """Returns a tree with nothing but glibc, which is all that a portable JDK needs."""
        if self.suite:
            return self._unpack("glibc", ["libc6"])
        return cached(str(self), self.architecture.name, self._from_conda)

    def root(self):
        """Returns a tree with the libraries that build/jdk needs, all of them in `folder`."""
        self.require()
        return self._unpack("libraries", ["libc6", "libgcc-s1", "libstdc++6", "zlib1g"])

    def require(self):
        own = platform.libc_ver()[1]
        if _numbers(own) > _numbers(self.version):
            pytest.skip(f"a JDK that is built on glibc {own} need not load on {self.version}")

    def check(self, site):
        """Debian's testing suite moves on, so its version is only the oldest that may be found."""
        unpacked = _version((self.bare_root() / self.folder / "libc.so.6").read_text("latin-1"))
        assert _version(site.run(f"/{self.folder}/libc.so.6")) == unpacked
        assert unpacked >= _numbers(self.version)

    def _unpack(self, name, packages):
        return host_debian.unpack(
            f"{name}-{self.suite}", self.suite, packages, None, self.architecture
        )

    def _from_conda(self, tree):
        tree.mkdir()
        with sysroot.glibc(settings(), self.architecture, self.version) as whole:
            (tree / "lib64").mkdir()
            for library in (whole / "lib64").glob("*.so.*"):
                files.write(tree / "lib64" / library.name, library.read_bytes(), executable=True)
        host_debian.merge_usr(tree)


GLIBC_2_28 = Glibc("2.28", None)
GLIBC_2_31 = Glibc("2.31", "bullseye")
GLIBC_2_34 = Glibc("2.34", None)
GLIBC_2_36 = Glibc("2.36", "bookworm")
GLIBC_2_41 = Glibc("2.41", "trixie")
GLIBC_2_43 = Glibc("2.43", "forky")
# This one signs its return addresses.
GLIBC_2_41_ARM64 = Glibc("2.41", "trixie", AARCH64)


def _version(banner):
    return _numbers(re.search(r"release version (\d+\.\d+)", banner)[1])


def _numbers(version):
    return tuple(map(int, version.split(".")))
