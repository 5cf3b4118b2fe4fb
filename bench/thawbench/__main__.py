# SPDX-License-Identifier: GPL-2.0-only
"""`make bench`: `python -m thawbench [SECTION...] [--rounds N]`."""

import argparse
import os
import platform
import sys
import time

from thawbench import report
from thawbench.plan import Plan
from thawbench.sections import (
    cache,
    collectors,
    copies,
    floor,
    huge_pages,
    inputs,
    jmh,
    memory,
    phases,
    protected,
    restore,
    scaling,
    service,
    serving,
    skip_zero,
    standstill,
    throughput,
    tools,
    unchanged,
)
from thawlab.errors import LabError, exit_status
from thawlab.lab import Lab
from thawlab.procfs import GIB

_SECTIONS = {
    "service": service.run,
    "restore": restore.run,
    "restore-tomcat": restore.run_tomcat,
    "phases": phases.run,
    "inputs": inputs.run,
    "servers": unchanged.run_servers,
    "tools": tools.run,
    "cache": cache.run,
    "floor": floor.run,
    "standstill": standstill.run,
    "serve": serving.run,
    "clone": serving.run_clone,
    "protected": protected.run,
    "copies": copies.run,
    "throughput": throughput.run,
    "memory": memory.run,
    "collectors": collectors.run,
    "scaling": scaling.run,
    "huge-pages": huge_pages.run,
    "skip-zero": skip_zero.run,
    "jmh": jmh.run,
    "chunk-sizes": restore.run_chunk_sizes,
}
_DEFAULT = [name for name in _SECTIONS if name not in ("jmh", "chunk-sizes")]


def main() -> int:
    options = _parse()
    plan = Plan(options.rounds, options.small)
    _describe(plan)
    results = [_run(name, plan) for name in options.sections or _DEFAULT]
    return 0 if all(results) else 1


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m thawbench",
        description="Measures Thaw JDK beside its baselines, and prints Markdown tables. "
        "The status is 1 when a section fails to run; a missed target does not change it.",
        epilog="$THAW_JDK names a JDK other than build/jdk. Images go to $TMPDIR, else /var/tmp.",
    )
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"{', '.join(_SECTIONS)} (default: all but the last two)",
    )
    parser.add_argument(
        "--rounds",
        type=int,
        default=9,
        metavar="N",
        help="rounds of each fast measurement; slow ones get a quarter or an eighth (default: 9)",
    )
    parser.add_argument(
        "--small", action="store_true", help="small heaps, to try the benchmark itself"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in _SECTIONS]:
        parser.error(f"no section '{unknown[0]}'. Choose from {', '.join(_SECTIONS)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def _describe(plan: Plan) -> None:
    with Lab() as lab:
        version = lab.run([lab.tool("java"), "--version"]).splitlines()[1]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / GIB
    report.paragraph(
        f"{version}; Linux {platform.release()}, {platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB.\n"
        f"Medians, with the range in brackets. Rounds: {plan.rounds}; "
        f"{plan.slow_rounds} of slow timings; {plan.size_rounds} of slow sizes."
    )
    if plan.small:
        report.paragraph("**With --small, the targets do not apply.**")


def _run(name: str, plan: Plan) -> bool:
    report.paragraph(f"## {name}")
    start = time.monotonic()
    try:
        with Lab() as lab:
            lab.cache = lab.new_folder("users-cache")
            _SECTIONS[name](lab, plan)
    except (LabError, OSError) as error:
        report.paragraph(f"**Failed.**\n\n```\n{error}\n```")
        return False
    report.progress(f"{name} took {time.monotonic() - start:.0f} s")
    return True


if __name__ == "__main__":
    sys.exit(exit_status(main))
