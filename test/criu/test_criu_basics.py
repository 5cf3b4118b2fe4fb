# SPDX-License-Identifier: GPL-2.0-only
"""The bundled binary, current kernels and huge pages."""

import mmap
import re
import socket
import subprocess
from pathlib import Path

import pytest


def test_needs_only_libc(programs):
    dynamic = subprocess.check_output(["readelf", "-d", programs / "criu"], text=True)
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)
    of_glibc = {"libc.so.6", "libdl.so.2", "libpthread.so.0"}
    assert {"libc.so.6"} <= {name for name in needed if not name.startswith("ld-")} <= of_glibc


def check_listener_survives(lab, version, criu="criu"):
    host, family = ("::1", socket.AF_INET6) if version == 6 else ("127.0.0.1", socket.AF_INET)
    try:
        socket.create_server((host, 0), family=family).close()
    except OSError:
        pytest.skip(f"{host} is not configured")
    process = lab.start()
    port = process.listen_tcp(version)

    process = lab.restore(lab.dump(process, criu=criu), criu=criu)

    with socket.create_connection((host, port)) as client:
        client.sendall(b"\x07")
        assert process.read_byte(process.accept_tcp()) == 7


@pytest.mark.parametrize("version", [4, 6])
def test_tcp_listener(root, version):
    check_listener_survives(root, version)


def test_tcp_listener_with_only_the_kernel_patches(root):
    check_listener_survives(root, 4, "criu-stock")


def map_huge(process):
    setting = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    if not setting.exists() or "[never]" in setting.read_text():
        pytest.skip("transparent huge pages are off")
    region = process.map(4096)
    process.advise(region, mmap.MADV_HUGEPAGE)
    process.fill(region[:2048], 1)
    if process.pages_counted_as("AnonHugePages", region) < 2048:
        pytest.skip("the kernel has no huge pages to spare")
    return region


@pytest.mark.parametrize("policy", ["copy", "map"])
def test_huge_pages_come_back_and_the_empty_part_stays_empty(lab, policy):
    process = lab.start()
    region = map_huge(process)

    process = lab.cycle(process, "--skip-zero", lab.ranges({region: policy}))

    assert process.pages_counted_as("AnonHugePages", region) > 0
    assert process.resident(region[2048:]) == 0
    assert process.holds(region[:2048], 1)


def test_huge_pages_come_back_in_a_parent_process(root):
    process = root.start()
    region = map_huge(process)
    process.fork()

    process = root.cycle(process)

    assert process.pages_counted_as("AnonHugePages", region) > 0
    assert process.holds(region[:2048], 1)
