# SPDX-License-Identifier: GPL-2.0-only
"""What the user is told. It goes to stderr, because some commands print a path on stdout."""

import sys
from collections.abc import Iterable


class BuildError(Exception):
    """A failure whose message is complete without a traceback."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def listing(items: Iterable[object], limit: int = 20) -> str:
    """Returns the items one a line, indented, each line with a newline before it."""
    lines = [str(item) for item in items]
    if len(lines) > limit:
        lines[limit:] = [f"and {len(lines) - limit} more"]
    return "".join(f"\n  {line}" for line in lines)
