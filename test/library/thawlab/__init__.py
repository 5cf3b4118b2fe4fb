# SPDX-License-Identifier: GPL-2.0-only
"""Runs JVMs and other processes as an ordinary user, for the tests and the benchmark."""
