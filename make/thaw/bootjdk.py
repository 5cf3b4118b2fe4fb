# SPDX-License-Identifier: GPL-2.0-only
"""Finds or installs the JDK that compiles ours."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from thaw import debianjdk, files, packages, process, spec, workdir
from thaw.config import Config
from thaw.report import BuildError

_VERSIONS = (b"24", b"25")
_DEBIAN_PACKAGE = "openjdk-25-jdk-headless"


def find(config: Config) -> Path:
    if config.boot_jdk:
        if not _suits(config.boot_jdk):
            raise BuildError(
                f"--with-boot-jdk: {config.boot_jdk} is not a JDK 24 or 25. "
                "Name the folder that holds bin/javac and the file `release`."
            )
        return config.boot_jdk
    if not (home := _installed(config)):
        with workdir.lock(config, "boot-jdk"):
            if not _installed(config):
                _install(config)
        home = _installed(config)
    if not home:
        raise BuildError(
            "Building needs a JDK 24 or 25, and there is none in JAVA_HOME, PATH or /usr/lib/jvm. "
            "Unpack one, such as Eclipse Temurin 25, and run ./configure --with-boot-jdk=DIR; "
            "or put micromamba on PATH, and the build takes conda-forge's."
        )
    return home


def _installed(config: Config) -> Path | None:
    homes = (home.resolve() for home in _candidates(config))
    # Our own output is rewritten while the build runs.
    return next((h for h in homes if _suits(h) and not h.is_relative_to(config.work / "out")), None)


def _candidates(config: Config) -> Iterator[Path]:
    # The one in use comes first, so that a changed environment costs no rebuild.
    if in_use := spec.variable(config.work / "out/jdk-release", "BOOT_JDK"):
        yield Path(in_use)
    if java_home := os.environ.get("JAVA_HOME"):
        yield Path(java_home)
    if javac := shutil.which("javac"):
        yield Path(javac).resolve().parent.parent
    yield from sorted(Path("/usr/lib/jvm").glob("*"))
    yield config.work / "boot-jdk/lib/jvm"
    yield debianjdk.home(config)


def _suits(home: Path) -> bool:
    found = re.search(rb'^JAVA_VERSION="(\d+)', files.read(home / "release") or b"", re.MULTILINE)
    return bool(found and found[1] in _VERSIONS and (home / "bin/javac").exists())


def _install(config: Config) -> None:
    if packages.have_apt():
        packages.update(config)
        policy = process.output(["apt-cache", "policy", _DEBIAN_PACKAGE])
        if re.search(r"Candidate: \d", policy):
            packages.install(config, [_DEBIAN_PACKAGE])
            return
    if shutil.which("micromamba"):
        command = ["micromamba", "create", "--yes", "--prefix", str(config.work / "boot-jdk")]
        command += ["--override-channels", "--channel", "conda-forge", "openjdk=25"]
        process.step("Installing a boot JDK", command, config.log("boot-jdk"))
    elif packages.have_apt():
        try:
            debianjdk.install(config)
        except BuildError as error:
            raise BuildError(
                f"Cannot get a boot JDK from Debian: {error}\n"
                "Or unpack a JDK 24 or 25, and run ./configure --with-boot-jdk=DIR."
            ) from error
