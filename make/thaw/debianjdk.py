# SPDX-License-Identifier: GPL-2.0-only
"""Makes Debian 13's JDK run from the work directory, on a system whose C library is older."""

import os
from pathlib import Path

from thaw import architecture, debian, files, packages, process
from thaw.config import Config
from thaw.report import say

_PACKAGES = ("openjdk-25-jdk-headless", "openjdk-25-jre-headless", "libc6")
_HOME = f"usr/lib/jvm/java-25-openjdk-{architecture.host().debian}"
_LIBC = f"usr/lib/{architecture.host().triple}"


def home(config: Config) -> Path:
    return _root(config) / _HOME


def _root(config: Config) -> Path:
    return config.work / "boot-jdk"


def install(config: Config) -> None:
    """Unpacks the JDK and its C library. The folder gets its name only when it is complete."""
    packages.install(config, packages.DEBIAN_JDK)
    root = _root(config)
    partial = root.with_suffix(".new")
    files.remove_tree(partial)
    with debian.binary_packages(config, _PACKAGES) as archives:
        say(f"Unpacking a boot JDK into {root}")
        for archive in archives:
            process.output(["dpkg-deb", "--extract", archive, partial])
    _keep_links_inside(partial)
    for program in [*(partial / _HOME).glob("bin/*"), partial / _HOME / "lib/jspawnhelper"]:
        _use_libc(program, root / _LIBC)
    files.remove_tree(root)
    partial.rename(root)


def _keep_links_inside(root: Path) -> None:
    """The JDK's settings are links into /etc. What the packages lack, cacerts, is the system's."""
    for path in [root / name for name in files.walk(root)]:
        if path.is_symlink() and path.readlink().is_absolute():
            inside = root / path.readlink().relative_to("/")
            if os.path.lexists(inside):
                files.link(path, Path(os.path.relpath(inside, path.parent)))


def _use_libc(program: Path, libc: Path) -> None:
    # Unlike a RUNPATH, a program's RPATH also serves the libraries that it loads. Unlike
    # LD_LIBRARY_PATH, it does not reach the system's programs that the JVM starts.
    process.output(["patchelf", "--set-interpreter", libc / architecture.host().loader, program])
    rpath = f"$ORIGIN:$ORIGIN/../lib:{libc}"
    process.output(["patchelf", "--force-rpath", "--set-rpath", rpath, program])
