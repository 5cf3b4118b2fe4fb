# SPDX-License-Identifier: GPL-2.0-only
"""One module a section of the report. Each has `run(lab, plan)`, which prints its tables."""
