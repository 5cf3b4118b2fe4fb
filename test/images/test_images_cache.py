# SPDX-License-Identifier: GPL-2.0-only
"""The cache in which packed images are kept unpacked."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from keeper_image import Image

from thawlab import procfs
from thawlab.crac import CHECKPOINTED
from thawlab.lab import Lab


@dataclass
class Cache:
    lab: Lab
    folder: Path

    def flag(self, *more):
        return ",".join([f"-XX:CRaCEngineOptions=cache={self.folder}", *more])

    def entries(self):
        return set(self.folder.glob("pages-*"))

    def serve(self, image, *more, under=()):
        """Runs a copy until its helpers have ended. Returns the entries that it maps."""
        copy = image.restore(*more or [self.flag()], "-Dthen=check,wait", under=under)
        copy.wait_for_output("WAITING")
        copy.wait_for("reaping its helpers", lambda: not procfs.descendants(copy.pid))
        assert "CHECKED" in copy.output()
        maps = Path(f"/proc/{copy.pid}/maps").read_text()
        copy.kill()
        return {entry for entry in self.entries() if str(entry) in maps}

    def jcrac(self, verb):
        return self.lab.run([self.lab.tool("jcrac"), "cache", verb, self.folder])


@pytest.fixture
def cache(module_lab):
    return Cache(module_lab, module_lab.new_path("cache"))


def test_later_copies_map_what_the_first_has_unpacked(original, packed, cache):
    assert cache.serve(packed) == set()
    (entry,) = cache.entries()
    assert entry.read_bytes() == original.memory.read_bytes()
    assert (cache.folder.stat().st_mode | entry.stat().st_mode) & 0o077 == 0
    assert cache.serve(packed) == cache.serve(packed.copy()) == {entry}
    assert cache.serve(packed, cache.flag("verify")) == set()
    assert cache.serve(packed, cache.flag("cache_limit=0")) == set()


def test_training_gives_a_packed_image_a_new_entry_in_place_of_its_old_one(original, packed):
    base = packed.lab.new_folder("base")
    cache = Cache(packed.lab, base / "thaw-jdk")
    cache.serve(packed)
    (old,) = cache.entries()
    train = [packed.lab.tool("jcrac"), "train", packed.folder, "-Dthen=check,wait", "--", "true"]
    packed.lab.run(["env", f"XDG_CACHE_HOME={base}", *train])
    assert cache.entries() == set()
    assert cache.serve(packed) == set()
    (new,) = cache.serve(packed)
    assert new != old
    assert new.read_bytes() == original.memory.read_bytes()


def test_the_cache_is_filled_after_a_short_copy_has_ended(packed, cache):
    packed.assert_restores(cache.flag())
    deadline = time.monotonic() + 60
    while not cache.entries() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert cache.serve(packed)


@pytest.mark.parametrize(("variable", "below"), [("XDG_CACHE_HOME", ""), ("HOME", ".cache")])
def test_the_usual_places(packed, variable, below):
    base = packed.lab.new_folder("base")
    cache = Cache(packed.lab, base / below / "thaw-jdk")
    under = ["env", "-u", "XDG_CACHE_HOME", f"{variable}={base}"]
    assert [len(cache.serve(packed, "-Dx", under=under)) for _ in range(2)] == [0, 1]
    listing = packed.lab.run([*under, packed.lab.tool("jcrac"), "cache", "list"])
    assert listing.endswith(f" MiB in {cache.folder}\n")


def test_a_copy_and_its_checkpoint_outlive_the_cache(packed, cache):
    cache.serve(packed)
    (entry,) = cache.entries()
    second, go = Image(packed.lab, packed.lab.new_path("image")), packed.lab.new_path("go")
    flags = [f"-XX:CRaCCheckpointTo={second.folder}", cache.flag()]
    packed.output(*flags, "-Dthen=checkpoint,check", status=CHECKPOINTED)
    copy = packed.restore(cache.flag(), "-Dthen=wait,check", f"-Duntil={go}")
    copy.wait_for_output("WAITING")
    (cache.folder / "mine").touch()

    assert entry.name in cache.jcrac("list")
    assert cache.jcrac("clear").startswith("Removed ")

    assert [path.name for path in cache.folder.glob("[!.]*")] == ["mine"]
    go.touch()
    copy.expect_exit()
    assert "CHECKED" in copy.output()
    second.assert_restores()


def test_the_entry_that_was_used_longest_ago_makes_room(original, cache):
    images = [original.copy() for _ in range(3)]
    for image, kib in zip(images, (4, 8, 16), strict=True):
        image.jcrac("pack", f"--chunk-size={kib}")
    mib = original.memory.stat().st_size / (1 << 20)
    cache.serve(images[0], cache.flag(f"cache_limit={int(mib) - 1}"))
    assert cache.entries() == set()

    room_for_two = cache.flag(f"cache_limit={int(2 * mib) + 2}")
    hits = [len(cache.serve(images[number], room_for_two)) for number in (0, 1, 0, 2, 0, 1)]
    assert hits == [0, 0, 1, 0, 1, 0]
    assert len(cache.entries()) == 2


def test_a_short_entry_is_replaced(packed, cache):
    cache.serve(packed)
    (entry,) = cache.entries()
    entry.chmod(0o600)
    os.truncate(entry, 4096)
    assert [cache.serve(packed) for _ in range(2)] == [set(), {entry}]


def test_pages_that_the_manifest_does_not_name_are_not_cached(packed, cache):
    (record,) = [line for line in packed.manifest.read_text().splitlines() if ".packed" in line]
    checksum = next(word for word in record.split() if len(word) > 12)
    packed.edit_manifest(checksum, checksum[::-1])
    cache.serve(packed)
    assert cache.entries() == set()


@pytest.mark.parametrize("mode", [0o777, 0o500])
def test_a_restore_needs_no_cache(packed, mode):
    cache = Cache(packed.lab, packed.lab.new_folder("cache"))
    cache.folder.chmod(mode)
    assert ("be writable by no other" in packed.output(cache.flag())) == (mode == 0o777)
    cache.serve(packed)
    assert cache.entries() == set()


def test_a_missing_cache_is_empty(cache):
    assert cache.jcrac("list") == f"0.0 MiB in {cache.folder}\n"
    assert not cache.folder.exists()
