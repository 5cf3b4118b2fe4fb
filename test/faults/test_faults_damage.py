# SPDX-License-Identifier: GPL-2.0-only
"""Each file of an image, missing or cut short."""

import os

import pytest
from fault_site import EARLIER, KEEP_RUNNING


def remove(path):
    path.unlink()


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize("damage", [remove, halve])
def test_a_restore_names_whichever_file_is_damaged(site, damage):
    (generation,) = site.generations()
    parts = [part for part in generation.iterdir() if damage is remove or part.stat().st_size]
    assert generation / "pages-1.img" in parts
    for part in parts:
        whole = part.rename(site.lab.new_path("part"))
        part.write_bytes(whole.read_bytes())
        damage(part)
        restore = site.restore().process
        restore.expect_exit(1)
        # Without its marker, a generation is not one.
        assert (generation if part.name == "crac-marker" else part).name in restore.output()
        whole.rename(part)
    site.assert_recovers(EARLIER)


@pytest.mark.parametrize("damage", [remove, halve])
@pytest.mark.parametrize("pattern", ["crac-manifest", "*/pages-1.img"])
def test_a_checkpoint_replaces_a_damaged_image(site, damage, pattern):
    (file,) = site.image.glob(pattern)
    damage(file)
    site.restore().process.expect_exit(1)
    server = site.start("later", KEEP_RUNNING)
    site.checkpoint(server, ends=False)
    site.assert_tidy()
    site.assert_nothing_runs(but=server)
    assert site.restored_name() == "later"


def flip(path, offset):
    with path.open("r+b") as file:
        byte = os.pread(file.fileno(), 1, offset)[0]
        os.pwrite(file.fileno(), bytes([byte ^ 1]), offset)


def test_a_flipped_bit_in_any_small_file_is_named(site):
    (generation,) = site.generations()
    parts = [part for part in generation.glob("crac-*") if part.stat().st_size > 0]
    assert "crac-plan" in [part.name for part in parts]
    for part in parts:
        flip(part, middle := part.stat().st_size // 2)
        restore = site.restore().process
        restore.expect_exit(1)
        assert f"{part.name} is not as it was written" in restore.output()
        flip(part, middle)
    site.assert_recovers(EARLIER)


def test_the_option_verify_finds_a_flipped_bit_in_the_pages(site):
    (pages,) = site.image.glob("*/pages-1.img")
    verify = "-XX:CRaCEngineOptions=verify=true"
    flip(pages, last := pages.stat().st_size - 1)
    restore = site.restore(verify).process
    restore.expect_exit(1)
    assert "pages-1.img is not as it was written" in restore.output()
    flip(pages, last)
    assert site.restore(verify).name() == EARLIER
