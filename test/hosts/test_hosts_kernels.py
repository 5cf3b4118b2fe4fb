# SPDX-License-Identifier: GPL-2.0-only
"""The JDK that is shipped, on Debian's kernels. Each host boots once for all its file systems."""

import host_guest
import pytest
from host_copies import checkpoint_and_three_copies, plain_and_packed
from host_glibc import GLIBC_2_28, GLIBC_2_31, GLIBC_2_34, GLIBC_2_36, GLIBC_2_41, GLIBC_2_43
from host_guest import FILE_SYSTEMS
from host_kernels import LINUX_5_10, LINUX_6_1, LINUX_6_12, LINUX_7

from thawlab.lab import Lab

# On 5.10, ptrace cannot see the rseq area that glibc 2.36 registers.
HOSTS = [
    (LINUX_5_10, GLIBC_2_28),
    (LINUX_5_10, GLIBC_2_31),
    (LINUX_5_10, GLIBC_2_36),
    (LINUX_6_1, GLIBC_2_34),
    (LINUX_6_1, GLIBC_2_36),
    (LINUX_6_12, GLIBC_2_41),
    (LINUX_7, GLIBC_2_43),
]

pytestmark = pytest.mark.hosts


@pytest.fixture(scope="module", params=HOSTS, ids=[f"{linux}-{glibc}" for linux, glibc in HOSTS])
def roots(request, portable_runtime):
    kernel, glibc = request.param
    with Lab() as lab:
        tree = host_guest.make_tree(lab, glibc, portable_runtime, bare=True)
        with host_guest.boot(lab, kernel, tree, FILE_SYSTEMS) as roots:
            glibc.check(roots["ext4"])
            yield roots


@plain_and_packed
@pytest.mark.parametrize("file_system", FILE_SYSTEMS)
def test_a_checkpoint_and_three_copies(roots, file_system, packed):
    root = roots[file_system]
    assert root.run("awk '$2 == \"/\" { print $3 }' /proc/mounts") == file_system
    checkpoint_and_three_copies(root, packed)


def test_eventfds_keep_their_modes_and_counts_in_the_original_and_a_copy(roots):
    """Before 6.5 the kernel does not show the mode, and CRIU has to try each of them."""
    root = roots["ext4"]
    java, image = f"{root.jdk}/bin/java", f"{root.folder}/counters"
    options = "-XX:CRaCResources=auto -XX:CRaCEngineOptions=keep_running -Xmx32m"
    options += f" --enable-native-access=ALL-UNNAMED -XX:CRaCCheckpointTo={image}"
    reads = str([[2], [3], [4], [1] * 2, [1] * 3, [1] * 4])

    assert reads in root.run(f"{java} {options} -cp {root.classes} Counters")
    assert reads in root.run(f"{java} -XX:CRaCRestoreFrom={image}")


def test_the_doctor_finds_the_host_fit(roots):
    root = roots["overlay"]
    findings = root.run(f"{root.jdk}/bin/jcrac doctor {root.folder}").splitlines()
    assert [line.split() for line in findings[:2]] == [["Checkpoint", "yes"], ["Restore", "yes"]]
