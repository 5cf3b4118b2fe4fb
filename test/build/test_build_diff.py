# SPDX-License-Identifier: GPL-2.0-only
"""Unified diffs."""

import random

import pytest

from thaw import diff
from thaw.report import BuildError

AWKWARD_LINES = [b"a\n", b"b\n", b"\n", b"-- a/x\n", b"++ b/x\n", b"\\\n", b"c\r\n", b"d\re\n"]


@pytest.mark.parametrize("seed", range(5))
def test_what_is_rendered_applies(seed):
    generator = random.Random(seed)
    for _ in range(30):
        old = generator.choices(AWKWARD_LINES, k=generator.randrange(1, 60))
        new = [line if generator.random() < 0.9 else b"new\n" * (len(line) % 3) for line in old]
        before = b"".join(old) + generator.choice([b"", b"end"])
        after = b"".join(new) + generator.choice([b"other end", b"other end\n"])
        assert diff.apply(diff.render("x", before, after), {"x": before}.get) == {"x": after}


@pytest.mark.parametrize(
    "text",
    [
        b"--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n+b\n",
        b"--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+a\n",
    ],
)
def test_a_malformed_diff_is_refused(text):
    with pytest.raises(BuildError):
        diff.apply(text, {"x": b"a\n"}.get)


@pytest.mark.parametrize("content", [b"", b"\0"])
def test_what_a_patch_cannot_express_is_refused(content):
    with pytest.raises(BuildError, match="empty or binary"):
        diff.render("x", None, content)


def apply_with_fuzz(before, after, other):
    """Applies the change between two words to a third. Each letter is a line."""
    old, new, content = (
        "".join(f"{c}\n" for c in word).encode() for word in (before, after, other)
    )
    fuzzy = []
    result = diff.apply(diff.render("x", old, new), {"x": content}.get, fuzzy.append)
    return result["x"].decode().replace("\n", ""), len(fuzzy)


@pytest.mark.parametrize(
    ("other", "result", "fuzzy"),
    [
        ("..abcXdef", "..abcYdef", 0),
        (".bcXdef", ".bcYdef", 1),
        ("abcXd.ef", "abcYd.ef", 1),
        ("cXd", "cYd", 1),
        ("cXd.bcXdef", "cXd.bcYdef", 1),
    ],
)
def test_fuzz_keeps_the_context_that_upstream_has(other, result, fuzzy):
    assert apply_with_fuzz("abcXdef", "abcYdef", other) == (result, fuzzy)


@pytest.mark.parametrize("other", ["abc.def", "ab.Xdef", "abcX.def"])
def test_fuzz_needs_the_neighbours_of_a_change(other):
    with pytest.raises(BuildError, match="does not match"):
        apply_with_fuzz("abcXdef", "abcYdef", other)


def test_fuzz_places_insertions_and_later_hunks():
    result = apply_with_fuzz("abcdefghijklmnop", "Xabcdefghijklm+nop", "a.cdefghij.lmno")
    assert result == ("Xa.cdefghij.lm+no", 2)
