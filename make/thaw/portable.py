# SPDX-License-Identifier: GPL-2.0-only
"""Builds against a sysroot, so that the JDK that is tested is the one that is shipped."""

import platform
import re
from dataclasses import replace
from pathlib import Path

from thaw import architecture, bootjdk, conda, files, jdk, packages, process, sysroot, toolchain
from thaw.architecture import Architecture
from thaw.config import Config
from thaw.report import BuildError, listing


def where_possible(config: Config) -> Config:
    """Returns the configuration with this machine's sysroot, if it has one or can make one."""
    is_debian_12 = platform.freedesktop_os_release().get("VERSION_CODENAME") == sysroot.SUITE
    can_be_had = is_debian_12 and (conda.is_available() or toolchain.sysroot(config).exists())
    if can_be_had and not config.without_sysroot:
        return replace(config, portable=architecture.host())
    return config


def require(config: Config) -> None:
    if not config.portable:
        raise BuildError(
            f"This build runs only with this system's glibc. One for glibc {sysroot.GLIBC} needs "
            "Debian 12, micromamba on PATH, and a configuration without --without-sysroot."
        )


def for_target(config: Config, target: Architecture) -> Config:
    """Returns the configuration of a cross build, whose work directory is in the ordinary one."""
    packages.install(config, [f"crossbuild-essential-{target.debian}"])
    work = config.work / f"portable-{target.name}"
    (work / "locks").mkdir(parents=True, exist_ok=True)
    (config.work / "downloads").mkdir(exist_ok=True)
    files.link(work / "downloads", config.work / "downloads")
    return replace(
        config,
        work_dir=work,
        boot_jdk=bootjdk.find(config),
        portable=target,
        build_jdk=jdk.image(config),
    )


def binaries(home: Path) -> list[Path]:
    paths = (home / name for top in ("bin", "lib") for name in _below(home, top))
    return [path for path in paths if _is_elf(path)]


def _below(home: Path, top: str) -> list[str]:
    return [f"{top}/{name}" for name in files.walk(home / top)]


def _is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def check(home: Path) -> None:
    """The linker falls back on the system's libraries for any that the sysroot lacks."""
    floor = int(sysroot.GLIBC.partition(".")[2])
    newer = []
    for path in binaries(home):
        versions = re.findall(r"Name: GLIBC_2\.(\d+)", process.output(["readelf", "-V", path]))
        if any(int(version) > floor for version in versions):
            newer.append(path)
    if newer:
        raise BuildError(f"These need a later glibc than {sysroot.GLIBC}:{listing(newer)}")
