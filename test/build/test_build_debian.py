# SPDX-License-Identifier: GPL-2.0-only
"""Choosing a version from Debian's index."""

from thaw import debian, pins


def stanza(version, sha256):
    return f"Package: criu\nVersion: {version}\nChecksums-Sha256:\n {sha256} 1 file\n\n"


def test_the_pinned_version_is_preferred():
    index = stanza("4.2-1", "0") + stanza("4.1.1-1", pins.CRIU.sha256)
    assert debian.choose_version(index, pins.CRIU) == "4.1.1-1"


def test_the_newest_stands_in_for_a_dropped_version():
    index = stanza("4.9-1", "0") + stanza("4.10-1", "1") + stanza("4.10~rc1-1", "2")
    assert debian.choose_version(index, pins.CRIU) == "4.10-1"
