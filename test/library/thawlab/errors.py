# SPDX-License-Identifier: GPL-2.0-only
"""How a run fails, and how a program reports that."""

import signal
import sys
from collections.abc import Callable


class LabError(Exception):
    """A failure whose message is complete without a stack trace."""


def exit_status(main: Callable[[], int]) -> int:
    """Runs a program so that every way of ending it unwinds the stack, and so cleans up."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        return main()
    except (LabError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
