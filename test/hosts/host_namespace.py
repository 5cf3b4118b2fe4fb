# SPDX-License-Identifier: GPL-2.0-only
"""A site on this machine's own kernel: a mount namespace that nothing else sees."""

import subprocess

import pytest

from thawlab.lab import is_root
from thawvm import system


def _can_mount_overlays():
    probe = ["unshare", "--mount", "mount", "-t", "overlay", "-o", "lowerdir=/usr/bin:/usr/lib"]
    return subprocess.run([*probe, "overlay", "/tmp"], capture_output=True).returncode == 0


needs_mounts = pytest.mark.skipif(
    not (is_root() and _can_mount_overlays()), reason="needs root, and the right to mount overlays"
)


class Namespace:
    def __init__(self, lab, classes):
        if any(path.is_relative_to("/tmp") for path in (lab.folder, lab.jdk)):
            pytest.skip("the namespace has its own /tmp, which would hide the JDK or $TMPDIR")
        self._lab = lab
        self.jdk, self.classes, self.folder = lab.jdk, classes, lab.new_folder("site")
        hold = ["unshare", "--mount", "--propagation=private", "sh", "-c", "echo READY; sleep 1d"]
        holder = lab.start(hold, privileged=True)
        holder.wait_for_output("READY")
        self._enter = ["nsenter", "--mount", f"--target={holder.pid}"]
        self.empty_tmp()

    def run(self, script):
        user = self._lab.folder.stat().st_uid
        drop = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        return self.run_as_root(*drop, "sh", "-c", f"cd {self.folder} || exit; {script}")

    def run_as_root(self, *command):
        return self._lab.run([*self._enter, *command], privileged=True).strip()

    def mount(self, kind, options, target):
        self.run_as_root("mount", "-t", kind, "-o", options, kind, target)

    def empty_tmp(self):
        self.run_as_root("mount", "--bind", self.run(f"mktemp -d -p {self.folder}"), "/tmp")


class Chroot:
    """A site in a tree that has a shell."""

    jdk, classes, folder = "/opt/jdk", "/app", "/home"

    def __init__(self, lab, root):
        self._outside, self._root = Namespace(lab, None), root
        self._user = lab.folder.stat().st_uid
        for name in ("dev", "proc", "sys", "tmp", "home"):
            (root / name).mkdir(exist_ok=True)
        for name in ("dev", "proc", "sys"):
            self._outside.run_as_root("mount", "--rbind", f"/{name}", root / name)
        self._outside.mount("tmpfs", "mode=1777", root / "home")
        self.empty_tmp()

    def run(self, script):
        return self._run(script, f"--userspec={self._user}:{self._user}")

    def run_as_root(self, script):
        return self._run(script)

    def empty_tmp(self):
        self._outside.mount("tmpfs", "mode=1777", self._root / "tmp")

    def _run(self, script, *options):
        shell = ["/bin/sh", "-c", f"cd {self.folder} || exit; {script}"]
        return self._outside.run_as_root(system.tool("chroot"), *options, self._root, *shell)
