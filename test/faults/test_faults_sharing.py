# SPDX-License-Identifier: GPL-2.0-only
"""Checkpoints and restores that meet in one directory."""

import os
import signal

import pytest
from fault_holds import is_awaited
from fault_site import EARLIER, KEEP_RUNNING
from fault_steps import HeldCheckpoint, HeldRestore


def queue_second(site):
    second = site.start("second", KEEP_RUNNING)
    jcmd = site.request(second)
    jcmd.wait_for("waiting for the directory", lambda: is_awaited(site.image))
    return second, jcmd


def test_two_checkpoints_take_turns(site, cleanup):
    first = HeldCheckpoint(site, cleanup, "criu-inside", "first", KEEP_RUNNING)
    second, jcmd = queue_second(site)
    assert site.restored_name() == EARLIER
    first.release()
    first.jcmd.expect_exit()
    jcmd.expect_exit()
    site.assert_tidy()
    assert first.server.name() == "first"
    first.server.process.terminate()
    site.assert_recovers("second", second)


def test_a_checkpoint_waits_for_the_criu_of_a_killed_one(site, cleanup):
    first = HeldCheckpoint(site, cleanup, "criu-inside", "first", KEEP_RUNNING)
    os.kill(first.pid("engine"), signal.SIGKILL)
    second, jcmd = queue_second(site)
    first.release()
    first.jcmd.expect_exit(1)
    jcmd.expect_exit()
    site.assert_tidy()
    assert first.server.name() == "first"
    first.server.process.terminate()
    site.assert_recovers("second", second)


def test_a_lock_that_stays_refuses_the_checkpoint(site, cleanup):
    held = HeldCheckpoint(site, cleanup, "lock", "later", KEEP_RUNNING)
    held.jcmd.expect_exit(1)
    assert "has held the directory's lock for 10 seconds" in held.jcmd.output()
    assert held.server.name() == "later"
    held.release()
    site.assert_recovers(EARLIER, held.server)


def test_a_signal_ends_the_wait_for_the_lock(site, cleanup):
    held = HeldCheckpoint(site, cleanup, "lock", "later")
    held.server.process.terminate()
    assert held.server.process.wait() == 128 + signal.SIGTERM
    assert held.jcmd.wait() != 0
    assert "10 seconds" not in held.jcmd.output()
    held.release()
    site.assert_recovers(EARLIER)


@pytest.mark.parametrize("step", ["criu-inside", "compiling"])
def test_a_restore_during_a_checkpoint_gets_the_earlier_image(site, cleanup, step):
    held = HeldCheckpoint(site, cleanup, step, "later", KEEP_RUNNING)
    copy = site.restore()
    assert copy.name() == EARLIER
    held.release()
    held.jcmd.expect_exit()
    site.assert_tidy()
    # The copy maps files that have been removed by now.
    assert copy.get("/ticket") == "1"
    copy.process.terminate()
    site.assert_recovers("later", held.server)


def test_a_checkpoint_spares_the_generation_that_a_restore_is_reading(site, cleanup):
    earlier = site.generations()
    held = HeldRestore(site, cleanup, "memory")
    server = site.start("later", KEEP_RUNNING)
    site.checkpoint(server, ends=False)
    assert earlier < site.generations()
    held.release()
    assert held.server.name() == EARLIER
    held.server.process.terminate()
    site.assert_recovers("later", server)


def test_restores_succeed_while_the_image_is_replaced_again_and_again(site):
    server = site.start("later", KEEP_RUNNING)
    names = [site.restored_name()]
    for _ in range(4):
        jcmd = site.request(server)
        while jcmd.is_running():
            names.append(site.restored_name())
        jcmd.expect_exit()
    assert set(names) == {EARLIER, "later"}
    assert names == sorted(names), "an image came back after it had been replaced"
    site.assert_recovers("later", server)
