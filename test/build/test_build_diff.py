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
        (change,) = diff.parse(diff.render("x", before, after))
        assert diff.apply(change, before) == after


@pytest.mark.parametrize(
    "text",
    [
        b"--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n+b\n",
        b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n+uncounted\n",
        b"--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+a\n",
    ],
)
def test_a_malformed_diff_is_refused(text):
    with pytest.raises(BuildError):
        diff.parse(text)


@pytest.mark.parametrize("content", [b"", b"\0"])
def test_what_a_patch_cannot_express_is_refused(content):
    with pytest.raises(BuildError, match="empty or binary"):
        diff.render("x", None, content)
