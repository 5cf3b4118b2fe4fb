# SPDX-License-Identifier: GPL-2.0-only
"""Counts of test results."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree

from thaw.report import listing, say


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    skips: tuple[str, ...] = field(default=(), compare=False)
    """For each skipped test, its name and its reason."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.skips + other.skips,
        )

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"

    def checked(self, suite: str, status: int) -> "Tally":
        """Counts one failure for a suite that crashed or ran nothing."""
        if self.failed or (self.passed and status == 0):
            return self
        say(f"{suite} {'failed' if self.passed else 'ran no test'}; it exited with {status}.")
        return replace(self, failed=1)

    def allowing_only(self, reasons: Path) -> "Tally":
        """Counts a skipped test as failed, unless a line of that file is part of its reason."""
        lines = reasons.read_text().splitlines()
        allowed = [line for line in lines if line and not line.startswith("#")]
        others = [skip for skip in self.skips if not any(part in skip for part in allowed)]
        if others:
            say(f"These count as failed, since {reasons.name} lacks their reason:{listing(others)}")
        return Tally(self.passed, self.failed + len(others), self.skipped - len(others))


def from_junit(report: Path) -> Tally:
    """Reads the XML that pytest and GoogleTest write. A crash leaves none, or half of it."""
    try:
        cases = list(ElementTree.parse(report).iter("testcase"))
    except (FileNotFoundError, ElementTree.ParseError):
        return Tally()
    counts = Counter(map(_outcome, cases))
    skips = tuple(_describe_skip(case) for case in cases if _outcome(case) == "skipped")
    return Tally(counts["passed"], counts["failed"], counts["skipped"], skips)


def _describe_skip(case: ElementTree.Element) -> str:
    reasons = (skip.get("message", "") for skip in case.iter("skipped"))
    return f"{case.get('classname')}.{case.get('name')}: {' '.join(reasons)}"


def _outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"
