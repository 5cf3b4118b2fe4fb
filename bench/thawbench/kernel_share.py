# SPDX-License-Identifier: GPL-2.0-only
"""A C program that does only the kernel's share of a restore: the floor for its time."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from thawbench import page_cache
from thawlab import products
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process

NAME = "The kernel's share alone"
REQUEST = "The request alone"


@dataclass(frozen=True)
class KernelShare:
    lab: Lab
    image: Image
    mappings: int
    threads: int
    private_bytes: int

    def __str__(self) -> str:
        own = f"{self.private_bytes >> 20} MiB of its own"
        return f"A copy has {self.mappings} mappings, {self.threads} threads and {own}."

    def time(self, with_exit: bool = False) -> float:
        program = self.lab.folder / "floor"
        if not program.exists():
            source = self.lab.copy_in(products.CHECKOUT / "bench/floor/floor.c")
            options = ["-O2", "-Wall", "-Wextra", "-Werror", "-static", "-pthread"]
            self.lab.run(["gcc", *options, source, "-o", program])
        memory = next(self.image.folder.glob("*/pages-1.img"))
        counts = (self.mappings, self.threads, self.private_bytes // os.sysconf("SC_PAGE_SIZE"))
        page_cache.load(memory)
        page_cache.touch_free_memory()
        process = self.lab.start([program, memory, *map(str, counts)])
        if with_exit:
            process.expect_exit()
        else:
            process.wait_for_output("RESTORED")
        seconds = process.elapsed()
        process.kill()
        return seconds


def of_copy(lab: Lab, image: Image, jvm: Process) -> KernelShare:
    """With the mappings, threads and private pages that this copy has now. It ends the copy."""
    facts = Path(f"/proc/{jvm.pid}/status").read_text()
    mappings = Path(f"/proc/{jvm.pid}/maps").read_text().count("\n")
    jvm.kill()
    threads, kib = (
        int(re.findall(rf"{name}:\s*(\d+)", facts)[0]) for name in ("Threads", "RssAnon")
    )
    return KernelShare(lab, image, mappings, threads, kib << 10)
