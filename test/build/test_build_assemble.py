# SPDX-License-Identifier: GPL-2.0-only
"""Assembling writes what differs, and nothing else."""

import shutil

import pytest
from build_sandbox import LINES, OS_CPP, UPSTREAM_GTEST, edit, put, times

from thaw import patchlint, pins

OURS = "src/hotspot/share/crac/crac.cpp"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (OURS, f"jdk/{OURS}"),
        ("src/criu/include/new.h", "criu/criu/include/new.h"),
        ("test/criu/zdtm/static/new.c", "criu/test/zdtm/static/new.c"),
        ("make/jdk/modules/New.gmk", "jdk/make/modules/New.gmk"),
        ("test/lib/New.java", "jdk/test/lib/New.java"),
    ],
)
def test_our_file_comes_and_goes(box, source, target):
    before = times(box.work / "trees")
    put(box.checkout / source, "new\n")
    box.make("assemble")
    assert times(box.work / "trees").keys() - before.keys() == {box.work / "trees" / target}
    (box.checkout / source).unlink()
    box.make("assemble")
    assert times(box.work / "trees") == before


def test_a_fresh_clone_writes_nothing(box):
    put(box.checkout / OURS, "new\n")
    box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 5", "five")
    box.make("assemble")
    before = times(box.work / "trees")
    box.checkout = shutil.copytree(
        box.checkout, box.checkout.with_name("clone"), symlinks=True, copy_function=shutil.copy
    )
    box.make("assemble")
    assert times(box.work / "trees") == before


def test_a_dropped_patch_is_reverted_with_a_fresh_time(box):
    patch = box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 5", "five")
    patched = (box.jdk / OS_CPP).stat().st_mtime_ns
    patch.unlink()
    box.make("assemble")
    assert (box.jdk / OS_CPP).read_text() == LINES
    assert (box.jdk / OS_CPP).stat().st_mtime_ns > patched


def test_trees_without_stamps_or_records_are_adopted(box):
    box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 5", "five")
    edit(box.criu / "criu/mem.c", "line 5", "by hand")
    shutil.rmtree(box.work / "records")
    for stamp in box.work.glob("upstream/*.stamp"):
        stamp.unlink()
    before = times(box.work / "trees")
    box.run("./configure")
    assert "criu/mem.c" in box.make("assemble")
    assert times(box.work / "trees") == before


def test_upstream_gtests_are_left_out_unless_asked_for(box):
    assert not (box.jdk / UPSTREAM_GTEST).exists()
    box.configure("--with-upstream-gtests")
    box.make("assemble")
    assert (box.jdk / UPSTREAM_GTEST).exists()


def test_a_hand_edit_stays_until_it_is_in_the_way(box):
    put(box.checkout / OURS, LINES)
    box.make("assemble")
    edit(box.jdk / OURS, "line 5", "by hand")
    box.make("assemble")
    edit(box.checkout / OURS, "line 30", "pulled")
    assert "make discard-edits" in box.make("assemble", ok=False)
    assert "by hand" in (box.jdk / OURS).read_text()
    box.make("discard-edits")
    assert (box.jdk / OURS).read_text() == (box.checkout / OURS).read_text()


def test_discarding_restores_upstream_files(box):
    edit(box.jdk / OS_CPP, "line 5", "by hand")
    (box.criu / "criu/mem.c").unlink()
    box.make("discard-edits")
    assert (box.jdk / OS_CPP).read_text() == (box.criu / "criu/mem.c").read_text() == LINES


@pytest.mark.parametrize(
    ("name", "complaint"),
    [(OS_CPP, "would replace upstream's"), ("src/hotspot/share/crac/os.cpp", "the same name")],
)
def test_a_clash_with_upstream_is_refused(box, name, complaint):
    put(box.checkout / name, "new\n")
    assert complaint in box.make("assemble", ok=False)


def test_a_new_upstream_is_synced_by_content(box):
    box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 20", "twenty")
    untouched = (box.jdk / "configure").stat().st_mtime_ns
    put(box.sources / "jdk" / OS_CPP, "moved down\n" + LINES)
    put(box.sources / "jdk/added", "added\n")
    (box.sources / "jdk/README.md").unlink()
    assert "has edits" not in box.make("assemble")
    assert (box.jdk / OS_CPP).read_text() == "moved down\n" + LINES.replace("line 20", "twenty")
    assert (box.jdk / "added").exists()
    assert not (box.jdk / "README.md").exists()
    assert (box.jdk / "configure").stat().st_mtime_ns == untouched


def test_a_patch_that_no_longer_applies_is_named(box):
    box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 20", "twenty")
    edit(box.sources / "jdk" / OS_CPP, "line 19", "nineteen")
    output = box.make("assemble", ok=False)
    assert f"0001-a.patch does not apply: the hunk for line 17 of {OS_CPP}" in output


def test_another_version_may_change_the_outer_context(box):
    patch = box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 20", "twenty")
    edit(box.sources / "jdk" / OS_CPP, "line 18", "eighteen")
    assert f"0001-a.patch: the hunk at line 19 of {OS_CPP}" in box.make("assemble")
    assert "eighteen\nline 19\ntwenty\nline 21\n" in (box.jdk / OS_CPP).read_text()
    assert "not in normal form" in "".join(patchlint.problems(box.config))
    box.make("patches")
    assert "\n eighteen\n" in patch.read_text()
    assert "hunk" not in box.make("assemble")


def test_the_pinned_version_needs_all_the_context(box):
    patch = box.patch("jdk-patches/0001-a.patch", box.jdk / OS_CPP, "line 20", "twenty")
    edit(patch, " line 17", " seventeen")
    put(box.work / "upstream/jdk.stamp", pins.JDK.sha256)
    (problem,) = patchlint.problems(box.config)
    assert "0001-a.patch does not apply" in problem


def test_a_tarball_is_a_source(box):
    put(box.sources / "criu/README.md", "packed\n")
    tarball = shutil.make_archive(box.sources / "criu-4", "gztar", box.sources, "criu")
    box.configure(f"--with-criu-source={tarball}")
    box.make("assemble")
    assert (box.criu / "README.md").read_text() == "packed\n"


def test_the_wrong_source_is_refused(box):
    box.configure(f"--with-criu-source={box.sources}/jdk")
    assert "is not the source of criu" in box.make("assemble", ok=False)
    assert (box.work / "upstream/criu/criu/mem.c").exists()
