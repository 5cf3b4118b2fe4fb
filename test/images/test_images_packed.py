# SPDX-License-Identifier: GPL-2.0-only
"""Writing and restoring packed images."""

import os
import re
import signal
from pathlib import Path

import pytest
from keeper_image import Image, Keys

from thawlab import procfs
from thawlab.crac import CHECKPOINTED
from thawlab.lab import is_root


@pytest.fixture
def lazy(packed):
    """A signed image, whose pages are checked and unpacked while its copy runs."""
    keys = Keys(packed.lab, "signer")
    packed.jcrac("sign", "--key", keys.secret)
    packed.restore_flags = (keys.trusts,)
    if "Lazy unpacking                     no" in packed.jcrac("doctor"):
        pytest.skip("this host does not allow lazy unpacking")
    return packed


@pytest.mark.parametrize(
    ("flags", "compression"),
    [
        (["-XX:+CRaCImageCompression"], "lz4"),
        (["-XX:CRaCEngineOptions=compression=zstd"], "zstd"),
        (["-XX:+CRaCImageCompression", "-XX:CRaCEngineOptions=compression=none"], "none"),
        (["-XX:+CRaCImageCompression", "-XX:+UseZGC"], "lz4"),
        (["-XX:+CRaCImageCompression", "-XX:+UseG1GC", "-XX:+UseTransparentHugePages"], "lz4"),
        (["-XX:+CRaCImageCompression", "-XX:CRaCHeapRelease=zero"], "lz4"),
    ],
)
def test_a_checkpoint_packs(module_lab, classes, flags, compression):
    image = Image.make(module_lab, classes, *flags)

    assert image.inspect()["compression"] == compression
    assert bool(list(image.generation.glob("pages-*.img"))) == (compression == "none")
    image.assert_restores()
    image.assert_restores("-XX:CRaCEngineOptions=direct_map=false")


def test_an_unknown_compression_is_refused_at_the_start(lab):
    jvm = lab.java("-XX:CRaCEngineOptions=compression=gzip", "-version")
    jvm.expect_exit(1)
    assert "lz4, zstd or none, not 'gzip'" in jvm.output()


@pytest.mark.parametrize(("compression", "kib"), [("lz4", 4), ("lz4", 256), ("zstd", 64)])
def test_pack_and_unpack_give_the_same_bytes(original, image, compression, kib):
    image.jcrac("pack", "--compression", compression, "--chunk-size", str(kib))
    report = image.inspect()
    assert (report["compression"], report["chunkSize"]) == (compression, kib << 10)
    assert report["onDisk"] < original.inspect()["onDisk"] / 2
    image.assert_restores()

    image.jcrac("unpack")

    assert image.memory.read_bytes() == original.memory.read_bytes()
    assert image.inspect()["sizes"]["total"]["zero"] >= 4 << 20
    image.assert_restores()


def test_a_packed_image_can_be_packed_again(packed):
    packed.jcrac("pack", "--compression=zstd")
    assert packed.inspect()["compression"] == "zstd"
    packed.assert_restores()


def test_zeros_take_no_space_after_a_copy_that_fills_holes(original, packed):
    filled = original.copy("--sparse=never")
    filled.jcrac("pack")

    for image in (filled, packed.copy("--sparse=never")):
        heap = image.inspect()["sizes"]["heap"]
        assert heap["zero"] >= 3 << 20
        # The random bytes are stored as they are, and the text takes next to nothing.
        assert 1 << 20 < heap["raw"] < heap["stored"] < 5 << 20
        assert image.memory.stat().st_size == packed.memory.stat().st_size


def test_a_running_copy_outlives_packing(image):
    go = image.lab.new_path("go")
    copy = image.restore("-Dthen=wait,check", f"-Duntil={go}")
    copy.wait_for_output("WAITING")

    image.jcrac("pack")
    go.touch()

    copy.expect_exit()
    assert "CHECKED" in copy.output()


def test_a_local_image_is_unpacked_before_its_copy_starts(packed):
    copy = packed.restore(under=["strace", "-f", "-e", "trace=userfaultfd,execve"])
    copy.expect_exit()
    assert "cracengine" in copy.output() and "userfaultfd(" not in copy.output()


def test_the_page_server_leaves_nothing_behind(lazy):
    copy = lazy.restore("-Dthen=check,wait")
    copy.wait_for_output("WAITING")
    copy.wait_for("reaping its server", lambda: not procfs.descendants(copy.pid))

    descriptors = [link.readlink().name for link in Path(f"/proc/{copy.pid}/fd").iterdir()]
    assert not [name for name in descriptors if "userfaultfd" in name or name.endswith(".packed")]
    assert "CHECKED" in copy.output()


def test_a_packed_copy_gives_back_what_its_jvm_frees(lab, classes):
    flags = ["-XX:+CRaCImageCompression", "-XX:+UseG1GC", "-Xmx512m", "-Xms16m", "-Dballast=256"]
    image = Image.make(lab, classes, *flags)
    copy = image.restore("-Dthen=free,wait,check", "-Duntil=swept")
    copy.wait_for_output("WAITING")
    links = Path(f"/proc/{copy.pid}/fd").iterdir()
    (memory,) = [link for link in links if "memfd:crac/pages-" in str(link.readlink())]

    copy.wait_for("the sweep", lambda: memory.stat().st_blocks * 512 < 128 << 20)

    lab.write("swept", "")
    copy.expect_exit()
    assert "CHECKED" in copy.output()


def test_no_option_reaches_the_command_line_of_a_helper(lab, lazy):
    arguments = lab.write("arguments", "-Dfrom.file=hunter2")
    calls = lab.new_path("calls")
    tracer = ["strace", "-f", "-s", "100000", "-e", "execve", "-o", calls]
    copy = lazy.restore(f"@{arguments}", under=["env", "JAVA_TOOL_OPTIONS=-Dkey=hunter2", *tracer])
    copy.expect_exit()

    assert "cracengine" in calls.read_text()
    assert "hunter2" not in calls.read_text()


def test_a_lazy_copy_forks_and_makes_system_calls(lazy):
    assert lazy.output("-Dthen=write,fork,check") == f"WROTE {1 << 20}\nFORKED 0\nCHECKED\n"


def test_a_lazy_copy_takes_a_checkpoint_that_stands_alone(lazy):
    second = Image(lazy.lab, lazy.lab.new_path("image"))
    flags = [f"-XX:CRaCCheckpointTo={second.folder}", "-Dthen=checkpoint,check"]
    lazy.output(*flags, status=CHECKPOINTED)
    lazy.memory.unlink()

    second.assert_restores()


def test_a_copy_that_may_handle_kernel_faults_is_whole(lab, lazy):
    if not is_root():
        pytest.skip("needs root")
    java = [lab.tool("java"), f"-XX:CRaCRestoreFrom={lazy.folder}", "-Dthen=write,fork,check"]
    java += [*lazy.restore_flags, "-XX:CRaCEngineOptions=as_root"]
    assert lab.run(java, privileged=True).endswith("FORKED 0\nCHECKED\n")


@pytest.mark.parametrize("kind", ["heap", "metaspace", "code"])
def test_a_bad_chunk_ends_the_restore_with_a_message(packed, kind):
    packed.damage_chunk(kind)

    output = packed.output("-Dthen=check,wait", status=1)

    assert "has a bad chunk" in output
    assert "CHANGED" not in output
    assert "has a bad chunk" in packed.jcrac("verify", status=1)


def restore_until_hand_over(image):
    """Returns the command, its page server, and a tracer whose end lets it hand its memory over."""
    hold = ["strace", "-D", "-e", "trace=shutdown", "-e", "inject=shutdown:delay_enter=300s"]
    copy = image.restore("-Dthen=wait", under=hold)
    copy.wait_for_output("shutdown(")
    (server,) = (pid for pid in procfs.descendants(copy.pid) if procfs.name(pid) == "crac-helper")
    status = Path(f"/proc/{copy.pid}/status").read_text()
    return copy, server, int(re.search(r"TracerPid:\s*(\d+)", status)[1])


def test_a_server_that_dies_early_ends_the_restore(lazy):
    copy, server, hold = restore_until_hand_over(lazy)
    os.kill(server, signal.SIGKILL)
    os.kill(hold, signal.SIGKILL)

    copy.expect_exit(1)
    assert "page server has died" in copy.output()


def test_a_server_that_dies_under_the_jvm_ends_it(lazy):
    copy, server, hold = restore_until_hand_over(lazy)
    # Its first write lets the restore go on, and its second would say that it has finished.
    injection = ["-e", "trace=write", "-e", "inject=write:signal=KILL:error=EIO:when=2"]
    tracer = lazy.lab.start(["strace", "-f", *injection, "-p", str(server)], privileged=is_root())
    tracer.wait_for_output("attached")
    os.kill(hold, signal.SIGKILL)

    copy.expect_exit(1)
    assert "cannot get its memory: its page server has died" in copy.output()
