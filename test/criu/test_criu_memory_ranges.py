# SPDX-License-Identifier: GPL-2.0-only
"""--memory-ranges and its policies."""

import mmap
import shutil

import pytest
from criu_lab import PAGE, ZEROS, Failed, Region

PAGES = 256
READ, WRITE, EXECUTE = mmap.PROT_READ, mmap.PROT_WRITE, mmap.PROT_EXEC


def mapped_copy(lab):
    process = lab.start()
    region = process.map(PAGES, seed=1)
    image = lab.dump(process, "--skip-zero")
    copy = lab.restore(image, lab.ranges({region: "map"}))
    assert copy.maps_image_at(region)
    return copy, region, image


def test_map_loads_nothing_until_it_is_touched(lab):
    copy, region, _ = mapped_copy(lab)
    copied = PAGES - copy.pages_from_image(region)

    assert copy.pages_counted_as("Rss", region) == copied
    assert copy.holds(region, 1)
    assert copy.pages_counted_as("Anonymous", region) == copied


def test_writes_reach_neither_the_image_nor_another_copy(user):
    first, region, image = mapped_copy(user)
    second = user.restore(image, user.ranges({region: "map"}))
    before = image.page_files[0].read_bytes()

    first.fill(region, 2)

    assert second.holds(region, 1)
    assert image.page_files[0].read_bytes() == before


def test_map_keeps_protections(lab):
    protections = {"---p": 0, "r--p": READ, "r-xp": READ | EXECUTE, "rwxp": READ | WRITE | EXECUTE}
    process = lab.start()
    regions = {name: process.map(PAGES, seed=1) for name in protections}
    for name, region in regions.items():
        process.protect(region, protections[name])

    copy = lab.cycle(process, lab.ranges(dict.fromkeys(regions.values(), "map")))

    for name, region in regions.items():
        assert copy.protections(region) == {name}
        assert copy.maps_image_at(region)
        copy.protect(region, READ)
        assert copy.holds(region, 1)


def test_map_covers_only_the_listed_part_of_a_mapping(user):
    process = user.start()
    region = process.map(3 * PAGES, seed=1)
    middle = region[PAGES : 2 * PAGES]

    copy = user.cycle(process, user.ranges({middle: "map"}))

    assert copy.maps_image_at(middle)
    assert copy.pages_from_image(region) == copy.pages_from_image(middle)
    assert copy.holds(region, 1)


def test_map_spans_short_holes_and_leaves_long_ones_anonymous(user):
    process = user.start()
    region = process.map(3 * PAGES, seed=ZEROS)
    scattered = [region[page : page + 1] for page in range(0, PAGES, 2)]
    long_hole, solid = region[PAGES : 2 * PAGES], region[2 * PAGES :]
    for part in [*scattered, solid]:
        process.fill(part, 1)

    copy = user.cycle(process, "--skip-zero", user.ranges({region: "map"}))

    assert copy.maps_image_at(region[:PAGES]) and copy.maps_image_at(solid)
    assert copy.pages_from_image(long_hole) == 0
    assert copy.holds(long_hole, ZEROS) and copy.holds(region[1:2], ZEROS)
    assert all(copy.holds(part, 1) for part in [*scattered, solid])


@pytest.mark.parametrize("policy", ["map", "written"])
def test_one_mapping_spans_pages_that_were_never_touched(user, policy):
    process = user.start()
    region = process.map(PAGES)
    scattered = [region[page : page + 1] for page in range(0, PAGES, 3)]
    for part in scattered:
        process.fill(part, 1)
    image = user.dump(process, "--skip-zero", user.ranges({region: policy}))

    copy = user.restore(image, user.ranges({region: "map"}))

    assert copy.pages_from_image(region) == PAGES
    assert copy.holds(region[1:3], ZEROS) and all(copy.holds(part, 1) for part in scattered)


def delete(lab, image):
    shutil.rmtree(image.folder)


def rename_over(lab, image):
    for file in image.page_files:
        lab.file(b"\xff" * file.stat().st_size).replace(file)


def keep(lab, image):
    pass


@pytest.mark.parametrize("change", [delete, rename_over])
def test_image_may_go_while_a_copy_runs(user, change):
    copy, region, image = mapped_copy(user)
    change(user, image)
    assert copy.holds(region, 1)


@pytest.mark.parametrize("change", [keep, delete, rename_over])
def test_second_image_does_not_depend_on_the_first(lab, change):
    copy, region, first = mapped_copy(lab)
    copy.poke(region.end - 1, 9)
    change(lab, first)

    second = lab.dump(copy, "--skip-zero")
    shutil.rmtree(first.folder, ignore_errors=True)
    copy = lab.restore(second, lab.ranges({region: "map"}))

    assert copy.maps_image_at(region)
    assert copy.holds(region[:-1], 1)
    assert copy.peek(region.end - 1) == 9


def test_written_leaves_out_what_a_copy_gave_back_or_never_wrote(lab):
    copy, region, _ = mapped_copy(lab)
    written, given_back, untouched = region[:64], region[64:128], region[128:]
    copy.fill(written, 2)
    copy.fill(given_back, 3)
    copy.advise(given_back, mmap.MADV_DONTNEED)

    partly = lab.dump(copy, "--leave-running", lab.ranges({region[:-1]: "written"}))
    image = lab.dump(copy, lab.ranges({region: "written"}))
    copy = lab.restore(image)

    assert image.pages == partly.pages - given_back.pages - untouched.pages
    assert copy.holds(written, 2) and copy.holds(given_back, ZEROS) and copy.holds(untouched, ZEROS)


def test_code_is_copied_from_a_noexec_mount(user):
    if not user.user:
        pytest.skip("mounting needs root")
    process = user.start()
    code, data = process.map(PAGES, seed=1), process.map(PAGES, seed=2)
    process.protect(code, READ | EXECUTE)
    image = user.dump(process)
    script = 'mount --bind -o noexec "$0" "$0" && exec "$@"'
    drop = "setpriv --reuid={user} --regid={group} --clear-groups".format(**user.user).split()
    wrapper = ["unshare", "--mount", "sh", "-c", script, image.folder, *drop]

    ranges = user.ranges({code: "map", data: "map"})
    copy = user.restore(image, ranges, wrapper=wrapper, user=0, group=0)

    assert copy.pages_from_image(code) == 0 and copy.maps_image_at(data)
    assert copy.protections(code) == {"r-xp"}
    assert copy.holds(code, 1) and copy.holds(data, 2)


def test_unlisted_memory_is_anonymous(user):
    process = user.start()
    listed, unlisted = process.map(PAGES, seed=1), process.map(PAGES, seed=2)
    chunk = Region(process.reallocate(0, PAGES), PAGES)
    process.fill(chunk, 3)

    copy = user.cycle(process, user.ranges({listed: "map"}))

    copy.advise(unlisted, mmap.MADV_DONTNEED)
    assert copy.holds(unlisted, ZEROS)
    grown = Region(copy.reallocate(chunk.start, 16 * PAGES), 16 * PAGES)
    assert copy.holds(grown[:PAGES], 3)
    copy.fill(grown, 4)


def test_calloc_gives_zeros_after_a_trim_of_a_mapped_arena(user):
    heap_size = 64 << 20
    process = user.start()
    thread = process.start_thread()
    arena = Region(process.dirty_arena(thread) & -heap_size, heap_size // PAGE)

    copy = user.cycle(process, "--skip-zero", user.ranges({arena: "map"}))

    assert copy.maps_image_at(arena[:2048])
    assert copy.nonzero_after_trim(thread) == 0


def test_stack_loses_only_its_dead_depth(lab):
    process = lab.start()
    stack, idle = process.map(PAGES, seed=1), process.map(PAGES, seed=2)
    thread = process.start_thread(stack)
    process.thread_id(thread)

    copy = lab.cycle(process, lab.ranges({stack: "stack", idle: "stack"}))

    assert copy.holds(stack[:-8], ZEROS)
    assert copy.signal_thread(thread) == copy.thread_id(thread)
    assert copy.join_thread(thread) == 0
    assert copy.holds(idle, 2)


@pytest.mark.parametrize("order", [1, -1])
def test_stack_range_with_two_threads_loses_neither(user, order):
    process = user.start()
    both = process.map(2 * PAGES)
    threads = [process.start_thread(stack) for stack in [both[:PAGES], both[PAGES:]][::order]]
    for thread in threads:
        process.thread_id(thread)

    copy = user.cycle(process, user.ranges({both: "stack"}))

    assert [copy.join_thread(thread) for thread in threads] == [0, 0]


def test_drop_leaves_the_content_out_and_the_original_alone(lab):
    process = lab.start()
    region = process.map(3 * PAGES)
    before, dropped, after = (region[i * PAGES :][:PAGES] for i in range(3))
    for part in (before, dropped, after):
        process.fill(part, 1)

    whole = lab.dump(process, "--leave-running")
    lab.dump(process, "--leave-running", lab.ranges({dropped: "drop"}))
    assert process.holds(dropped, 1)
    image = lab.dump(process, lab.ranges({dropped: "drop"}))
    copy = lab.restore(image)

    assert image.pages == whole.pages - PAGES
    assert copy.holds(before, 1) and copy.holds(dropped, ZEROS) and copy.holds(after, 1)


def test_capture_outlives_the_file(lab):
    process = lab.start()
    file = lab.file(b"\x11" * PAGES * PAGE)
    region = process.map(PAGES, "file", file)
    process.fill(region[:1], 1)
    process.protect(region, READ)

    image = lab.dump(process, lab.ranges({region: "capture"}))
    file.unlink()
    copy = lab.restore(image)

    assert [(m.protection, m.path) for m in copy.mappings(region)] == [("r--p", "")]
    assert copy.holds(region[:1], 1)
    assert copy.peek(region.end - 1) == 0x11


@pytest.mark.parametrize("reason", ["listed", "deleted"])
@pytest.mark.parametrize("protection", [0, READ], ids=["inaccessible", "readable"])
def test_capture_of_a_mapping_that_is_longer_than_its_file(user, reason, protection):
    # The gaps between a library's segments are such mappings.
    process = user.start()
    file = user.file(b"\x11" * PAGE)
    region = process.map(PAGES, "file", file)
    process.protect(region, protection)
    if reason == "deleted":
        file.unlink()

    copy = user.cycle(process, user.ranges({region: "capture"} if reason == "listed" else {}))

    copy.protect(region, READ)
    assert copy.peek(region.start) == 0x11


@pytest.mark.parametrize(
    "line",
    [
        "nonsense",
        "3000-4000",
        "3000-4000 keep",
        "3000-4001 map",
        "4000-3000 map",
        "3000-3000 map",
        "1000-4000 map",
    ],
)
def test_bad_line_is_named(user, line):
    process = user.start()
    file = user.file(f"1000-2000 copy\n{line}\n")

    with pytest.raises(Failed, match=f"{file}:2: expected 'START-END POLICY'"):
        user.dump(process, f"--memory-ranges={file}")

    assert process.own_tid() == process.pid


@pytest.mark.parametrize(("name", "cause"), [("missing", "No such file"), (".", "Is a directory")])
def test_unreadable_file_is_refused(user, name, cause):
    with pytest.raises(Failed, match=cause):
        user.dump(user.start(), f"--memory-ranges={name}")


def test_a_pages_image_can_come_from_a_descriptor(root):
    process = root.start()
    region = process.map(PAGES, seed=1)
    image = root.dump(process)
    (pages,) = image.page_files
    with pages.open("rb") as file:
        pages.unlink()
        fd = file.fileno()
        copy = root.restore(
            image, f"--image-fd={pages.name}={fd}", f"--keep-fd={fd}", pass_fds=[fd]
        )

    assert copy.holds(region, 1)
