# SPDX-License-Identifier: GPL-2.0-only
"""kill -9 of each process, at each step that it lives through."""

import os
import signal

import pytest
from fault_site import EARLIER, KEEP_RUNNING
from fault_steps import (
    CHECKPOINT_STEPS,
    CRIU_STEPS,
    ENGINE_STEPS,
    RESTORE_STEPS,
    HeldCheckpoint,
    HeldRestore,
)

from thawlab.crac import CHECKPOINTED
from thawlab.errors import LabError

LATER = "later"
KILLED = 128 + signal.SIGKILL


def kill_at(site, cleanup, step, role, flags=(KEEP_RUNNING,)):
    held = HeldCheckpoint(site, cleanup, step, LATER, *flags)
    os.kill(held.pid(role), signal.SIGKILL)
    held.release()
    return held


@pytest.mark.parametrize("step", CHECKPOINT_STEPS)
def test_the_checkpoint_goes_on_without_jcmd(site, cleanup, step):
    earlier = site.generations()
    held = kill_at(site, cleanup, step, "jcmd")
    held.jcmd.expect_exit(KILLED)
    held.server.process.wait_for("replacing the image", lambda: not earlier & site.generations())
    assert held.server.name() == LATER
    site.assert_recovers(LATER, held.server)


def test_the_jvm_ends_as_asked_without_jcmd(site, cleanup):
    held = kill_at(site, cleanup, "compiling", "jcmd", flags=())
    held.server.process.expect_exit(CHECKPOINTED)
    site.assert_recovers(LATER)


@pytest.mark.parametrize("step", CHECKPOINT_STEPS)
def test_a_killed_jvm_leaves_a_whole_image(site, cleanup, step):
    held = kill_at(site, cleanup, step, "jvm")
    held.server.process.expect_exit(KILLED)
    assert held.jcmd.wait() != 0, held.jcmd.output()
    site.assert_recovers(LATER if step == "callbacks" else EARLIER)


@pytest.mark.parametrize("step", ENGINE_STEPS)
def test_the_jvm_outlives_its_engine(site, cleanup, step):
    held = kill_at(site, cleanup, step, "engine")
    held.jcmd.expect_exit(1)
    assert "The engine ended early, by signal 9" in held.jcmd.output()
    assert held.server.name() == LATER
    assert len(site.generations()) == (1 if step == "lock" else 2)
    site.assert_recovers(EARLIER, held.server)


@pytest.mark.parametrize("step", CRIU_STEPS)
def test_the_jvm_outlives_criu(site, cleanup, step):
    held = kill_at(site, cleanup, step, "criu")
    held.jcmd.expect_exit(1)
    try:
        assert held.server.name() == LATER
    except LabError:
        # Threads that were left in CRIU's code may end the JVM. They must not hang it.
        if step != "criu-inside" or held.server.process.is_running():
            raise
        site.assert_recovers(EARLIER)
    else:
        assert "CRIU was ended by signal 9" in held.jcmd.output()
        site.assert_recovers(EARLIER, held.server)


@pytest.mark.parametrize("step", RESTORE_STEPS)
def test_a_killed_restore_leaves_nothing(site, cleanup, step):
    held = HeldRestore(site, cleanup, step)
    held.server.process.terminate(signal.SIGKILL)
    held.release()
    site.assert_recovers(EARLIER)
