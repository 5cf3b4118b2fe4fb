# SPDX-License-Identifier: GPL-2.0-only
"""Reads spec.gmk, in which OpenJDK's configure leaves its results."""

import os
import re
from pathlib import Path

from thaw import files


def variable(output: Path, name: str) -> str | None:
    """Returns a variable of the build directory `output`, or None if it is not configured."""
    text = os.fsdecode(files.read(output / "spec.gmk") or b"")
    found = re.search(rf"^{name} *:?=(.*)$", text, re.MULTILINE)
    return found[1].strip() if found else None
