# SPDX-License-Identifier: GPL-2.0-only
"""No byte that was damaged in a store, or on the way from it, reaches a reader."""

import threading

import pytest
from store_helper import (
    FORMATS,
    MEMORY,
    PAGE,
    Bucket,
    cache_entries,
    flipped,
    generation_of,
    parts_of,
    plain_image,
)

from thawlab.process import TIMEOUT
from thawlab.procfs import MIB

EXTRAS = {"crac-head", "crac-checksums"}
LAYOUTS = {"pushed": set(), "head only": {"crac-checksums"}, "copied": EXTRAS}


@pytest.fixture
def bucket(lab):
    with Bucket.open(lab) as bucket:
        yield bucket


def store(bucket, layout, **options):
    bucket.push(image := plain_image(bucket.lab, **options))
    objects = bucket.store.objects
    for name in [name for name in objects if name.rpartition("/")[2] in LAYOUTS[layout]]:
        del objects[name]
    bucket.proxy.log.clear()
    return parts_of(image)


def page(number):
    return slice(number * PAGE, (number + 1) * PAGE)


def first_byte(exchange):
    return int(exchange.headers["Range"].removeprefix("bytes=").partition("-")[0])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_damaged_on_the_way_is_fetched_again(bucket, layout):
    parts, seen = store(bucket, layout, pages=700), set()

    def damage_once(exchange):
        name = exchange.path.rpartition("/")[2]
        if exchange.status == 206 and name != "crac-checksums":
            # The table of the head is asked for first.
            key = name, name == "crac-head" and first_byte(exchange) == 0
            if key not in seen and not key[1]:
                exchange.answer = flipped(flipped(exchange.answer, 5), len(exchange.answer) - 1)
            seen.add(key)

    bucket.proxy.after = damage_once
    download = bucket.fetch()
    for number in (0, 699, 3, 4, 300):
        assert download.read(MEMORY, page(number)) == parts[MEMORY][page(number)]
    assert download.all_parts() == parts
    assert (MEMORY, False) in seen
    seen.clear()
    assert bucket.pull() == parts


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("part", "offset"), [(MEMORY, 9), (MEMORY, 16 * PAGE - 1), ("core-1.img", 699)]
)
def test_what_stays_damaged_is_never_present(bucket, layout, part, offset):
    content = store(bucket, layout)[part]
    context = content[max(offset - 8, 0) :][:9]
    for stored in bucket.store.objects.values():
        if context in stored.content:
            stored.content = flipped(stored.content, stored.content.index(context) + 8)

    download = bucket.fetch(cache := bucket.lab.new_path("cache"))
    assert download.read(part, slice(offset, offset + 1)) is None
    assert download.failure == f"the image is damaged: {part} is not as it was written"
    assert not cache_entries(cache)
    assert download.failure in bucket.refused_pull()


def test_a_signature_does_not_stand_in_for_the_check(bucket):
    store(bucket, "copied", others={"crac-signature": b"nobody has asked to check this"})
    bucket.stored(MEMORY).content = flipped(bucket.stored(MEMORY).content, 0)
    assert bucket.fetch().read(MEMORY, page(0)) is None


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_block_checksums_let_memory_be_read_before_its_end(bucket, layout):
    late = {"pstree.img": bytes(range(256)) * 1024}
    parts = store(bucket, layout, pages=12 * MIB // PAGE, others=late)
    allowed = threading.Event()

    def hold_all_but_the_start(exchange):
        if exchange.path.endswith(MEMORY) and first_byte(exchange) > MIB // 2:
            allowed.wait(TIMEOUT)

    bucket.proxy.before = hold_all_but_the_start
    download = bucket.fetch()
    try:
        assert download.read("pstree.img", page(0)) == late["pstree.img"][page(0)]
        if layout == "pushed":
            assert download.read(MEMORY, page(100)) == parts[MEMORY][page(100)]
        else:
            assert download.peek(MEMORY, page(0)) is None
    finally:
        allowed.set()
    assert download.all_parts() == parts


def test_a_block_that_is_present_is_not_written_again(bucket):
    parts = store(bucket, "pushed", pages=64)
    is_held, allowed = threading.Event(), threading.Event()

    def hold_and_damage_the_first(exchange):
        if exchange.path.endswith(MEMORY) and not is_held.is_set():
            is_held.set()
            allowed.wait(TIMEOUT)
            exchange.answer = flipped(exchange.answer, len(exchange.answer) - 1)

    bucket.proxy.after = hold_and_damage_the_first
    download = bucket.fetch()
    assert is_held.wait(TIMEOUT)
    last = download.read(MEMORY, page(63))
    allowed.set()
    assert last == parts[MEMORY][page(63)]
    assert download.all_parts() == parts


@pytest.mark.parametrize("name", sorted(EXTRAS))
@pytest.mark.parametrize(
    "change",
    [
        lambda old: flipped(old, 7),
        lambda old: flipped(old, 30),
        lambda old: old[:-1],
        lambda _: b"",
    ],
    ids=["version", "table", "short", "empty"],
)
def test_a_head_or_checksums_of_no_use_are_done_without(bucket, name, change):
    parts = store(bucket, "pushed")
    bucket.stored(name).content = change(bucket.stored(name).content)
    assert bucket.fetch().all_parts() == parts


@pytest.mark.parametrize("sample", ["2-lz4", "3-sealed"])
@pytest.mark.parametrize("has_cache", [False, True])
def test_a_bad_checksum_of_a_part_that_checks_itself_is_reported(bucket, sample, has_cache):
    bucket.load(FORMATS / sample)
    (part,) = (file.name for file in generation_of(FORMATS / sample).glob("pages-*"))
    bucket.stored(part).content = flipped(bucket.stored(part).content, 5000)
    cache = bucket.lab.new_path("cache")
    download = bucket.fetch(cache if has_cache else None)
    assert download.wait() == 1
    assert download.failure == f"the image is damaged: {part} is not as it was written"
    assert download.peek(part) is None and not cache_entries(cache)
    assert not any("crac-checksums" in each.path for each in bucket.proxy.log)


def test_memory_without_a_checksum_needs_those_of_a_push(bucket):
    bucket.load(image := plain_image(bucket.lab, sums=lambda content: 0))
    with pytest.raises(ConnectionAbortedError, match="has no checksum"):
        bucket.fetch()
    assert "has no checksum" in bucket.refused_pull()
    bucket.push(image)
    assert bucket.fetch().all_parts() == bucket.pull() == parts_of(image)


@pytest.mark.parametrize("sample", ["store-head-1", "store-checksums-1"])
def test_a_stored_sample_is_read_with_its_head(bucket, sample):
    bucket.load(FORMATS / sample)
    parts = {name: data for name, data in parts_of(FORMATS / sample).items() if name not in EXTRAS}
    assert bucket.fetch().all_parts() == parts
    assert not any(each.path.endswith("core-1.img") for each in bucket.proxy.log)
    (rest,) = (each for each in bucket.proxy.log if each.path.endswith(MEMORY))
    assert first_byte(rest) == 4 * PAGE
    assert bucket.pull() == parts


def test_the_stored_checksums_name_the_damaged_block(bucket):
    bucket.load(FORMATS / "store-checksums-1")
    bucket.stored(MEMORY).content = flipped(bucket.stored(MEMORY).content, 5 * PAGE)
    assert bucket.fetch().wait() == 1
    assert bucket.proxy.log[-1].headers["Range"] == f"bytes={5 * PAGE}-{6 * PAGE - 1}"
