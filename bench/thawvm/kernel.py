# SPDX-License-Identifier: GPL-2.0-only
"""Debian's cloud kernels, unpacked into the cache and never installed."""

import lzma
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from thaw import packages, process
from thaw.config import Config
from thaw.report import BuildError
from thawbench import report
from thawlab.errors import LabError


@dataclass(frozen=True)
class Kernel:
    series: str
    modules: tuple[str, ...]
    """In the order in which they are loaded."""


# The first to have a driver for vmgenid among Debian's cloud kernels.
LINUX_6_12 = Kernel("6.12", ("virtio_blk", "virtio_balloon"))
_VIRTIO_PCI = "virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci".split()
# Debian 12's own.
LINUX_6_1 = Kernel("6.1", (*_VIRTIO_PCI, "virtio_blk"))


def fetch(config: Config, cache: Path, kernel: Kernel) -> Path:
    """Returns a folder with `vmlinuz` and a `.ko` file for each of the kernel's modules."""
    folder = cache / f"kernel-{kernel.series}"
    if folder.exists():
        return folder
    if not packages.have_apt():
        raise LabError(
            f"The guest's kernel comes from apt, which this system lacks. Put the vmlinuz of "
            f"Debian's {kernel.series} cloud kernel in {folder}, "
            f"with {'.ko, '.join(kernel.modules)}.ko."
        )
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch = Path(name)
        try:
            package = _download(scratch, kernel)
        except BuildError:
            # Mirrors drop a kernel soon after its successor arrives.
            packages.update(config)
            package = _download(scratch, kernel)
        _unpack(package, scratch, kernel).rename(folder)
    return folder


def _download(scratch: Path, kernel: Kernel) -> Path:
    for meta in (f"linux-image-{kernel.series}-cloud-amd64", "linux-image-cloud-amd64"):
        known = process.output(["apt-cache", "pkgnames", meta]).split()
        needs = process.output(["apt-cache", "depends", meta]) if meta in known else ""
        if image := re.search(rf"Depends: (linux-image-{re.escape(kernel.series)}\.\S+)", needs):
            report.progress(f"downloading {image[1]}")
            process.output(["apt-get", "download", image[1]], cwd=scratch)
            return next(scratch.glob("*.deb"))
    raise BuildError(f"apt knows no cloud kernel of the {kernel.series} series.")


def _unpack(package: Path, scratch: Path, kernel: Kernel) -> Path:
    tree, result = scratch / "tree", scratch / "kernel"
    process.output(["dpkg-deb", "--extract", package, tree])
    result.mkdir()
    next(tree.glob("boot/vmlinuz-*")).rename(result / "vmlinuz")
    for module in kernel.modules:
        found = next(tree.rglob(f"{module}.ko*"), None)
        if not found:
            raise LabError(f"{package.name} has no {module}.ko.")
        content = found.read_bytes()
        if found.suffix == ".xz":
            content = lzma.decompress(content)
        (result / f"{module}.ko").write_bytes(content)
    return result
