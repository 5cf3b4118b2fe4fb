# SPDX-License-Identifier: GPL-2.0-only
"""The org.crac facade, which finds the JDK's API by reflection."""

import time
from pathlib import Path

import pytest

from thawlab import products
from thawlab.crac import CHECKPOINTED, Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process

CALLBACKS = ["before second", "before first", "after first", "after second"]


def lines(jvm: Process, *starts: str) -> list[str]:
    return [line for line in jvm.output().splitlines() if line.startswith(starts)]


def callbacks(jvm: Process) -> list[str]:
    return lines(jvm, "before ", "after ")


def bean_values(jvm: Process) -> list[int]:
    (line,) = lines(jvm, "bean ")
    return [int(word) for word in line.split()[1:]]


@pytest.mark.parametrize("version", ["1.4.0", "1.5.0"])
def test_binds(lab: Lab, crac: Crac, version: str) -> None:
    facade = lab.copy_in(products.artifact(f"org.crac:crac:{version}"))
    classes = lab.compile(Path(__file__).with_name("Facade.java"), "-cp", facade)
    folder, obstacle = lab.new_path("image"), lab.write("obstacle.txt", "")

    jvm = lab.java(*crac.flags(folder), "-cp", f"{classes}:{facade}", "Facade", obstacle)
    jvm.expect_exit(CHECKPOINTED)
    assert bean_values(jvm) == [-1, -1]
    assert callbacks(jvm) == [*CALLBACKS, *CALLBACKS[:2]]
    reasons = lines(jvm, "refused ")
    assert len(reasons) == 2
    assert any("second objects" in each for each in reasons)
    assert any("CheckpointOpenFileException" in each and str(obstacle) in each for each in reasons)

    image = Image(folder, jvm.pid, jvm.elapsed())
    complaint = "complained java.lang.IllegalStateException: first objects"
    for options, complaints in (([], []), (["-Dobjector=first"], [complaint])):
        earliest = time.time_ns() // 1_000_000
        copy = crac.restore(image, *options)
        copy.expect_exit()
        latest = time.time_ns() // 1_000_000
        assert callbacks(copy) == CALLBACKS[2:]
        assert lines(copy, "complained ") == complaints
        restore_time, uptime = bean_values(copy)
        assert earliest <= restore_time <= latest
        assert 0 <= uptime <= latest - earliest + 1
