# SPDX-License-Identifier: GPL-2.0-only
"""The working set in one piece, for an image that is not cached."""

import os

import pytest


@pytest.fixture
def trained(image):
    image.train("sleep", "0.3")
    return image


def restore_cold(image):
    """Returns the ended process, whose output has the files in memory that it has made."""
    with image.memory.open("rb") as memory:
        os.fdatasync(memory.fileno())
        os.posix_fadvise(memory.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return restore(image)


def restore(image):
    process = image.restore(under=["strace", "-e", "trace=memfd_create"])
    process.wait()
    return process


def test_only_an_image_that_is_not_cached_is_restored_from_them(trained):
    cold = restore_cold(trained)
    assert (cold.wait(), "CHECKED" in cold.output(), "crac-first-pages" in cold.output()) == (
        0,
        True,
        True,
    )
    trained.memory.read_bytes()
    assert "crac-first-pages" not in restore(trained).output()


def test_damage_in_them_is_named_and_packing_drops_them(trained):
    part = trained.generation / "crac-first-pages"
    content = bytearray(part.read_bytes())
    content[len(content) // 2] ^= 1
    part.write_bytes(content)
    refused = restore_cold(trained)
    assert refused.wait() == 1 and "crac-first-pages" in refused.output().partition("Error: ")[2]
    trained.jcrac("pack")
    assert not (trained.generation / part.name).exists()
    trained.assert_restores()
