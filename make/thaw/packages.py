# SPDX-License-Identifier: GPL-2.0-only
"""The Debian packages that each step needs, and their installation."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from thaw import process
from thaw.config import Config
from thaw.report import BuildError, say

SOURCES = ["git", "patch", "xz-utils"]
DEBIAN_KEYS = ["debian-archive-keyring"]
DEFAULT_MIRROR = ["python-apt-common", "ca-certificates"]
DEBIAN_JDK = ["patchelf", "libstdc++6", "zlib1g"]
CRIU = """
    build-essential pkg-config libprotobuf-dev libprotobuf-c-dev protobuf-c-compiler
    protobuf-compiler libnl-3-dev libnl-route-3-dev libnet1-dev libcap-dev uuid-dev
    libxxhash-dev liblz4-dev libzstd-dev
""".split()
JDK = """
    build-essential autoconf zip unzip file libasound2-dev libcups2-dev libfontconfig1-dev
    libfreetype-dev libx11-dev libxext-dev libxrender-dev libxrandr-dev libxtst-dev libxt-dev
    zlib1g-dev libgif-dev libpng-dev libjpeg-dev liblcms2-dev libharfbuzz-dev libpcsclite-dev
    libjansson-dev libsodium-dev libexpat1-dev libcurl4-openssl-dev
""".split()
PORTABLE = ["cmake"]
MAVEN = ["maven"]
VENV = ["python3-venv"]
LINT = ["shellcheck", "clang-format-14"]
RUN = ["util-linux", "procps", "curl"]
VM = ["qemu-system-x86", "busybox-static", "e2fsprogs"]
CONTAINERS = ["runc", "golang-github-containers-common", "skopeo", "fontconfig"]
PYTHON_TESTS = [*RUN, *MAVEN, *VM, *CONTAINERS, "git", "iproute2", "iptables", "postgresql"]
PYTHON_TESTS += ["strace", "libjemalloc2", "libtcmalloc-minimal4"]
# The server is in this package too, which starts no service.
SERVERS = ["redis-tools"]
BENCH = [*RUN, *MAVEN, *VENV, "wrk"]
FUZZ = ["clang", "libclang-rt-dev"]
FRESH_ROOTS = ["mmdebstrap"]
ZDTM = [*RUN, "python3-protobuf", "python3-yaml", "iproute2", "iptables"]


def have_apt() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("dpkg-query"))


def install(config: Config, names: Sequence[str]) -> None:
    """Installs those that are missing. Without apt, that is left to the user."""
    if not have_apt() or not (missing := _missing(names)):
        return
    update(config)
    _apt_get(config, "Installing packages", ["install", "-y", "--no-install-recommends", *missing])


def update(config: Config) -> None:
    try:
        _apt_get(config, "Updating apt's package lists", ["update"])
    except BuildError as error:
        # One broken third-party source fails the update, though Debian's lists are fine.
        say(f"{error}\nGoing on with the lists that apt has.")


def _missing(names: Sequence[str]) -> list[str]:
    table = process.output(["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n"])
    rows = set(table.splitlines())
    return [name for name in dict.fromkeys(names) if f"installed {name}" not in rows]


def _apt_get(config: Config, title: str, arguments: list[str]) -> None:
    command = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    command += ["-o", "DPkg::Lock::Timeout=600", *arguments]
    if os.geteuid() != 0:
        as_root = f"Run this as root, then try again:\n  {process.show(command)}"
        command.insert(0, "sudo")
        say(f"+ {process.show(command)}")
        # A password is asked for here, where no progress line overwrites the prompt.
        if not shutil.which("sudo") or subprocess.run(["sudo", "true"]).returncode != 0:
            raise BuildError(f"{title} needs root, and sudo is missing or refused. {as_root}")
    else:
        say(f"+ {process.show(command)}")
    process.step(title, command, config.log("apt"))
