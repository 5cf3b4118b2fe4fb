# SPDX-License-Identifier: GPL-2.0-only
"""`make bench-vm`: `python -m thawvm [--replay] [--guest NAME] [--jvm NAME] [--jobs N]`."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from thaw import process
from thawbench import report
from thawlab import products
from thawlab.errors import exit_status
from thawlab.lab import Lab
from thawvm import machine, replay, sizes, system
from thawvm.sizes import GUESTS, JVMS, Sizes

_TARGET = 0.40


def main() -> int:
    options = _parse()
    guest_system = system.build()
    _describe()
    if options.replay:
        with Lab() as lab:
            replay.run(lab, guest_system)
        return 0
    rows = [(guest, jvm) for guest in options.guest or GUESTS for jvm in options.jvm or JVMS]
    pool = ThreadPoolExecutor(options.jobs)
    try:
        results = pool.map(lambda row: sizes.measure(guest_system, *row), rows)
        _print(dict(zip(rows, results, strict=True)))
    finally:
        pool.shutdown(cancel_futures=True)
    return 0


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m thawvm",
        description="Measures snapshots of a QEMU guest with a JVM, and prints Markdown tables. "
        "The status is 1 when a guest fails to run; a missed target does not change it.",
        epilog="$THAW_JDK names a JDK other than build/jdk. "
        "Snapshots go to $TMPDIR, else /var/tmp.",
    )
    parser.add_argument("--replay", action="store_true", help="measure jcrac vm instead")
    parser.add_argument("--guest", action="append", choices=GUESTS, help="only these guests")
    parser.add_argument("--jvm", action="append", choices=JVMS, help="only these JVMs")
    parser.add_argument(
        "--jobs",
        type=int,
        default=min(len(os.sched_getaffinity(0)), 4),
        metavar="N",
        help="guests at once, each with up to 1.5 GiB (default: one a core, at most 4)",
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options


def _describe() -> None:
    java = process.output([products.jdk() / "bin/java", "--version"]).splitlines()[1]
    qemu = process.output([system.tool(machine.QEMU), "--version"]).splitlines()[0]
    report.paragraph(
        f"{java}; {qemu}.\nA guest of 1 GiB and one CPU; a churned heap of {sizes.HEAP_MIB} MiB "
        "with 32 MiB live. Single runs."
    )


def _print(results: dict[tuple[str, str], Sizes]) -> None:
    report.table(
        ["Guest", "JVM", "Non-zero memory", "Sparse snapshot", "RSS before", "RSS of a clone"],
        (
            [GUESTS[guest], JVMS[jvm], *(report.size([size]) for size in result)]
            for (guest, jvm), result in results.items()
        ),
    )
    zeroed, as_is = (results.get(("plain", jvm)) for jvm in ("zero", "as-is"))
    ratio = zeroed.non_zero / as_is.non_zero if zeroed and as_is else None
    what = "Non-zero memory of a plain guest: zeroing / as is"
    report.targets([report.Target(what, ratio, _TARGET)])


if __name__ == "__main__":
    sys.exit(exit_status(main))
