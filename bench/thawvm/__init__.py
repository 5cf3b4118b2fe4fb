# SPDX-License-Identifier: GPL-2.0-only
"""Runs the JDK in a QEMU guest, snapshots it and starts clones: for test/vm and `make bench-vm`."""
