# SPDX-License-Identifier: GPL-2.0-only
"""Dump and restore with CRIU's own command line, as root. The JVM knows nothing of it."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thawlab import products
from thawlab.errors import LabError
from thawlab.lab import Lab, is_root
from thawlab.method import Image
from thawlab.process import Process

STOCK = "Stock CRIU"
SKIPPED = "skipped: needs root"

_PROBE_CACHE = Path("/run/criu.kdat")
_CLONE_NEWNS = 0x20000
# For servers that hold connections and locks. A restore must repeat them.
_BOTH_WAYS = ("--tcp-close", "--file-locks")


class Criu:
    # Dumping another user's process takes CAP_SYS_RESOURCE, which root lacks in many containers.
    privileged = True

    def __init__(self, lab: Lab, name: str, program: Path, *dump_options: str) -> None:
        self.name = name
        self._lab = lab
        self._program = program
        self._dump_options = dump_options
        self._restore_options = [each for each in dump_options if each in _BOTH_WAYS]

    def flags(self, folder: Path) -> list[str]:
        # The hsperfdata file is mapped, and a later JVM deletes it once its owner is gone.
        return ["-XX:-UsePerfData"]

    def checkpoint(self, jvm: Process, folder: Path) -> Image:
        seconds = self.dump(jvm, folder)
        jvm.wait()
        return Image(folder, jvm.pid, seconds)

    def dump(self, process: Process, folder: Path, *options: str) -> float:
        """Returns the seconds that it took."""
        folder.mkdir(exist_ok=True)
        tree = ["--tree", str(process.pid)]
        dump = self._start("dump", "--images-dir", folder, *tree, *self._dump_options, *options)
        dump.expect_exit()
        return dump.elapsed()

    def restore(self, image: Image) -> Process:
        restore = self._start("restore", "--images-dir", image.folder, *self._restore_options)
        restore.pid = image.pid
        return restore

    def probe_kernel(self) -> None:
        """Fills the probe cache, which holds the results of one build of CRIU at a time."""
        # The probes come first, so it does not matter whether the checks pass.
        self._start("check").wait()

    def _start(self, *arguments: str | Path) -> Process:
        return self._lab.start([self._program, "--no-default-config", *arguments], privileged=True)


def bundled(lab: Lab, *dump_options: str) -> Criu:
    return Criu(lab, "Bundled CRIU", lab.jdk / "lib/criu", *dump_options)


@contextmanager
def stock(lab: Lab) -> Iterator[Criu | None]:
    """Yields the baseline with its probes cached, or None without root."""
    if not is_root():
        yield None
        return
    with probe_cache():
        criu = Criu(lab, STOCK, products.stock_criu(), *_BOTH_WAYS)
        criu.probe_kernel()
        if not _PROBE_CACHE.exists():
            raise LabError(f"`criu check` left no {_PROBE_CACHE}; the baseline would be slow.")
        yield criu


@contextmanager
def probe_cache() -> Iterator[None]:
    """Makes /run a tmpfs for this process and its children. CRIU caches on nothing else."""
    run = str(_PROBE_CACHE.parent)
    if _command("stat", "--file-system", "--format=%T", run) == "tmpfs":
        yield
        return
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNS) != 0:
        cause = os.strerror(ctypes.get_errno())
        raise LabError(f"Cannot make a mount namespace for CRIU's probe cache: {cause}.")
    _command("mount", "--make-rprivate", "/")
    _command("mount", "--no-mtab", "--types", "tmpfs", "tmpfs", run)
    try:
        yield
    finally:
        _command("umount", "--no-mtab", "--lazy", run)


def _command(*words: str) -> str:
    finished = subprocess.run(words, capture_output=True, text=True)
    if finished.returncode != 0:
        raise LabError(f"`{' '.join(words)}` failed: {finished.stderr.strip()}")
    return finished.stdout.strip()
