# SPDX-License-Identifier: GPL-2.0-only
"""A QEMU guest with /dev/kvm, in which the Firecracker that $FIRECRACKER names runs machines."""

import json
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from host_kernels import LINUX_6_12, LINUX_7
from host_runtime import gather, make_disk

from thaw import process
from thawlab.procfs import GIB
from thawvm import system

MEMORY_MIB = 384
# The inner shell ends its answers as the outer one does.
_SHOW = "grep -v @status"
_DECOMPRESSORS = {b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ\x00": "xz", b"\x02\x21\x4c\x18": "lz4"}
# The sizes of XSAVE that emulated KVM reports stop Linux 7 at its start.
_OPTIONS = "console=ttyS0 quiet reboot=k panic=1 pci=off mitigations=off no_timer_check noxsave"


def _elf_kernel(lab):
    """Firecracker boots no compressed kernel."""
    packed, result = LINUX_7.vmlinuz().read_bytes(), lab.new_path("vmlinux")
    start, tool = min(
        (packed.find(magic), tool) for magic, tool in _DECOMPRESSORS.items() if magic in packed
    )
    # Other bytes follow, which makes the status a failure.
    result.write_bytes(
        subprocess.run([tool, "-dc"], input=packed[start:], capture_output=True).stdout
    )
    assert result.read_bytes().startswith(b"\x7fELF")
    return result


def _disk(lab, firecracker, commands):
    programs = {
        "firecracker": firecracker,
        "jcrac": lab.tool("jcrac"),
        "curl": shutil.which("curl"),
    }
    libraries = re.findall(r"(/\S+) \(0x", process.output(["ldd", *programs.values()]))
    parts = {name.lstrip("/"): Path(name).resolve() for name in libraries}
    parts |= {f"bin/{name}": path for name, path in programs.items()}
    parts |= {"vmlinux": _elf_kernel(lab), "root": system.build().disk}
    parts["initrd"] = LINUX_7.initrd(lab, ["virtio_mmio", "ptp_vmclock"])
    parts["commands"] = lab.write("commands", "\n".join([*commands, ""]).ljust(4096))
    return make_disk(lab, "ext4", "2G", gather(lab, parts))


class Machine:
    """One firecracker process."""

    def __init__(self, guest, name):
        self._guest, self._name = guest, name
        # Its own lines would end up in the middle of the machine's.
        options = f"--no-seccomp --api-sock {name}.api --log-path {name}.own.log --level Error"
        start = f"touch {name}.own.log; firecracker {options} >{name}.log 2>&1 &"
        self._pid = guest.run(f"{start} echo $!")
        guest.run(f"until [ -S {name}.api ]; do kill -0 {self._pid} || break; sleep 0.2; done")

    def api(self, method, path, **body):
        curl = [
            "curl",
            "-sS",
            "--fail-with-body",
            "--unix-socket",
            f"{self._name}.api",
            "-X",
            method,
        ]
        self._guest.run(shlex.join([*curl, f"http://localhost/{path}", "--json", json.dumps(body)]))

    def boot(self):
        options = f"{_OPTIONS} clocksource=kvm-clock commands=/dev/vdb answers=/dev/console"
        self.api(
            "PUT",
            "boot-source",
            kernel_image_path="/disk/vmlinux",
            initrd_path="/disk/initrd",
            boot_args=options,
        )
        for name in ("root", "commands"):
            drive = {"path_on_host": f"/disk/{name}", "is_root_device": False, "is_read_only": True}
            self.api("PUT", f"drives/{name}", drive_id=name, **drive)
        self.api("PUT", "machine-config", vcpu_count=1, mem_size_mib=MEMORY_MIB)
        self.api("PUT", "actions", action_type="InstanceStart")

    def snapshot(self, name, kind):
        self.api("PATCH", "vm", state="Paused")
        self.api(
            "PUT",
            "snapshot/create",
            snapshot_type=kind,
            snapshot_path=f"{name}.devices",
            mem_file_path=name,
        )
        self.api("PATCH", "vm", state="Resumed")

    def load(self, name):
        backend = {"backend_type": "Uffd", "backend_path": f"{name}.socket"}
        options = {"clock_realtime": True, "track_dirty_pages": True, "resume_vm": True}
        self.api(
            "PUT", "snapshot/load", snapshot_path=f"{name}.devices", mem_backend=backend, **options
        )

    def output(self):
        return self._guest.run(f"{_SHOW} {self._name}.log")

    def await_line(self, text):
        find = f"grep -m1 {shlex.quote(text)} {self._name}.log"
        wait = f"until {find} >/dev/null; do kill -0 {self._pid} || break; sleep 1; done"
        return self._guest.run(f"{wait}; {find} || {{ {_SHOW} *.log; false; }}")

    def kill(self):
        self._guest.run(f"kill -9 {self._pid}; wait {self._pid}; true")


@contextmanager
def boot(lab, firecracker, commands):
    """Yields the outer guest. Each inner one runs the commands in its shell."""
    disk = _disk(lab, firecracker, commands)
    # KVM gives a snapshot the wall time only if its host counts by the TSC.
    clock = "mitigations=off clocksource=tsc tsc=reliable"
    hardware = {"cpu": "max", "memory": 3 * GIB, "kernel_options": clock}
    with LINUX_6_12.boot(lab, disk, ["kvm_amd"], **hardware) as guest:
        guest.run("export PATH=/disk/bin:$PATH")
        yield guest
