# SPDX-License-Identifier: GPL-2.0-only
"""What the build concludes from the system's C compiler."""

from thaw import process

_TESTED_GCC = "12"


def warnings_are_errors() -> bool:
    """Each gcc brings new warnings, which should not stop somebody's first build."""
    return process.output(["gcc", "-dumpversion"]).strip().partition(".")[0] == _TESTED_GCC
