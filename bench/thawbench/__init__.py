# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark and the demo, and the process helpers that the framework tests share."""
