# SPDX-License-Identifier: GPL-2.0-only
"""What the ways of saving and restoring a JVM have in common."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from thawlab.process import Process


@dataclass(frozen=True)
class Image:
    folder: Path
    pid: int
    # From starting the command that asked for the image, until that command returned.
    seconds: float

    def remove(self) -> None:
        shutil.rmtree(self.folder)


class Method(Protocol):
    name: str
    # Whether the JVM runs as root.
    privileged: bool

    def flags(self, folder: Path) -> list[str]:
        """Returns what a JVM needs on its command line to be saved into the folder."""

    def checkpoint(self, jvm: Process, folder: Path) -> Image:
        """Saves the JVM, which ends."""

    def restore(self, image: Image) -> Process:
        """Starts the restore command, and does not wait for it."""
