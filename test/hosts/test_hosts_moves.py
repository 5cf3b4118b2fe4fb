# SPDX-License-Identifier: GPL-2.0-only
"""An image that is made on one kernel, and restored on another, whose vdso differs."""

import host_guest
import pytest
from host_copies import checkpoint, three_copies
from host_glibc import GLIBC_2_36
from host_kernels import LINUX_5_10, LINUX_6_1, LINUX_6_12, LINUX_7
from host_runtime import make_disk

IMAGE = f"{host_guest.SHARED}/image"

pytestmark = pytest.mark.hosts


@pytest.fixture(scope="module")
def tree(module_lab, runtime):
    return host_guest.make_tree(module_lab, GLIBC_2_36, runtime)


@pytest.mark.parametrize(
    ("source", "target"),
    [(LINUX_6_1, LINUX_6_12), (LINUX_5_10, LINUX_7), (LINUX_7, LINUX_5_10)],
    ids=str,
)
def test_an_image_moves_to_another_kernel(lab, tree, source, target):
    shared = make_disk(lab, "ext4", "256M")
    with host_guest.boot(lab, source, tree, ["ext4"], shared) as roots:
        checkpoint(roots["ext4"], IMAGE, "-Dclocks=true", "--enable-native-access=ALL-UNNAMED")

    with host_guest.boot(lab, target, tree, ["overlay"], shared) as roots:
        root = roots["overlay"]
        start = int(root.run("date +%s"))
        copies = three_copies(root, IMAGE)
        end = int(root.run("date +%s"))
    for copy in copies:
        assert int(copy["resolution"]) == int(copy["kernelResolution"]) > 0
        assert start <= int(copy["seconds"]) <= end
