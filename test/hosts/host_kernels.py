# SPDX-License-Identifier: GPL-2.0-only
"""The cloud kernel of each of Debian's releases, with all of its modules."""

import lzma
from dataclasses import dataclass
from pathlib import Path

import host_debian

from thaw import process
from thaw.architecture import AARCH64, X86_64, Architecture
from thawvm import machine, system

# The oldest model with x86-64-v2, which the container example asks for. Wider registers would
# only slow the emulation down.
_CPU = "Nehalem"
# Since Linux 7, the kernel and its modules are packages of their own.
_PARTS = r"linux-(?:image|base|binary|modules)-\d\S+"


@dataclass(frozen=True)
class Kernel:
    series: str
    suite: str
    architecture: Architecture = X86_64

    def __str__(self):
        return f"linux-{self.series}"

    def modules(self):
        """Returns the folder that belongs in /lib/modules, with the indexes that modprobe reads."""
        newest = [f"linux-image-cloud-{self.architecture.debian}"]
        tree = host_debian.unpack(
            f"kernel-{self.suite}", self.suite, newest, _PARTS, self.architecture
        )
        (folder,) = (tree / "lib/modules").iterdir()
        if not (folder / "modules.dep.bin").exists():
            process.output([system.tool("depmod"), "--basedir", tree, folder.name])
        return folder

    def boot(self, lab, disk, drivers=(), **hardware):
        """The guest has loaded the drivers, and has the disk at /disk."""
        # Switching page tables at each system call is very slow under emulation.
        hardware = {"cpu": _CPU, "kernel_options": "mitigations=off", **hardware}
        guest = system.System(self.vmlinuz(), self.initrd(lab, ["virtio_pci", *drivers]), disk)
        return machine.boot(machine.Settings(guest, architecture=self.architecture, **hardware))

    def initrd(self, lab, drivers):
        initrd, wanted = lab.new_path("initrd"), [*drivers, "virtio_blk", "ext4"]
        busybox = host_debian.busybox(self.architecture)
        system.write_initrd(self._unpacked(lab, wanted), initrd, lab.new_path("tree"), busybox)
        return initrd

    def vmlinuz(self):
        modules = self.modules()
        beside = modules / "vmlinuz"
        return beside if beside.exists() else modules.parents[2] / f"boot/vmlinuz-{modules.name}"

    def check(self, release):
        assert release.startswith(f"{self.series}.")

    def _unpacked(self, lab, drivers):
        """Returns the files of the drivers and of what they need, in the order of loading."""
        modules, folder = self.modules(), lab.new_folder("modules")
        command = [system.tool("modprobe"), "--config=/dev/null", "--show-depends", "--all"]
        command += [f"--dirname={modules.parents[2]}", f"--set-version={modules.name}", *drivers]
        steps = map(str.split, process.output(command).splitlines())
        result = []
        for file in dict.fromkeys(Path(step[1]) for step in steps if step[0] == "insmod"):
            content = file.read_bytes()
            result.append(folder / file.name.removesuffix(".xz"))
            result[-1].write_bytes(lzma.decompress(content) if file.suffix == ".xz" else content)
        return result


LINUX_5_10 = Kernel("5.10", "bullseye")
LINUX_6_1 = Kernel("6.1", "bookworm")
LINUX_6_12 = Kernel("6.12", "trixie")
LINUX_7 = Kernel("7", "forky")
LINUX_6_12_ARM64 = Kernel("6.12", "trixie", AARCH64)
