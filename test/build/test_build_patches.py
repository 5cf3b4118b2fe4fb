# SPDX-License-Identifier: GPL-2.0-only
"""`make patches` turns edits in the trees back into the checkout."""

import shutil
import subprocess

import pytest
from build_sandbox import LINES, MESSAGE, OS_CPP, edit, put, times

from thaw import patchlint

FIRST, SECOND = "jdk-patches/0001-first.patch", "jdk-patches/0002-second.patch"
OURS = "src/java.base/Ours.java"


@pytest.fixture
def two_patches(box):
    first = box.patch(FIRST, box.jdk / OS_CPP, "line 5", "five")
    return first, box.patch(SECOND, box.jdk / OS_CPP, "line 30", "thirty")


def test_the_form_of_a_patch(box):
    patch = box.patch(FIRST, box.jdk / OS_CPP, "line 1", "one")
    assert patch.read_text() == (
        f"{MESSAGE}\n\n--- a/{OS_CPP}\n+++ b/{OS_CPP}\n"
        "@@ -1,4 +1,4 @@\n-line 1\n+one\n line 2\n line 3\n line 4\n"
    )


@pytest.mark.parametrize("tool", [["patch", "-p1", "-F0", "-i"], ["git", "apply"]])
def test_standard_tools_give_the_same_tree(box, two_patches, tmp_path, tool):
    put(box.jdk / "doc/new.md", "no newline at the end")
    (box.jdk / "README.md").unlink()
    box.make("patches", f"PATCH={SECOND}", "FILES=doc/new.md README.md")
    copy = shutil.copytree(box.sources / "jdk", tmp_path / "copy")
    for patch in two_patches:
        subprocess.run([*tool, patch], cwd=copy, check=True)
    for name in (OS_CPP, "doc/new.md"):
        assert (copy / name).read_bytes() == (box.jdk / name).read_bytes()
    assert not (copy / "README.md").exists()


def test_an_edit_goes_into_the_last_patch_on_the_file(box, two_patches):
    first, second = two_patches
    before = first.read_text()
    edit(box.jdk / OS_CPP, "line 15", "fifteen")
    box.make("patches")
    assert first.read_text() == before
    assert second.read_text().startswith(MESSAGE)
    assert "+fifteen" in second.read_text()


def test_an_earlier_patch_is_amended_and_later_ones_follow(box, two_patches):
    first, second = two_patches
    edit(box.jdk / OS_CPP, "line 28", "two\nlines")
    before = times(box.jdk)
    box.make("patches", f"PATCH={FIRST}")
    assert "+lines" in first.read_text()
    assert "\n lines\n" in second.read_text()
    box.make("assemble")
    assert times(box.jdk) == before
    assert list(patchlint.problems(box.config)) == []


def test_an_edit_cannot_jump_over_a_patch_on_the_same_line(box, two_patches):
    edit(box.jdk / OS_CPP, "thirty", "30")
    before = times(box.checkout / "jdk-patches")
    assert f"Use PATCH={SECOND}" in box.make("patches", f"PATCH={FIRST}", ok=False)
    assert times(box.checkout / "jdk-patches") == before


def test_an_undone_patch_is_removed(box, two_patches):
    edit(box.jdk / OS_CPP, "thirty", "line 30")
    box.make("patches")
    assert [patch.exists() for patch in two_patches] == [True, False]


def test_files_limits_what_is_taken(box):
    edit(box.jdk / OS_CPP, "line 5", "five")
    put(box.jdk / "README.md", "later\n")
    box.make("patches", f"PATCH={FIRST}", f"MESSAGE={MESSAGE}", f"FILES={box.jdk / OS_CPP}")
    assert "README" not in (box.checkout / FIRST).read_text()
    assert "README.md" in box.make("patches", ok=False)


def test_our_files_are_copied_back(box):
    put(box.criu / "criu/new.c", "first\n")
    put(box.criu / "criu/new.o", "a product\n")
    box.make("patches", "FILES=criu/new.c")
    put(box.criu / "criu/new.c", "second\n")
    box.make("patches")
    copies = {path.name: path.read_text() for path in (box.checkout / "src/criu").iterdir()}
    assert copies == {"new.c": "second\n"}


def test_edits_in_the_tree_and_in_the_checkout_are_merged(box):
    put(box.checkout / OURS, LINES)
    box.make("assemble")
    edit(box.jdk / OURS, "line 5", "five")
    edit(box.checkout / OURS, "line 30", "thirty")
    box.make("patches")
    both = LINES.replace("line 5\n", "five\n").replace("line 30", "thirty")
    assert (box.checkout / OURS).read_text() == (box.jdk / OURS).read_text() == both


def test_a_conflict_loses_neither_side(box):
    put(box.checkout / OURS, "old\n")
    box.make("assemble")
    put(box.jdk / OURS, "mine\n")
    put(box.checkout / OURS, "theirs\n")
    assert "changed the same lines" in box.make("patches", ok=False)
    assert {"mine", "theirs"} < set((box.jdk / OURS).read_text().split())
    assert "conflict marks" in box.make("patches", ok=False)
    assert (box.checkout / OURS).read_text() == "theirs\n"
    put(box.jdk / OURS, "resolved\n")
    box.make("patches")
    assert (box.checkout / OURS).read_text() == "resolved\n"


def test_the_message_stays_text(box):
    message = "Keep $(error x), `false` and \"'\n\n-$HOME costs #1; \\n"
    edit(box.jdk / OS_CPP, "line 5", "five")
    box.make("patches", f"PATCH={FIRST}", f"MESSAGE={message}")
    assert (box.checkout / FIRST).read_text().startswith(message + "\n\n--- a/")


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        (f"PATCH={FIRST}", "needs a description"),
        ("PATCH=../0001-a.patch", "is not a patch's name"),
        ("MESSAGE=text", "Name it with PATCH="),
        ("FILES=missing.c", "is a file in none"),
        ("FILES=../../upstream/jdk/README.md", "is a file in none"),
        ("FILES=README.md", "is in more than one"),
        ("FILES='open", "Check its quotes"),
    ],
)
def test_bad_arguments(box, argument, complaint):
    assert complaint in box.make("patches", argument, ok=False)


def test_lint_wants_the_normal_form_and_make_patches_gives_it(box):
    hunk = "@@ -5,3 +5,3 @@\n line 8\n-line 9\n+nine\n line 10\n"
    git_style = f"diff --git a/{OS_CPP} b/{OS_CPP}\nindex 1..2\n--- a/{OS_CPP}\n+++ b/{OS_CPP}\n"
    put(box.checkout / FIRST, f"{MESSAGE}\n\n{git_style}{hunk}")
    assert "not in normal form" in "".join(patchlint.problems(box.config))
    box.make("patches")
    assert list(patchlint.problems(box.config)) == []


def test_lint_wants_skip_zero_to_stand_alone(box):
    box.patch("criu-patches/0001-other.patch", box.criu / "criu/mem.c", "line 5", "five")
    box.patch("criu-patches/0002-skip-zero.patch", box.criu / "criu/mem.c", "line 6", "six")
    (problem,) = patchlint.problems(box.config)
    assert "must take 0002-skip-zero.patch with no other patch" in problem
