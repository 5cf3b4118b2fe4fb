# SPDX-License-Identifier: GPL-2.0-only
"""A full disk: a small tmpfs, in a mount namespace that an ordinary user has made."""

import os
from pathlib import Path

import pytest
from fault_site import EARLIER, KEEP_RUNNING, Site

from thawlab.procfs import KIB, MIB

UNSHARE = ["unshare", "--user", "--map-current-user", "--keep-caps", "--mount"]
MOUNT = 'mount -t tmpfs -o size=160m,nr_inodes=300 disk "$0" && echo MOUNTED && exec sleep infinity'


@pytest.fixture
def site(lab, server_classes):
    disk = lab.new_folder("disk")
    if lab.start([*UNSHARE, "mount", "-t", "tmpfs", "disk", disk]).wait() != 0:
        pytest.skip("this user cannot mount in a namespace of its own")
    keeper = lab.start([*UNSHARE, "sh", "-c", MOUNT, disk])
    keeper.wait_for_output("MOUNTED")
    enter = ["nsenter", f"--target={keeper.pid}", "--user", "--preserve-credentials", "--mount"]
    view = Path(f"/proc/{keeper.pid}/root{disk}/image")
    return Site(lab, server_classes, disk / "image", [*enter, "env", "-C", lab.folder], view)


def take_blocks(site, ballast, left):
    disk = os.statvfs(ballast)
    site.lab.run(["fallocate", "-l", str(disk.f_bavail * disk.f_frsize - left), ballast / "file"])


def take_inodes(site, ballast, left):
    site.lab.run(["touch", *(ballast / str(n) for n in range(os.statvfs(ballast).f_favail - left))])


@pytest.mark.parametrize(
    ("take", "amounts"),
    [
        # The disk fills up at CRIU's first file, among its small files, and among the pages.
        (take_blocks, [0, 16 * KIB, 4 * MIB]),
        # At the generation, at its marker, and at one of CRIU's files.
        (take_inodes, [0, 1, 8]),
    ],
    ids=["blocks", "inodes"],
)
def test_a_full_disk_refuses_the_checkpoint(site, take, amounts):
    earlier = site.generations()
    server = site.start("later", KEEP_RUNNING)
    ballast = site.image.with_name("ballast")
    for left in amounts:
        site.lab.run(["mkdir", ballast])
        take(site, ballast, left)
        jcmd = site.request(server)
        jcmd.expect_exit(1)
        assert "No space left on device" in jcmd.output(), f"with {left} left"
        assert server.name() == "later"
        assert site.generations() == earlier
        assert site.restored_name() == EARLIER
        site.lab.run(["rm", "-r", ballast])
    site.assert_recovers(EARLIER, server)
