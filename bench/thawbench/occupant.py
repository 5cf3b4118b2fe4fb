# SPDX-License-Identifier: GPL-2.0-only
"""bench/occupant as a workload: a heap with a known amount of live data."""

from thawlab import products
from thawlab.lab import Lab
from thawlab.process import Process


class Occupant:
    """Starts JVMs that all watch one request file, so one at a time."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._classes = lab.compile(products.CHECKOUT / "bench/occupant/Occupant.java")
        self._request = lab.new_path("request")

    def start(
        self, *flags: str, live_mib: int, garbage_mib: int = 0, privileged: bool = False
    ) -> Process:
        """Returns once the heap is filled."""
        program = ["Occupant", str(live_mib), str(garbage_mib), str(self._request)]
        if any(flag.startswith("-XX:CRaC") for flag in flags):
            flags = (*flags, f"-XX:CRaCMayChange={self._request}")
        jvm = self._lab.java(*flags, "-cp", self._classes, *program, privileged=privileged)
        self.verify(jvm)
        return jvm

    def verify(self, jvm: Process) -> None:
        """Returns once the JVM has read all its live data, and found it intact."""
        self._request.touch()
        jvm.wait_for("verifying its data", lambda: not self._request.exists())
