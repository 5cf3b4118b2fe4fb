# SPDX-License-Identifier: GPL-2.0-only
"""Markdown on stdout, progress on stderr."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from thawlab.procfs import MIB

Samples = Sequence[float]


def progress(text: str) -> None:
    print(f"... {text}", file=sys.stderr, flush=True)


def paragraph(text: str) -> None:
    print(f"{text}\n", flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a table whose columns also line up as plain text. Short rows are filled up."""
    cells = [[*row, *[""] * (len(header) - len(row))] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = (" | ".join(map(str.ljust, row, widths)) for row in cells)
    paragraph("\n".join(f"| {line} |" for line in lines))


def figure(samples: Samples, unit: str = "", scale: float = 1, digits: int = 0) -> str:
    """Formats the median, and the range if it shows at that precision."""
    if not samples:
        return ""
    middle, low, high = (f"{pick(samples) * scale:.{digits}f}" for pick in (median, min, max))
    return f"{middle} {unit}".strip() + ("" if low == high else f" ({low} to {high})")


def duration(seconds: Samples) -> str:
    if seconds and median(seconds) >= 1:
        return figure(seconds, "s", digits=2)
    return figure(seconds, "ms", scale=1000)


def size(byte_counts: Samples) -> str:
    return figure(byte_counts, "MiB", scale=1 / MIB)


def ratio(samples: Samples, baseline: Samples) -> float | None:
    """Returns the ratio of the medians, or None when a side was skipped."""
    return median(samples) / median(baseline) if samples and baseline else None


@dataclass(frozen=True)
class Target:
    what: str
    value: float | None
    limit: float
    at_least: bool = False

    def row(self) -> list[str]:
        bound = f"at {'least' if self.at_least else 'most'} {self.limit:g}"
        if self.value is None:
            return [self.what, "", bound, "skipped"]
        met = self.value >= self.limit if self.at_least else self.value <= self.limit
        return [self.what, f"{self.value:.3f}", bound, "met" if met else "**missed**"]


def targets(all_targets: Iterable[Target]) -> None:
    table(["Target", "Ratio", "Limit", "Result"], (target.row() for target in all_targets))
