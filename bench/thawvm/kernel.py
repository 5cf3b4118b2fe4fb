# SPDX-License-Identifier: GPL-2.0-only
"""Debian's cloud kernel, unpacked into the cache and never installed."""

import lzma
import re
import tempfile
from pathlib import Path

from thaw import packages, process
from thaw.config import Config
from thaw.report import BuildError
from thawbench import report
from thawbench.errors import BenchError

MODULES = ["virtio_blk", "virtio_balloon"]
# Debian 12's default cloud kernel, 6.1, has no driver for vmgenid. Debian 13's default is 6.12.
_META_PACKAGES = ["linux-image-6.12-cloud-amd64", "linux-image-cloud-amd64"]


def fetch(config: Config, cache: Path) -> Path:
    """Returns a folder with `vmlinuz` and a `.ko` file for each of MODULES."""
    folder = cache / "kernel"
    if folder.exists():
        return folder
    if not packages.have_apt():
        raise BenchError(
            f"The guest's kernel comes from apt, which this system lacks. Put the vmlinuz of "
            f"Debian's 6.12 cloud kernel in {folder}, with {'.ko and '.join(MODULES)}.ko."
        )
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch = Path(name)
        try:
            package = _download(scratch)
        except BuildError:
            # Mirrors drop a kernel soon after its successor arrives.
            packages.update(config)
            package = _download(scratch)
        _unpack(package, scratch).rename(folder)
    return folder


def _download(scratch: Path) -> Path:
    for meta in _META_PACKAGES:
        known = process.output(["apt-cache", "pkgnames", meta]).split()
        needs = process.output(["apt-cache", "depends", meta]) if meta in known else ""
        if image := re.search(r"Depends: (linux-image-\S+)", needs):
            report.progress(f"downloading {image[1]}")
            process.output(["apt-get", "download", image[1]], cwd=scratch)
            return next(scratch.glob("*.deb"))
    raise BuildError(f"apt knows neither {' nor '.join(_META_PACKAGES)}.")


def _unpack(package: Path, scratch: Path) -> Path:
    tree, result = scratch / "tree", scratch / "kernel"
    process.output(["dpkg-deb", "--extract", package, tree])
    result.mkdir()
    next(tree.glob("boot/vmlinuz-*")).rename(result / "vmlinuz")
    for module in MODULES:
        packed = next(tree.rglob(f"{module}.ko.xz"), None)
        if not packed:
            raise BenchError(f"{package.name} has no {module}.ko.xz.")
        (result / f"{module}.ko").write_bytes(lzma.decompress(packed.read_bytes()))
    return result
