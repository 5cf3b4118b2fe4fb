# SPDX-License-Identifier: GPL-2.0-only
"""The snapshot of a held JVM's guest: packed, and replayed beside a handler of the raw file."""

import json
import os
import re
import threading
from collections import defaultdict
from pathlib import Path

from thawbench import page_cache, report
from thawbench.plan import interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.lab import Lab
from thawlab.procfs import GIB, MIB
from thawvm import handler, machine, sizes
from thawvm.app import App
from thawvm.handler import PAGE, Handler
from thawvm.system import System

_ROUNDS = 9
_LARGE = 16 * GIB
_OURS, _RAW = "`jcrac vm serve`", "Copying from the raw file"


def _watch(qemu: int, order: dict[int, None], stop: threading.Event) -> None:
    """Notes the pages that a clone has mapped, by the look that finds them first."""
    maps = Path(f"/proc/{qemu}/maps").read_text()
    start = int(re.findall(r"(?m)^(\w+)-.*/memory$", maps)[0], 16)
    with open(f"/proc/{qemu}/pagemap", "rb", buffering=0) as pagemap:
        while not stop.wait(0.05):
            entries = os.pread(pagemap.fileno(), machine.MEMORY // PAGE * 8, start // PAGE * 8)
            present = re.finditer(rb"[\x80-\xff]", entries[7::8])
            order.update(dict.fromkeys(found.start() * PAGE for found in present))


def _snapshot(lab: Lab, system: System) -> tuple[Path, list[int]]:
    """Returns the memory file, and the offsets that a clone touches until its first answer."""
    with machine.boot(machine.Settings(system)) as original:
        sizes.prepare(App(original), "plain", "zero")
        snapshot = original.snapshot(lab.new_path("snapshot"))
    order, stop = dict[int, None](), threading.Event()
    with machine.clone(snapshot) as clone:
        watcher = threading.Thread(target=_watch, args=(clone.pid, order, stop))
        watcher.start()
        try:
            sizes.first_answer(App(clone), "zero")
        finally:
            stop.set()
            watcher.join()
    return snapshot.folder / "memory", list(order)


def _open_large(lab: Lab, stand_in: Path, sample: Path) -> tuple[list[float], int, int]:
    """Returns the times until serve listens, its own memory then, and the peak of the packing."""
    large, packed = lab.write("large", ""), lab.new_path("packed")
    with large.open("r+b") as file, sample.open("rb") as source:
        file.truncate(_LARGE)
        for offset in range(0, _LARGE, 8 * MIB):
            os.pwrite(file.fileno(), os.pread(source.fileno(), 4 * PAGE, 16 * MIB), offset)
    peak = lab.run(["time", "--format=%M", lab.tool("jcrac"), "vm", "pack", large, packed]).split()[
        -1
    ]
    times, memory = [], 0
    for _ in range(_ROUNDS):
        server = Handler(lab, stand_in, packed, _LARGE).process
        times.append(server.elapsed())
        memory = procfs.smaps_total(server.pid, "Anonymous", range(1 << 63))
        server.terminate()
    return times, memory, int(peak) * procfs.KIB


def run(lab: Lab, system: System) -> None:
    raw, order = _snapshot(lab, system)
    stand_in, raw_handler = handler.build(lab, "stand_in"), handler.build(lab, "raw_handler")
    packed, jcrac = lab.new_path("packed"), lab.tool("jcrac")
    packing = lab.start([jcrac, "vm", "pack", raw, packed])
    packing.expect_exit()
    seconds = packing.elapsed()
    recorder = Handler(lab, stand_in, packed, machine.MEMORY, "--record=300")
    recorder.machine("shake", f"touch={handler.write_offsets(lab, order)}").expect_exit()
    recorder.process.wait_for_output("recorded ")
    recorder.process.terminate()

    sides = [(name, cold) for cold in (False, True) for name in (_OURS, _RAW)]
    rates, waits = (defaultdict[tuple[str, bool], list[float]](list) for _ in range(2))
    for name, cold in interleave(_ROUNDS, sides):
        (page_cache.evict if cold else page_cache.load)(raw, packed)
        page_cache.touch_free_memory()
        socket = lab.new_path("socket")
        ours: list[str | Path] = [jcrac, "vm", "serve", packed, "--socket", socket]
        server = lab.start(ours if name == _OURS else [raw_handler, raw, socket])
        server.wait_for_output("listening on")
        result = json.loads(lab.run([jcrac, "vm", "bench", "--json", "--socket", socket, packed]))
        rates[name, cold].append(result["mibPerSecond"])
        waits[name, cold].append(result["latencyMicros"]["p99"])
        server.kill()
    opening, index, peak = _open_large(lab, stand_in, raw)

    report.paragraph(
        f"Packing 1 GiB takes {seconds:.2f} s, and leaves {report.size([packed.stat().st_size])}. "
        f"The recording has {len(order)} pages. For 16 GiB, packing peaks at "
        f"{report.size([peak])}, and serve listens after {report.figure(opening, 'ms', 1000, 1)} "
        f"with {index // procfs.KIB} KiB of its own."
    )
    report.table(
        ["Handler", "Page cache", "MiB a second", "Microseconds for the slowest 1%"],
        (
            [
                name,
                "cold" if cold else "warm",
                report.figure(rates[name, cold]),
                report.figure(waits[name, cold]),
            ]
            for name, cold in sides
        ),
    )
    warm, cold_rate = (
        report.ratio(rates[_OURS, cold], rates[_RAW, cold]) for cold in (False, True)
    )
    report.targets(
        [
            Target(
                "Packed size to the guest's memory", packed.stat().st_size / machine.MEMORY, 0.10
            ),
            Target("Rate to the raw file's, cold", cold_rate, 1, at_least=True),
            Target("Rate to the raw file's, warm", warm, 0.75, at_least=True),
            Target("Opening 16 GiB, to 10 ms", report.ratio(opening, [0.01]), 1),
            Target("Memory after that, to 32 MiB", index / (32 * MIB), 1),
        ]
    )
