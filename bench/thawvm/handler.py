# SPDX-License-Identifier: GPL-2.0-only
"""`jcrac vm serve`, and the programs that stand in for its client and for its baseline."""

from collections.abc import Iterable
from pathlib import Path

from thaw import process
from thawlab.lab import Lab
from thawlab.process import Command, Process

PAGE = 4096


def build(lab: Lab, name: str) -> Path:
    program = lab.new_path(name)
    strict = ["-O2", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-pthread"]
    process.output(["gcc", *strict, Path(__file__).with_name(f"{name}.c"), "-o", program])
    program.chmod(0o755)
    return program


def write_offsets(lab: Lab, offsets: Iterable[int]) -> Path:
    return lab.write(lab.new_path("offsets").name, "\n".join(map(str, offsets)))


class Handler:
    def __init__(
        self, lab: Lab, stand_in: Path, packed: Path, size: int, *options: str, under: Command = ()
    ) -> None:
        self._lab, self._stand_in, self._size = lab, stand_in, size
        self.socket = lab.new_path("socket")
        serve: list[str | Path] = [lab.tool("jcrac"), "vm", "serve", packed]
        self.process = lab.start([*under, *serve, "--socket", self.socket, *options])
        self.process.wait_for_output("listening on")

    def machine(self, *steps: str, page: int = PAGE, privileged: bool = False) -> Process:
        """See stand_in.c for the steps."""
        command: list[str | Path] = [self._stand_in, self.socket, str(self._size), str(page)]
        return self._lab.start([*command, *steps], privileged=privileged)
