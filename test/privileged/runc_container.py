# SPDX-License-Identifier: GPL-2.0-only

"""Runs a command under runc, locked down as Podman or Kubernetes would have it."""

import json
import os
from pathlib import Path

PODMAN_PROFILE = Path("/usr/share/containers/seccomp.json")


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
    """The command is PID 1, with a read-only root, no network and `image` at /image."""

    def __init__(self, lab, classes, image, uid, *command):
        self._lab = lab
        bundle = lab.new_folder("container")
        self._name = f"thaw-{os.getpid()}-{bundle.name}"
        self._runc = ["runc", "--root", lab.folder / "runc"]
        (bundle / "rootfs").mkdir()
        for link in ("bin", "lib", "lib64"):
            (bundle / "rootfs" / link).symlink_to(f"usr/{link}")
        shared = {"/usr": "/usr", "/opt/jdk": lab.jdk.resolve(), "/app": classes, "/image": image}
        mounts = [
            {"destination": "/proc", "type": "proc", "source": "proc"},
            {"destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": ["mode=755"]},
            {"destination": "/tmp", "type": "tmpfs", "source": "tmpfs", "options": ["mode=1777"]},
            *(
                {
                    "destination": inside,
                    "source": str(outside),
                    "options": ["bind", "rw" if inside == "/image" else "ro"],
                }
                for inside, outside in shared.items()
            ),
        ]
        config = {
            "ociVersion": "1.0.2",
            "root": {"path": "rootfs", "readonly": True},
            "process": {
                "args": command,
                "cwd": "/",
                "env": ["PATH=/opt/jdk/bin"],
                "user": {"uid": uid, "gid": uid},
                "capabilities": {},
                "noNewPrivileges": True,
            },
            "mounts": mounts,
            "linux": {
                "namespaces": [
                    {"type": kind} for kind in ("pid", "mount", "ipc", "uts", "network")
                ],
                "seccomp": _seccomp(),
            },
        }
        (bundle / "config.json").write_text(json.dumps(config))
        self.process = lab.start([*self._runc, "run", "-b", bundle, self._name], privileged=True)

    def execute(self, *command):
        return self._lab.start([*self._runc, "exec", self._name, *command], privileged=True)

    def close(self):
        self._lab.start([*self._runc, "delete", "--force", self._name], privileged=True).wait()
