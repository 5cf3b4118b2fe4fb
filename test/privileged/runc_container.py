# SPDX-License-Identifier: GPL-2.0-only

"""Runs a command under runc, locked down as Podman or Kubernetes would have it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from thawlab.lab import NOBODY, is_root

PODMAN_PROFILE = Path("/usr/share/containers/seccomp.json")
_CPU_PERIOD = 100_000

needs_runc = pytest.mark.skipif(
    not (is_root() and shutil.which("runc") and PODMAN_PROFILE.exists()),
    reason="needs root, runc and Podman's seccomp profile",
)


def _seccomp():
    """The rules that the profile has for an x86-64 container without capabilities."""
    profile = json.loads(PODMAN_PROFILE.read_text())

    def applies(rule):
        needs, unless = rule.get("includes") or {}, rule.get("excludes") or {}
        arches = needs.get("arches", ["amd64"])
        return (
            not needs.get("caps") and "amd64" in arches and "amd64" not in unless.get("arches", [])
        )

    keys = ("names", "action", "errnoRet", "args")
    return {
        "defaultAction": profile["defaultAction"],
        "defaultErrnoRet": profile["defaultErrnoRet"],
        "syscalls": [
            {key: rule[key] for key in keys if rule.get(key)}
            for rule in profile["syscalls"]
            if applies(rule)
        ],
    }


class Container:
    """The command is PID 1, with no network. Only /tmp and `volumes` can be written to.

    `volumes` and `shared` map paths in the container to those outside; `shared` are read-only.
    """

    def __init__(
        self,
        lab,
        root,
        command,
        *,
        uid=NOBODY,
        gid=None,
        cwd="/",
        volumes=None,
        shared=None,
        cpus=None,
        memory=None,
    ):
        self._lab = lab
        bundle = lab.new_folder("container")
        self._name = f"thaw-{os.getpid()}-{bundle.name}"
        self._runc = ["runc", "--root", lab.folder / "runc"]
        # runc gives a tmpfs the mode of its mount point.
        (root / "tmp").mkdir(exist_ok=True)
        (root / "tmp").chmod(0o1777)
        mounts = [
            _mount("/proc", "proc"),
            _mount("/dev", "tmpfs", "mode=755"),
            _mount("/sys", "sysfs", "ro"),
            _mount("/sys/fs/cgroup", "cgroup", "ro"),
            _mount("/tmp", "tmpfs", "noexec"),
            *_binds(volumes, "rw"),
            *_binds(shared, "ro"),
        ]
        resources = {}
        if cpus:
            resources["cpu"] = {"quota": cpus * _CPU_PERIOD, "period": _CPU_PERIOD}
        if memory:
            resources["memory"] = {"limit": memory}
        config = {
            "ociVersion": "1.0.2",
            "root": {"path": str(root), "readonly": True},
            "process": {
                "args": command,
                "cwd": cwd,
                "env": ["PATH=/opt/jdk/bin:/usr/bin"],
                "user": {"uid": uid, "gid": uid if gid is None else gid},
                "capabilities": {},
                "noNewPrivileges": True,
            },
            "mounts": mounts,
            "linux": {
                "namespaces": [
                    {"type": kind} for kind in ("pid", "mount", "ipc", "uts", "network")
                ],
                "resources": resources,
                "seccomp": _seccomp(),
            },
        }
        (bundle / "config.json").write_text(json.dumps(config))
        self.process = lab.start([*self._runc, "run", "-b", bundle, self._name], privileged=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._ask_runc("delete", "--force", self._name).wait()

    def execute(self, *command):
        return self._ask_runc("exec", self._name, *command)

    def stop(self):
        self._ask_runc("kill", self._name, "TERM").expect_exit()

    def _ask_runc(self, *words):
        return self._lab.start([*self._runc, *words], privileged=True)


def _mount(destination, kind, *options):
    return {"destination": destination, "type": kind, "source": kind, "options": options}


def _binds(paths, access):
    return [
        {"destination": inside, "source": str(outside), "options": ["bind", access]}
        for inside, outside in (paths or {}).items()
    ]
