# SPDX-License-Identifier: GPL-2.0-only
"""Builds against a sysroot: the JDK that is shipped, and any for another architecture."""

import re
from dataclasses import replace
from pathlib import Path

from thaw import architecture, bootjdk, files, jdk, packages, process, sysroot
from thaw.architecture import Architecture
from thaw.config import Config
from thaw.report import BuildError, listing


def work_dir(config: Config, target: Architecture) -> Path:
    return config.work / f"portable-{target.name}"


def configuration(config: Config, target: Architecture) -> Config:
    """Returns that of the build, whose work directory is inside the ordinary one."""
    is_cross = target != architecture.host()
    packages.install(
        config, [*packages.PORTABLE, *[f"crossbuild-essential-{target.debian}"] * is_cross]
    )
    work = work_dir(config, target)
    (work / "locks").mkdir(parents=True, exist_ok=True)
    (config.work / "downloads").mkdir(exist_ok=True)
    files.link(work / "downloads", config.work / "downloads")
    return replace(
        config,
        work_dir=work,
        boot_jdk=bootjdk.find(config),
        portable=target,
        build_jdk=jdk.image(config) if is_cross else None,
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
