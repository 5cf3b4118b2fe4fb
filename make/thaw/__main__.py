# SPDX-License-Identifier: GPL-2.0-only
"""`python3 -m thaw COMMAND`."""

import sys

from thaw.cli import main

sys.exit(main(sys.argv[1:]))
