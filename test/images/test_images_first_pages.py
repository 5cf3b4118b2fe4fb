# SPDX-License-Identifier: GPL-2.0-only
"""The working set in one piece, for an image that is not cached."""

import os
import re
from pathlib import Path

import pytest

NAME = "crac-first-pages"


@pytest.fixture
def trained(image):
    image.train("sleep", "0.3")
    return image


def evict(image):
    with image.memory.open("rb") as memory:
        os.fdatasync(memory.fileno())
        os.posix_fadvise(memory.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def restore(image):
    """Returns the ended process, whose output has the files in memory that it has made."""
    process = image.restore(under=["strace", "-e", "trace=memfd_create"])
    process.wait()
    return process


@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_only_an_image_that_is_not_cached_is_restored_from_them(trained, compression):
    if compression:
        trained.jcrac("pack", f"--compression={compression}")
    evict(trained)
    cold = restore(trained)
    assert (cold.wait(), "CHECKED" in cold.output(), NAME in cold.output()) == (0, True, True)
    trained.memory.read_bytes()
    assert NAME not in restore(trained).output()


@pytest.mark.parametrize("packing", ["--compression=lz4", "--compression=zstd", "--chunk-size=256"])
def test_packed_memory_has_them_once_and_loses_none(image, packing):
    memory, untrained = image.memory.read_bytes(), image.copy()
    untrained.jcrac("pack", packing)
    image.jcrac("pack", packing)
    for _ in range(2):
        image.train("sleep", "0.3")
    size = image.memory.stat().st_size + (image.generation / NAME).stat().st_size
    assert image.memory.stat().st_size < untrained.memory.stat().st_size > size / 1.03
    image.jcrac("verify")
    image.jcrac("unpack")
    assert image.memory.read_bytes() == memory


def test_an_overlay_tells_whether_it_is_cached(lab, trained):
    """Containers have their images there, and it turns down reads that must not wait."""
    layers = f"lowerdir={trained.folder}:{lab.new_folder('empty')}"
    script = f'mount -t overlay -o {layers} overlay {trained.folder} && exec "$@"'
    user = [f"--re{kind}id={lab.folder.stat().st_uid}" for kind in "ug"]
    inside = ["unshare", "--mount", "sh", "-c", script, "sh", "setpriv", *user, "--clear-groups"]
    if os.geteuid() != 0:
        pytest.skip("needs root")

    def output():
        java = [lab.tool("java"), f"-XX:CRaCRestoreFrom={trained.folder}"]
        return lab.run([*inside, "strace", "-e", "trace=memfd_create", *java], privileged=True)

    evict(trained)
    assert NAME in output()
    trained.memory.read_bytes()
    assert NAME not in output()


def test_faults_read_ahead_again_once_the_start_is_over(trained):
    def reads_single_pages():
        return re.search(r"VmFlags:.* rr ", Path(f"/proc/{copy.pid}/smaps").read_text())

    evict(trained)
    copy = trained.restore("-Dthen=wait")
    copy.wait_for("reading single pages", reads_single_pages)
    copy.wait_for("reading ahead", lambda: not reads_single_pages())


def test_damage_in_them_is_named_and_packing_writes_them_anew(trained):
    part = trained.generation / NAME
    content = bytearray(part.read_bytes())
    content[len(content) // 2] ^= 1
    part.write_bytes(content)
    evict(trained)
    refused = restore(trained)
    assert refused.wait() == 1 and NAME in refused.output().partition("Error: ")[2]
    trained.jcrac("pack")
    evict(trained)
    trained.assert_restores()
