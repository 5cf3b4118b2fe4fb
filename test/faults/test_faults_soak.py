# SPDX-License-Identifier: GPL-2.0-only
"""A long line of copies, each restored from the image of the one before, under load."""

from contextlib import closing
from statistics import median
from typing import NamedTuple

import pytest
from fault_load import Load

from thawbench import procfs

GENERATIONS = 500
WINDOW = 100
# The compilers and the collector move these a little either way. One mapping, or half a
# page, lost in each generation is beyond it.
NOISE = 1.02
# Left alone, the compilers are slow to reach code that runs only once in each generation,
# and their output grows the image. With these they have finished within the warm-up.
QUICK_WARM_UP = ["-XX:TieredStopAtLevel=1", "-XX:CompileThresholdScaling=0.05"]


class Census(NamedTuple):
    descriptors: int
    mappings: int
    allocated_kib: int
    apparent_kib: int


def take_census(site, copy):
    """The copy remembers what its original counted between its last request and the image."""
    sizes = procfs.allocated_size(site.image), procfs.apparent_size(site.image)
    return Census(*map(int, copy.get("/census").split()), *(size // procfs.KIB for size in sizes))


@pytest.mark.soak
def test_nothing_grows_from_generation_to_generation(site, capsys):
    server = site.start("later", *QUICK_WARM_UP)
    history, medians = [], []
    with closing(Load(server.port, "/ticket", clients=4)) as load:
        for generation in range(1, GENERATIONS + 1):
            load.await_responses(server.process)
            site.checkpoint(server)
            site.assert_tidy()
            server = site.restore(port=server.port)
            history.append(take_census(site, server))
            if generation % WINDOW == 0:
                medians.append(Census(*map(median, zip(*history[-WINDOW:], strict=True))))
                with capsys.disabled():
                    print(f"\nTo generation {generation}, {len(load.responses)} requests:", end=" ")
                    print(f"median {medians[-1]}", flush=True)
    load.assert_no_ticket_is_lost_or_repeated()
    site.assert_nothing_runs(but=server)

    # The first window is the warm-up.
    early, late = medians[1], medians[-1]
    assert late.descriptors <= early.descriptors
    assert late.mappings <= early.mappings * NOISE
    assert late.allocated_kib <= early.allocated_kib * NOISE
    assert late.apparent_kib <= early.apparent_kib * NOISE
