# SPDX-License-Identifier: GPL-2.0-only
"""Sites in a guest: roots on one file system each, with the JDK, glibc, /tmp and images."""

import shlex
from contextlib import contextmanager
from pathlib import Path

import host_debian
from host_runtime import gather, make_disk

# Each mounts its disk, and leaves the root at $root. The overlay is laid out as Docker's are.
_MOUNTS = {
    "ext4": "mount -t ext4 $disk $work && mount --bind $work/root $root",
    "btrfs": "mount -t btrfs $disk $work && mount --bind $work/root $root",
    "overlay": "mount -t ext4 $disk $work && mkdir $work/upper $work/work && mount -t overlay"
    " -o lowerdir=$work/root,upperdir=$work/upper,workdir=$work/work overlay $root",
}
FILE_SYSTEMS = list(_MOUNTS)
SHARED = "/shared"


class Root:
    jdk, classes, folder = "/opt/jdk", "/app", "/home"

    def __init__(self, guest, file_system, disk):
        self._guest, self._path = guest, f"/roots/{file_system}"
        guest.run(f"disk={disk} work=/disks/{file_system} root={self._path}; mkdir -p $work $root")
        guest.run(_MOUNTS[file_system])
        guest.run("mkdir -p $root/etc $root/home $root/tmp && cp /etc/passwd /etc/group $root/etc")
        guest.run("chown app $root/home && chmod 1777 $root/tmp")
        guest.run("chroot $root /bin/busybox --install -s /bin")
        for folder in ("/dev", "/proc", "/sys", SHARED):
            guest.run(f"mkdir -p $root{folder} && mount --bind {folder} $root{folder}")

    def run(self, script):
        script = shlex.quote(f"cd {self.folder} || exit; {script}")
        return self._guest.run(f"chroot {self._path} su app -c {script}")

    def run_as_root(self, script):
        return self._guest.run(f"chroot {self._path} sh -c {shlex.quote(script)}")

    def empty_tmp(self):
        self._guest.run(f"rm -r {self._path}/tmp && mkdir -m 1777 {self._path}/tmp")


def make_tree(lab, glibc, runtime, bare=False):
    """Returns what goes on each disk."""
    classes = lab.compile(
        Path(__file__).with_name("Copy.java"),
        lab.copy_in(Path(__file__).with_name("Counters.java")),
    )
    parts = {
        "root": glibc.bare_root() if bare else glibc.root(),
        "root/usr/bin/busybox": host_debian.busybox(glibc.architecture),
    }
    return gather(lab, parts | {f"root{Root.jdk}": runtime, f"root{Root.classes}": classes})


@contextmanager
def boot(lab, kernel, tree, file_systems, shared_disk=None, **hardware):
    """Yields a root for each file system. SHARED in all of them outlives the guest on its disk."""
    kinds = ["btrfs" if name == "btrfs" else "ext4" for name in file_systems]
    disks = {kind: make_disk(lab, kind, "1G", tree) for kind in set(kinds)}
    hardware |= {
        "shared_disk": shared_disk or make_disk(lab, "ext4", "8M"),
        "scratch_disks": tuple(disks[kind] for kind in kinds),
    }
    with kernel.boot(lab, make_disk(lab, "ext4", "8M"), file_systems, **hardware) as guest:
        kernel.check(guest.run("uname -r"))
        guest.run("echo 1 >/proc/sys/kernel/yama/ptrace_scope")
        guest.run(f"mkdir {SHARED} && mount -t ext4 /dev/vdb {SHARED} && chown app {SHARED}")
        yield {
            name: Root(guest, name, f"/dev/vd{letter}")
            for name, letter in zip(file_systems, "cde", strict=False)
        }
        guest.run("sync")
