# SPDX-License-Identifier: GPL-2.0-only
"""A long line of copies, each restored from the image of the one before, under load."""

import re
from collections import Counter
from contextlib import closing
from statistics import median
from typing import NamedTuple

import pytest
from fault_load import Load

from thawlab import procfs

WINDOWS = 5
# The compilers and the collector move the sizes a little either way. With C1 alone, half a page
# lost in each copy is beyond it.
NOISE = 1.02
# Each hole in malloc's memory splits a mapping. With C1, one lost in every 8 copies is beyond it.
MAPPING_NOISE = 1.1
# Left alone, the compilers are slow to reach code that runs only once in each copy.
QUICK_WARM_UP = "-XX:CompileThresholdScaling=0.05"
# HotSpot cannot free its description of a cgroup, which would hide as large a loss.
NO_CGROUPS = "-XX:-UseContainerSupport"
# C1 finishes within the warm-up. C2 never does. Its output grows the image, and its scratch
# memory leaves holes, until its threads have been through all of malloc's arenas.
COMPILERS = [
    pytest.param(1, [NO_CGROUPS], 100, NOISE, id="C1"),
    pytest.param(4, [], 30, 1.2, id="C2"),
]


class Census(NamedTuple):
    descriptors: int
    mappings: int
    allocated_kib: int
    apparent_kib: int


def take_census(site, copy):
    """The copy remembers what its original counted between its last request and the image."""
    sizes = procfs.allocated_size(site.image), procfs.apparent_size(site.image)
    return Census(*map(int, copy.get("/census").split()), *(size // procfs.KIB for size in sizes))


def ask(site, copy, command):
    return site.lab.run([site.lab.tool("jcmd"), str(copy.process.pid), command])


def count_objects(site, copy):
    counts, table = Counter(), ask(site, copy, "GC.class_histogram")
    for count, name in re.findall(r"\d+: +(\d+) +\d+ +(\S+)", table):
        counts[name] += int(count)
    return counts


@pytest.mark.soak
@pytest.mark.parametrize(("level", "flags", "window", "growth"), COMPILERS)
def test_nothing_grows_from_copy_to_copy(site, capsys, level, flags, window, growth):
    server = site.start("later", QUICK_WARM_UP, f"-XX:TieredStopAtLevel={level}", *flags)
    history, medians, objects = [], [], []
    with closing(Load(server.port, "/ticket", clients=4)) as load:
        for number in range(1, WINDOWS * window + 1):
            load.await_responses(server.process)
            site.checkpoint(server)
            site.assert_tidy()
            server = site.restore(port=server.port)
            history.append(take_census(site, server))
            if number % window == 0:
                medians.append(Census(*map(median, zip(*history[-window:], strict=True))))
                objects.append(count_objects(site, server))
                with capsys.disabled():
                    print(f"\nTo copy {number}, {len(load.responses)} requests:", end=" ")
                    print(f"median {medians[-1]}", flush=True)
    load.assert_no_ticket_is_lost_or_repeated()
    methods = ask(site, server, "Compiler.codelist")
    assert max(int(line.split()[1]) for line in methods.splitlines()[1:]) == level
    site.assert_nothing_runs(but=server)

    # The first window is the warm-up.
    early, late = medians[1], medians[-1]
    assert objects[1]["java.lang.String"] > 0
    assert not [name for name, gain in (objects[-1] - objects[1]).items() if gain >= window]
    assert late.descriptors <= early.descriptors
    assert late.mappings <= early.mappings * max(growth, MAPPING_NOISE)
    assert late.allocated_kib <= early.allocated_kib * growth
    assert late.apparent_kib <= early.apparent_kib * growth
