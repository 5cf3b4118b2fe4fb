# SPDX-License-Identifier: GPL-2.0-only
"""Kernels and sandboxes that lack something, emulated by a seccomp filter."""

import os
import socket

import pytest
from platform_host import FALL_BACK

from thawlab.crac import CHECKPOINTED

ONE_ARENA = ["env", "MALLOC_ARENA_MAX=1"]


def pinned(index):
    cpu = sorted(os.sched_getaffinity(0))[index]
    return ["taskset", "--cpu-list", str(cpu)], f"-Dcpu={cpu}"


@pytest.mark.parametrize("flags", [[], ["-XX:+CRaCImageCompression"]], ids=["plain", "packed"])
def test_copies_work_without_pr_set_mm_map(host, without, flags):
    host.checkpoint(*flags, under=ONE_ARENA)
    host.assert_copies_work(under=without("mm-map"))
    host.assert_works()


def test_a_copy_without_pr_set_mm_map_makes_an_image_for_any_host(host, without):
    host.checkpoint(under=ONE_ARENA)
    again = ["-Dagain=true", f"-XX:CRaCCheckpointTo={host.image}"]
    host.restore(*again, under=without("mm-map")).expect_exit(CHECKPOINTED)

    host.assert_works()
    host.assert_works(under=without("mm-map"))


def test_rseq_survives_a_kernel_that_cannot_report_it(host, without):
    host.checkpoint(under=[*pinned(0)[0], *without("rseq-configuration")])
    under, expectation = pinned(-1)
    host.assert_copies_work(expectation, under=under)


def test_copies_do_without_rseq_and_huge_pages(host, without):
    host.checkpoint("-XX:+UseTransparentHugePages", under=pinned(0)[0])
    under, expectation = pinned(-1)
    host.assert_copies_work(expectation, under=[*under, *without("rseq", "huge-pages")])


def test_a_checkpoint_and_copies_need_no_netlink(host, without):
    host.checkpoint(under=without("netlink"))
    host.assert_copies_work(under=without("netlink"))


def test_a_copy_without_ipv6_keeps_its_listener_and_makes_new_sockets(lab, host, without):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this host has no IPv6")
    policy = lab.write("policy", "type: socket\nlistening: true\naction: reopen\nwarn: false\n")
    host.checkpoint("-Dlisten=true", f"-Djdk.crac.resource-policies={policy}")

    host.assert_works(under=without("ipv6"))
    host.assert_works()


def test_the_last_step_of_a_restore_can_still_fall_back(host, without):
    host.checkpoint()
    host.assert_works(under=without("robust-list"))
    denied = host.restore(under=without("bare-threads"))
    denied.expect_exit(1)
    (line,) = denied.output().splitlines()
    assert line.startswith("Error: cannot restore from") and "thread" in line

    started = host.restore(FALL_BACK, "-Dplain=true", *host.main, under=without("bare-threads"))
    started.expect_exit()
    assert started.output().splitlines()[1:] == ["STARTED"]


def test_a_sandbox_with_fewer_addresses_is_named(lab, host, without):
    host.checkpoint()
    sandbox = without("high-addresses")
    jvm = host.restore(FALL_BACK, "-Dplain=true", *host.main, under=sandbox)
    jvm.expect_exit()
    warning, started = jvm.output().splitlines()
    assert "keeps the highest addresses" in warning and started == "STARTED"

    doctor = lab.start([*sandbox, lab.tool("jcrac"), "doctor"])
    doctor.expect_exit(1)
    assert "keeps the highest addresses" in doctor.output()


def test_a_restore_without_room_for_its_memory_says_so_and_falls_back(host):
    host.checkpoint("-Xmx16g")
    limit = ["prlimit", f"--as={8 << 30}"]
    jvm = host.restore(FALL_BACK, "-Xmx64m", "-Dplain=true", *host.main, under=limit)
    jvm.expect_exit()
    assert "there is no room for its memory" in jvm.output()
    assert jvm.output().endswith("STARTED\n")


@pytest.mark.parametrize(
    ("ability", "cause"),
    [
        ("ptrace", "this host has no ptrace"),
        ("ptrace-allowed", "the seccomp profile denies ptrace"),
        ("tid-address", "it lacks CONFIG_CHECKPOINT_RESTORE"),
    ],
)
def test_the_doctor_names_what_prevents_a_checkpoint(lab, without, ability, cause):
    doctor = lab.start([*without(ability, "mm-map"), lab.tool("jcrac"), "doctor"])
    doctor.expect_exit(1)
    assert cause in doctor.output().splitlines()[0]
    assert "lacks PR_SET_MM_MAP" in doctor.output()
