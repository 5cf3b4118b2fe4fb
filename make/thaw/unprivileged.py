# SPDX-License-Identifier: GPL-2.0-only
"""Runs a command as an ordinary user, and optionally cut off from the rest of the machine."""

import os
import subprocess
from pathlib import Path
from typing import Any

from thaw import process
from thaw.report import BuildError

_NOBODY = 65534
_NAMESPACES = "--net --pid --mount --ipc --fork --kill-child --mount-proc".split()
# JVMs find each other through /tmp. The shell stays as pid 1, to reap orphans.
_SET_UP = """
    ip link set lo up
    mount --bind tmp /tmp
    "$@"
    exit
"""


def run(command: list[str], home: Path) -> int:
    """Returns the status of a command that starts in `home`, and owns it."""
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        os.chown(home, _NOBODY, _NOBODY)
        identity = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
    try:
        return _call(command, home, **identity)
    except PermissionError as error:
        raise BuildError(
            f"Tests run as an ordinary user, who cannot reach {command[0]}. Open the folders "
            "above it with `chmod o+x`, or choose another work directory."
        ) from error


def run_isolated(command: list[str], home: Path) -> int:
    """The same, with only loopback, only its own processes, and `home`/tmp as its /tmp."""
    if home.is_relative_to("/tmp"):
        raise BuildError(
            f"These tests get a /tmp of their own, which would hide {home}. "
            "Choose another work directory with ./configure --with-work-dir=DIR."
        )
    (home / "tmp").mkdir()
    (home / "tmp").chmod(0o1777)
    if os.geteuid() == 0:
        os.chown(home, _NOBODY, _NOBODY)
        enter = ["unshare", *_NAMESPACES]
        drop = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
    else:
        enter = ["unshare", "--map-root-user", *_NAMESPACES]
        drop = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    try:
        process.output([*enter, *drop, "true"])
    except BuildError as error:
        raise BuildError(
            f"These tests run only in namespaces of their own, and {error}\n"
            "Run them as root, or where ordinary users may create user namespaces."
        ) from error
    return _call([*enter, "sh", "-ec", _SET_UP, "sh", *drop, *command], home)


def _call(command: list[str], home: Path, **identity: Any) -> int:
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"}
    return subprocess.run(
        command, cwd=home, env=environment, stdin=subprocess.DEVNULL, **identity
    ).returncode
