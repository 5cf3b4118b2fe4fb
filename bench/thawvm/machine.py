# SPDX-License-Identifier: GPL-2.0-only
"""One QEMU process under software emulation, with no network: booted, or cloned from a snapshot."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from thaw.architecture import X86_64, Architecture
from thawlab import procfs
from thawlab.errors import LabError
from thawvm import memory
from thawvm.channel import TIMEOUT, Channel
from thawvm.monitor import Monitor
from thawvm.system import System, tool

QEMU = "qemu-system-x86_64"
MEMORY = procfs.GIB
_ORIGINAL_GUID = "7ba30000-0000-4000-8000-000000000001"
# guest/init ends each answer with it.
_STATUS = "@status "
_QUOTED_LINES = 40


@dataclass(frozen=True)
class Settings:
    system: System
    init_on_free: bool = False
    balloon: bool = False
    free_page_reporting: bool = False
    architecture: Architecture = X86_64
    # qemu64 has no RDRAND, which leaves clones the least to differ by.
    cpu: str = "qemu64"
    shared_disk: Path | None = None
    """A file that the guest can write to as /dev/vdb, and a later guest can read."""
    scratch_disks: tuple[Path, ...] = ()
    """The disks after those. What the guest writes to them is dropped."""
    memory: int = MEMORY
    processors: int = 1
    kernel_options: str = ""
    timeout: float = TIMEOUT
    """The seconds for which a command may be silent."""


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    folder: Path
    non_zero: int
    """The bytes of guest memory in pages that are not all zeros."""


@dataclass(frozen=True)
class Machine:
    settings: Settings
    pid: int
    monitor: Monitor
    shell: Channel
    memory_file: int

    def run(self, command: str) -> str:
        """Runs one line in the guest's root shell, and returns its output."""
        self.shell.send(command)
        return self.answer(command)

    def answer(self, command: str) -> str:
        lines = []
        while not (line := self.shell.receive()).startswith(_STATUS):
            lines.append(line)
        output = "\n".join(lines).strip()
        if (status := line.removeprefix(_STATUS)) != "0":
            raise LabError(f"`{command}` ended with status {status} in the guest:\n{output}")
        return output

    def snapshot(self, folder: Path) -> Snapshot:
        """Saves a booted machine in a new folder, and lets it run on."""
        folder.mkdir()
        self.monitor.execute("stop")
        self.monitor.migrate("migrate", f"exec:cat >{shlex.quote(str(folder / 'devices'))}")
        non_zero = memory.copy_sparsely(self.memory_file, folder / "memory")
        self.monitor.execute("cont")
        return Snapshot(self.settings, folder, non_zero)


@contextmanager
def boot(settings: Settings) -> Iterator[Machine]:
    # A balloon punches a hole for each page, which takes minutes in a file on disk.
    with open(os.memfd_create("guest"), "r+b") as ram:
        ram.truncate(settings.memory)
        with _qemu(settings, ram.fileno(), _ORIGINAL_GUID, is_clone=False) as machine:
            machine.monitor.execute("cont")
            machine.answer("init")
            yield machine


@contextmanager
def clone(snapshot: Snapshot, new_guid: bool = True) -> Iterator[Machine]:
    """With free-page reporting, a clone punches holes in its snapshot, so start only one."""
    guid = "auto" if new_guid else _ORIGINAL_GUID
    with (
        (snapshot.folder / "memory").open("rb") as ram,
        _qemu(snapshot.settings, ram.fileno(), guid, is_clone=True) as machine,
    ):
        devices = shlex.quote(str(snapshot.folder / "devices"))
        machine.monitor.migrate("migrate-incoming", f"exec:cat {devices}")
        machine.monitor.execute("cont")
        yield machine


@contextmanager
def _qemu(settings: Settings, ram: int, guid: str, is_clone: bool) -> Iterator[Machine]:
    with ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.NamedTemporaryFile(prefix="thaw-vm-")).name)
        qmp, shell = (stack.enter_context(closing(Channel(settings.timeout))) for _ in range(2))
        command = [
            str(tool(f"qemu-system-{settings.architecture.name}")),
            *_hardware(settings, ram, guid, is_clone),
        ]
        command += ["-chardev", f"socket,id=qmp,fd={qmp.far_end.fileno()}"]
        command += ["-chardev", f"socket,id=shell,fd={shell.far_end.fileno()}"]
        command += ["-mon", "qmp,mode=control"]
        with log.open("ab") as output, qmp.far_end, shell.far_end:
            inherited = [ram, qmp.far_end.fileno(), shell.far_end.fileno()]
            qemu = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=inherited
            )
        stack.callback(qemu.wait)
        stack.callback(qemu.kill)
        try:
            monitor = Monitor(qmp)
            monitor.execute("qmp_capabilities")
            yield Machine(settings, qemu.pid, monitor, shell, ram)
        except (LabError, ConnectionError, TimeoutError) as error:
            lines = log.read_text(errors="replace").splitlines()[-_QUOTED_LINES:]
            raise LabError("\n  ".join([f"{error}\nThe console:", *lines])) from error


def _board(architecture: Architecture, guid: str) -> tuple[list[str], str]:
    """Returns QEMU's options, and the kernel's for the console and the shell."""
    if architecture == X86_64:
        options = f"-M q35 -serial stdio -serial chardev:shell -device vmgenid,guid={guid}"
        return options.split(), "console=ttyS0"
    options = "-M virt -serial stdio -device pci-serial,chardev=shell"
    return options.split(), "console=ttyAMA0 commands=/dev/ttyS0 answers=/dev/ttyS0"


def _hardware(settings: Settings, ram: int, guid: str, is_clone: bool) -> list[str]:
    system = settings.system
    backend = f"memory-backend-file,id=ram,size={settings.memory},mem-path=/proc/self/fd/{ram}"
    options, ports = _board(settings.architecture, guid)
    # With a thread for each processor, QEMU 7 crashes a kernel that patches its own code.
    options += f"-accel tcg,thread=single -M memory-backend=ram -cpu {settings.cpu}".split()
    options += ["-smp", str(settings.processors), "-m", f"{settings.memory}B"]
    options += "-nodefaults -nic none -display none -no-reboot -S".split()
    options += ["-object", f"{backend},share={'off' if is_clone else 'on'}"]
    options += ["-kernel", str(system.kernel), "-initrd", str(system.initrd)]
    # On a busy host, an emulated timer fails the kernel's check at boot.
    kernel_options = f"{ports} quiet panic=-1 no_timer_check {settings.kernel_options}"
    options += ["-append", f"{kernel_options} init_on_free={settings.init_on_free:d}"]
    options += ["-drive", f"file={system.disk},format=raw,if=virtio,readonly=on"]
    if settings.shared_disk:
        options += ["-drive", f"file={settings.shared_disk},format=raw,if=virtio"]
    for disk in settings.scratch_disks:
        options += ["-drive", f"file={disk},format=raw,if=virtio,snapshot=on"]
    if settings.balloon:
        reporting = "on" if settings.free_page_reporting else "off"
        options += ["-device", f"virtio-balloon,free-page-reporting={reporting}"]
    return options + (["-incoming", "defer"] if is_clone else [])
