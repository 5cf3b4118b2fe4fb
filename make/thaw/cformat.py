# SPDX-License-Identifier: GPL-2.0-only
"""The layout of our C, which clang-format checks and applies."""

from pathlib import Path

from thaw.config import Config

# Each release lays some lines out differently.
PROGRAM = "clang-format-14"


def commands(config: Config, names: list[str], *options: str) -> dict[str, list[str | Path]]:
    """One for each style, by its title. HotSpot has no such style file."""
    sources = [name for name in names if name.endswith((".c", ".h"))]
    criu = [name for name in sources if name.startswith("src/criu/")]
    ours = [name for name in sources if not name.startswith(("src/criu/", "src/hotspot/"))]
    criu_style = config.work / "upstream/criu/.clang-format"
    return {
        "clang-format": [PROGRAM, *options, "--", *ours],
        "clang-format, CRIU's style": [
            PROGRAM,
            *options,
            f"--style=file:{criu_style}",
            "--",
            *criu,
        ],
    }
