# SPDX-License-Identifier: GPL-2.0-only
"""Checkpoints that meet native code in the middle of a call."""

import subprocess
from pathlib import Path

import pytest
from program_site import Program

from thawlab import procfs
from thawlab.crac import CHECKPOINTED

HERE = Path(__file__).parent
CALLS = {
    "compute": 'thread "worker", in the native method Natives.compute, has not returned',
    "sleepWithLock": 'thread "worker", in the native method Natives.sleepWithLock, holds',
    "startThreadWithLock": 'the native thread "janitor" holds',
    "load": 'thread "worker", in System.load, called by Natives.call,',
}


@pytest.fixture(scope="module")
def built(module_lab):
    library = module_lab.folder / "libnatives.so"
    flags = ["-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, HERE / "natives.c", "-o", library], check=True)
    return module_lab.compile(HERE / "Natives.java"), library


def start_inside(lab, built, call):
    classes, library = built
    if call.startswith("load"):
        lab.write("slow-initializer", "")
    program = Program(lab, classes)
    jvm = program.start("Natives", call, library)
    jvm.wait_for_output("INSIDE")
    return program, jvm


def assert_copies_work(lab, program):
    for copy in [program.restore(f"-Duntil={lab.folder}") for _ in range(2)]:
        copy.expect_exit()
        assert f"USED {copy.pid}" in copy.output()


@pytest.mark.parametrize("call", CALLS)
def test_a_call_that_lasts_is_named_and_one_that_ends_is_awaited(lab, built, call):
    program, jvm = start_inside(lab, built, call)
    assert CALLS[call] in program.refusal(jvm)
    assert not (program.image / "crac-manifest").exists()

    jcmd = lab.jcmd(jvm, "JDK.checkpoint")
    lab.run(["sh", "-c", "sleep 3; touch return"])
    jcmd.expect_exit()
    jvm.expect_exit(CHECKPOINTED)
    assert_copies_work(lab, program)


def test_a_load_is_named_beside_one_that_waits_for_it(lab, built):
    program, jvm = start_inside(lab, built, "loadBeforeMain")
    jvm.wait_for_output("MAIN LOADS")
    assert f"called by Natives.main, or {CALLS['load']} has not returned" in program.refusal(jvm)


def test_a_thread_that_only_blocks_is_no_obstacle(lab, built):
    program, jvm = start_inside(lab, built, "sleepWithoutLock")
    program.checkpoint(jvm)
    lab.write("return", "")
    assert_copies_work(lab, program)


def test_a_signal_ends_the_wait(lab, built):
    _, jvm = start_inside(lab, built, "compute")
    jcmd = lab.jcmd(jvm, "JDK.checkpoint")
    jcmd.wait_for("the request", lambda: "CRaC Checkpoint" in procfs.thread_names(jvm.pid))
    lab.run(["sleep", "1"])
    jvm.terminate()
    assert jvm.wait() == 143
    assert jcmd.wait() != 0
    assert "After 10 seconds" not in jcmd.output()


def test_sqlite_in_queries_that_follow_each_other(lab, program):
    original = program.start("thaw.test.programs.Queries", "jdbc:sqlite::memory:", "10000000")
    original.wait_for_output("READY")
    program.checkpoint(original)
    for copy in [program.restore(f"-Duntil={lab.folder}") for _ in range(2)]:
        copy.expect_exit()
        assert "COUNTED 10000000" in copy.output()
