# SPDX-License-Identifier: GPL-2.0-only
"""The build system of Thaw JDK. doc/building.md describes it; `cli` is the entry point."""
