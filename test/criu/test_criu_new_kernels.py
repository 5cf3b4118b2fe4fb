# SPDX-License-Identifier: GPL-2.0-only
"""Kinds of memory that newer kernels have, and newer versions of glibc use."""

import pytest
from criu_lab import ZEROS

MADV_WIPEONFORK = 18


@pytest.mark.parametrize("policy", ["copy", "map"])
def test_guard_regions_come_back(lab, policy):
    process = lab.start()
    region = process.map(64)
    before, guarded, after = region[:30], region[30:33], region[33:]
    if process.guard(guarded) != 0:
        pytest.skip("the kernel has no guard regions")
    process.fill(before, 1)
    process.fill(after, 2)

    copy = process
    for _ in range(2):
        copy = lab.cycle(copy, lab.ranges({region: policy}))
        assert copy.holds(before, 1)
        assert copy.holds(after, 2)
        assert not any(copy.is_readable(guarded[page:].start) for page in range(guarded.pages))


def test_droppable_memory_keeps_its_flag_and_not_its_content(lab):
    process = lab.start()
    region = process.map(8, "droppable")
    if region.start == -1:
        pytest.skip("the kernel has no droppable mappings")
    process.fill(region, 1)

    copy = lab.cycle(process)

    assert copy.holds(region, ZEROS)
    assert {"dp", "wf"} <= copy.mappings(region)[0].flags


def test_memory_that_a_fork_wipes_is_wiped_in_a_copy(lab):
    process = lab.start()
    region = process.map(8, seed=1)
    process.advise(region, MADV_WIPEONFORK)

    copy = lab.cycle(process)

    # Under its old pid it is the same process, and no copy.
    assert copy.holds(region, ZEROS if lab.new_pids else 1)
    assert "wf" in copy.mappings(region)[0].flags
