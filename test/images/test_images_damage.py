# SPDX-License-Identifier: GPL-2.0-only
"""Memory that has changed on a disk is not run on without a word."""

import os
import sys
import time
from pathlib import Path

import pytest

from thawlab import procfs

DAY = 86400


def flip(file, offset):
    """Leaves the file's size and time as they were."""
    before = file.stat()
    file.chmod(0o600)
    with file.open("r+b") as stream:
        stream.seek(offset)
        byte = stream.read(1)[0]
        stream.seek(offset)
        stream.write(bytes([byte ^ 1]))
    file.chmod(before.st_mode)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def damage_text(file):
    flip(file, file.read_bytes().index(b"the quick brown fox " * 1000) + 10000)


@pytest.fixture
def cache(original):
    return original.lab.new_folder("cache")


def using(cache):
    return f"-XX:CRaCEngineOptions=cache={cache}"


def entries(cache):
    return list(cache.glob("pages-*"))


def fill(image, cache):
    copy = image.restore(using(cache), "-Dthen=wait")
    copy.wait_for("filling the cache", lambda: entries(cache) and not procfs.descendants(copy.pid))
    copy.kill()


def test_a_copy_of_a_damaged_plain_image_ends_and_the_next_is_refused(image, cache):
    image.assert_restores(using(cache))
    damage_text(image.memory)
    assert "the image is damaged" in image.output(using(cache), "-Dthen=wait", status=1)
    refusal = image.output(using(cache), "-Dthen=wait", status=1)
    assert "cannot restore" in refusal
    assert "WAITING" not in refusal


def test_a_copy_that_exits_at_once_awaits_the_check_even_without_a_cache(image):
    damage_text(image.memory)
    assert "the image is damaged" in image.output("-Dthen=free", status=1)


def test_an_image_that_has_been_seen_is_not_read_again(image, cache):
    def helpers():
        trace = image.lab.new_path("trace")
        under = ["strace", "-f", "-e", "trace=prctl", "-o", trace]
        image.restore(using(cache), "-Dthen=free", under=under).expect_exit()
        return trace.read_text().count("crac-helper")

    assert (helpers(), helpers()) == (1, 0)


def test_an_entry_of_the_cache_that_has_changed_is_dropped(packed, cache):
    fill(packed, cache)
    damage_text(entries(cache)[0])
    packed.assert_restores(using(cache))


@pytest.mark.parametrize("how", ["seal", "replace"])
def test_the_cache_forgets_an_image_that_is_sealed_or_replaced(packed, classes, keys, how):
    lab, home = packed.lab, packed.lab.new_folder("home")
    fill(packed, cache := home / "thaw-jdk")
    if how == "seal":
        command = [lab.tool("jcrac"), "seal", packed.folder, "--to", keys.public]
    else:
        command = [
            lab.tool("java"),
            f"-XX:CRaCCheckpointTo={packed.folder}",
            "-cp",
            classes,
            "Keeper",
        ]
    lab.start(["env", f"XDG_CACHE_HOME={home}", *command]).wait()
    assert entries(cache) == []


def test_an_entry_expires_when_it_is_not_used(packed, original, cache):
    fill(packed, cache)
    for days, left in ((6, 1), (8, 0)):
        for path in cache.glob(".note-*"):
            os.utime(path, (time.time() - days * DAY,) * 2, follow_symlinks=False)
        original.assert_restores(using(cache))
        assert len(entries(cache)) == left


def test_an_image_on_a_file_server_is_not_mapped(image):
    nfs = (0x6969).to_bytes(8, sys.byteorder).hex()
    as_if_nfs = ["strace", "-D", "-o", "/dev/null", "-e", f"inject=fstatfs:poke_exit=@arg2={nfs}"]
    for under, is_mapped in (([], True), (as_if_nfs, False)):
        copy = image.restore("-Dthen=check,wait", under=under)
        copy.wait_for_output("CHECKED\nWAITING")
        assert (str(image.memory) in Path(f"/proc/{copy.pid}/maps").read_text()) == is_mapped
        copy.kill()
