# SPDX-License-Identifier: GPL-2.0-only
"""jcrac serve, as its log shows it."""

import re
from pathlib import Path

from thawlab.lab import Lab
from thawlab.process import Command


class Served:
    def __init__(self, lab: Lab, image: Path, *options: str | Path, under: Command = ()) -> None:
        self.process = lab.start([*under, lab.tool("jcrac"), "serve", image, *options])
        self.process.wait_for_output("jcrac: listening for")

    def pids(self) -> list[int]:
        """Those of the copies that have woken, in that order."""
        found = re.findall(r"awake in \d+ ms, as process (\d+)", self.process.output())
        return list(map(int, found))

    def sleeps(self) -> int:
        return self.process.output().count("jcrac: asleep in")

    def await_sleeps(self, count: int) -> None:
        self.process.wait_for(f"falling asleep {count} times", lambda: self.sleeps() >= count)

    def stop(self, status: int = 0) -> None:
        self.process.terminate()
        self.process.expect_exit(status)
