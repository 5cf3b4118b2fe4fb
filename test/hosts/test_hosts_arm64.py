# SPDX-License-Identifier: GPL-2.0-only
"""The aarch64 JDK under emulation. Images go from one guest to the next on a shared disk."""

from contextlib import contextmanager
from pathlib import Path

import host_debian
import host_guest
import pytest
from host_copies import checkpoint, checkpoint_and_three_copies, plain_and_packed, refusal, restore
from host_glibc import GLIBC_2_41_ARM64
from host_guest import SHARED
from host_kernels import LINUX_6_12_ARM64
from host_large_pages import LINUX_64K
from host_runtime import gather, link_foreign_runtime, make_disk, shipped

from thaw import deb, process
from thaw.architecture import AARCH64
from thawlab.crac import CHECKPOINTED

ARMV8_0, NEOVERSE_N1 = "cortex-a57", "neoverse-n1"
# The emulator's own cipher for pointers is much faster than the architecture's.
SIGNING, NOT_SIGNING = "max,sme=off,pauth-impdef=on", "max,sme=off,pauth=off"
VECTORS = ["-Dvectors=true", "-XX:TieredStopAtLevel=4", "-XX:-TieredCompilation", "-Xbatch"]
VECTORS += ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Copy::add"]

pytestmark = pytest.mark.arm64


@pytest.fixture(scope="module")
def boot(module_lab):
    lab = module_lab
    tree = host_guest.make_tree(lab, GLIBC_2_41_ARM64, link_foreign_runtime(lab, AARCH64), True)

    @contextmanager
    def boot(cpu, shared=None, kernel=LINUX_6_12_ARM64):
        with host_guest.boot(lab, kernel, tree, ["ext4"], shared, cpu=cpu, timeout=600) as roots:
            assert roots["ext4"].run("uname -m") == "aarch64"
            yield roots["ext4"]

    return boot


@pytest.fixture(scope="module")
def root(boot):
    with boot(NEOVERSE_N1) as root:
        yield root


@pytest.fixture
def shared(lab):
    return make_disk(lab, "ext4", "512M")


@plain_and_packed
def test_a_checkpoint_and_three_copies(root, packed):
    checkpoint_and_three_copies(root, packed)


@pytest.mark.parametrize("collector", ["Parallel", "G1", "Z", "Shenandoah"])
def test_each_other_collector(root, collector):
    checkpoint(root, f"{root.folder}/{collector}", collector=collector)
    restore(root, f"{root.folder}/{collector}", 2)


def test_the_doctor_finds_the_host_fit(root):
    findings = root.run(f"{root.jdk}/bin/jcrac doctor {root.folder}").splitlines()
    assert [line.split() for line in findings[:2]] == [["Checkpoint", "yes"], ["Restore", "yes"]]


def test_an_image_moves_to_a_newer_cpu_and_not_to_an_older(boot, shared):
    with boot(ARMV8_0, shared) as old:
        checkpoint(old, f"{SHARED}/old")
    with boot(NEOVERSE_N1, shared) as new:
        restore(new, f"{SHARED}/old", 2)
        checkpoint(new, f"{SHARED}/new", "-XX:CPUFeatures=generic")
    with boot(ARMV8_0, shared) as old:
        # The level has kept the compilers from fphp, but it cannot keep libraries from these.
        assert "this CPU lacks atomics idc;" in refusal(old, f"{SHARED}/new")


def test_a_copy_has_the_vector_length_and_the_keys_of_its_original(boot, shared):
    with boot(f"{NOT_SIGNING},sve256=on", shared) as root:
        checkpoint(root, f"{SHARED}/unsigned")
    with boot(f"{SIGNING},sve256=on", shared) as root:
        checkpoint(root, f"{SHARED}/signed", *VECTORS)
        features = root.run(f"{root.jdk}/bin/jcrac inspect {SHARED}/signed").split()
        assert {"paca", "sve-256"} <= set(features)
    with boot(f"{SIGNING},sve512=on", shared) as root:
        assert root.run("cat /proc/sys/abi/sve_default_vector_length") == "64"
        restore(root, f"{SHARED}/signed", 2)
        restore(root, f"{SHARED}/unsigned", 2)
    with boot(f"{NOT_SIGNING},sve128=on", shared) as root:
        assert "this CPU lacks paca pacg sve-256;" in refusal(root, f"{SHARED}/signed")


def test_an_image_of_another_architecture_is_refused(lab, boot):
    classes, image = lab.compile(Path(__file__).with_name("Copy.java")), lab.new_path("image")
    lab.java(f"-XX:CRaCCheckpointTo={image}", "-Xmx32m", "-cp", classes, "Copy").expect_exit(
        CHECKPOINTED
    )
    with boot(NEOVERSE_N1, make_disk(lab, "ext4", "256M", gather(lab, {"image": image}))) as root:
        message = refusal(root, f"{SHARED}/image")
    assert "it is for x86_64 with pages of 4 KiB, and this host is aarch64" in message


def test_pages_of_64_kib(boot, shared):
    with boot(NEOVERSE_N1, shared, LINUX_64K) as root:
        assert root.run("grep -m1 KernelPageSize /proc/self/smaps").split()[1] == "64"
        checkpoint_and_three_copies(root, packed=False)
        checkpoint_and_three_copies(root, packed=True)
        # Its chunks are smaller than a page, and are unpacked on demand.
        checkpoint(root, f"{SHARED}/large", "-XX:+CRaCImageCompression")
        restore(root, f"{SHARED}/large", 2, "-XX:CRaCEngineOptions=cache_limit=0")
    with boot(NEOVERSE_N1, shared) as root:
        message = refusal(root, f"{SHARED}/large")
    assert (
        "for aarch64 with pages of 64 KiB, and this host is aarch64 with pages of 4 KiB" in message
    )


def test_the_package_makes_its_archive_of_classes(lab):
    """The host unpacks it, which is slow under emulation, and the guest runs its scripts."""
    tree = host_guest.make_tree(lab, GLIBC_2_41_ARM64, lab.new_folder("no-jdk"), bare=True)
    dpkg = host_debian.unpack("dpkg-trixie", "trixie", ["dpkg"], None, AARCH64)
    unpacked = lab.new_path("package")
    process.output(["dpkg-deb", "--raw-extract", shipped("*_arm64.deb"), unpacked])
    process.output(["cp", "--archive", "--link", f"{unpacked}/.", tree / "root"])
    process.output(["cp", dpkg / "usr/bin/update-alternatives", tree / "root/usr/bin"])

    with host_guest.boot(lab, LINUX_6_12_ARM64, tree, ["ext4"], cpu=ARMV8_0, timeout=600) as roots:
        root = roots["ext4"]
        root.jdk = "/usr"
        root.run_as_root("mkdir -p /etc/alternatives /var/log && /DEBIAN/postinst configure")
        assert "sharing" in root.run("/usr/bin/java -Xshare:on -version 2>&1")
        checkpoint_and_three_copies(root, packed=False)
        root.run_as_root("/DEBIAN/prerm remove")
        root.run(f"[ ! -L /usr/bin/java ] && [ ! -e {deb.home(AARCH64)}/lib/server/classes.jsa ]")
