# SPDX-License-Identifier: GPL-2.0-only
"""What is downloaded for these tests stays in the work directory's `hosts` folder."""

import tempfile
from pathlib import Path

from thaw import config, files, workdir


def settings():
    return config.load(config.CHECKOUT)


def cached(name, recipe, write):
    """Returns the file or folder that `write` has made. Another recipe makes it anew."""
    folder = settings().work / "hosts" / name
    result = folder / files.digest(repr(recipe).encode())[:16]
    (settings().work / "locks").mkdir(parents=True, exist_ok=True)
    with workdir.lock(settings(), f"hosts-{name}"):
        if not result.exists():
            files.remove_tree(folder)
            folder.mkdir(parents=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                # apt downloads as a user of its own.
                Path(scratch).chmod(0o755)
                write(Path(scratch, "result"))
                Path(scratch, "result").rename(result)
    return result
