# SPDX-License-Identifier: GPL-2.0-only
"""Counts of test results."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from thaw.report import say


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"

    def checked(self, suite: str, status: int) -> "Tally":
        """Counts one failure for a suite that crashed or ran nothing."""
        if self.failed or (self.passed and status == 0):
            return self
        say(f"{suite} {'failed' if self.passed else 'ran no test'}; it exited with {status}.")
        return replace(self, failed=1)


def from_junit(report: Path) -> Tally:
    """Reads the XML that pytest and GoogleTest write. A crash leaves none, or half of it."""
    try:
        cases = ElementTree.parse(report).iter("testcase")
    except (FileNotFoundError, ElementTree.ParseError):
        return Tally()
    return Tally(**Counter(map(_outcome, cases)))


def _outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"
