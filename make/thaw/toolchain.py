# SPDX-License-Identifier: GPL-2.0-only
"""The compilers of a portable build: Debian's, made to see nothing but the sysroot."""

import re
import subprocess
from pathlib import Path

from thaw import files, process
from thaw.architecture import Architecture
from thaw.config import Config

# Options that only one step may see: OpenJDK has gcc precompile a header of C++, without linking.
# The libraries of X11 and ALSA only stand in for the host's, and need a newer glibc.
_SPECS = """\
*cc1plus:
+ {cxx}

*link:
+ --allow-shlib-undefined
"""
# Debian's C++ headers count on three functions of glibc 2.30.
_CXX_CONFIGURATION = """\
#include_next <bits/c++config.h>
#undef _GLIBCXX_USE_PTHREAD_COND_CLOCKWAIT
#undef _GLIBCXX_USE_PTHREAD_MUTEX_CLOCKLOCK
#undef _GLIBCXX_USE_PTHREAD_RWLOCK_CLOCKLOCK
"""


def sysroot(config: Config) -> Path:
    return config.work / "sysroot"


def tool(config: Config, name: str) -> str:
    """Returns the command for gcc, g++ or one of binutils."""
    if not config.portable:
        return name
    if name in ("gcc", "g++"):
        return str(sysroot(config) / "compilers" / name)
    return f"{config.portable.triple}-{name}"


def write_compilers(root: Path, target: Architecture) -> None:
    """--sysroot alone is not enough: Debian's gcc looks beside itself first."""
    own = process.output([f"{target.triple}-gcc", "-print-file-name=include"]).strip()
    specs = root / "compilers/specs"
    overrides = root / "compilers/include"
    files.write(overrides / "bits/c++config.h", _CXX_CONFIGURATION.encode())
    cxx = " ".join(f"-isystem {folder}" for folder in (overrides, *_cxx_headers(target)))
    files.write(specs, _SPECS.format(cxx=cxx).encode())
    for name in ("gcc", "g++"):
        command = [f"{target.triple}-{name}", f"--sysroot={root}", "-nostdinc", f"-specs={specs}"]
        command += [f"-idirafter{own}", f"-idirafter{root}/usr/include"]
        command.append(f"-B{root}/usr/lib64")
        # After the caller's folders: CRIU's libnet has the name of one of the JDK's libraries.
        last = process.show([f"-L{root}/usr/lib64"])
        script = f'#!/bin/sh\nexec {process.show(command)} "$@" {last}\n'
        files.write(root / "compilers" / name, script.encode(), executable=True)


def _cxx_headers(target: Architecture) -> list[str]:
    command = [f"{target.triple}-g++", "-E", "-v", "-xc++", "/dev/null"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return re.findall(r"^ (/\S*/c\+\+/\S*)$", report, re.MULTILINE)
