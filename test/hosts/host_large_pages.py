# SPDX-License-Identifier: GPL-2.0-only
"""An arm64 kernel with pages of 64 KiB. Debian builds none, so this is a small one of our own."""

import os
from dataclasses import dataclass

import host_debian
from host_cache import cached, settings
from host_kernels import Kernel

from thaw import packages, process
from thaw.architecture import AARCH64

_OPTIONS = """
    ARM64_64K_PAGES ARM64_VA_BITS_48 SMP PRINTK TTY BLK_DEV_INITRD BINFMT_ELF BINFMT_SCRIPT
    MULTIUSER PROC_FS PROC_SYSCTL PROC_PAGE_MONITOR SYSFS DEVTMPFS SHMEM TMPFS FUTEX EPOLL EVENTFD
    SIGNALFD TIMERFD POSIX_TIMERS FILE_LOCKING ADVISE_SYSCALLS MEMBARRIER RSEQ USERFAULTFD
    CHECKPOINT_RESTORE CROSS_MEMORY_ATTACH INOTIFY_USER SECCOMP HIGH_RES_TIMERS NET UNIX INET
    SECURITY SECURITY_YAMA BLOCK BLK_DEV EXT4_FS PCI PCI_HOST_GENERIC VIRTIO_MENU VIRTIO_PCI
    VIRTIO_BLK SERIAL_AMBA_PL011 SERIAL_AMBA_PL011_CONSOLE SERIAL_8250 SERIAL_8250_PCI
    ARM64_USE_LSE_ATOMICS CGROUPS NAMESPACES
""".split()
# These would come by default, and only lengthen the build.
_LEFT_OUT = "VT INPUT HID IPV6 ETHTOOL_NETLINK WIRELESS INET_DIAG".split()
_CONFIG = [f"CONFIG_{each}=y" for each in _OPTIONS] + [f"CONFIG_{each}=n" for each in _LEFT_OUT]


@dataclass(frozen=True)
class CompiledKernel(Kernel):
    def vmlinuz(self):
        return cached("kernel-64k", [self.series, _CONFIG], self._compile)

    def _unpacked(self, lab, drivers):
        return []

    def _compile(self, image):
        packages.install(settings(), ["bc", "bison", "flex"])
        name, folder = f"linux-source-{self.series}", image.parent
        tarball = host_debian.unpack(name, self.suite, [name]) / f"usr/src/{name}.tar.xz"
        process.output(["tar", "--strip-components=1", "-xf", tarball, "-C", folder])
        (folder / "kernel/configs/own.config").write_text("\n".join([*_CONFIG, ""]))
        make = ["make", f"-j{len(os.sched_getaffinity(0))}", "ARCH=arm64"]
        make.append(f"CROSS_COMPILE={self.architecture.triple}-")
        for goal in ("tinyconfig", "own.config", "Image"):
            log, environment = settings().log("hosts-kernel-64k"), process.bare_environment()
            process.step(f"Making the kernel's {goal}", [*make, goal], log, folder, environment)
        (folder / "arch/arm64/boot/Image").rename(image)


LINUX_64K = CompiledKernel("6.1", "bookworm", AARCH64)
