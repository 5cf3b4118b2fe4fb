# SPDX-License-Identifier: GPL-2.0-only
"""Each patch can be sent upstream after those before it."""

import os
import shutil
import subprocess

import pytest

from thaw import config, files, overlay, process, tree
from thaw.series import Series

# Unoptimized, it compiles in half the time. Warnings are errors, as always.
MAKE = ["make", f"-j{len(os.sched_getaffinity(0))}", "DEBUG=1", "GITID=0", "criu"]


@pytest.mark.slow
def test_criu_builds_after_each_patch(tmp_path):
    """A file of ours is compiled from the patch on that names it in a makefile."""
    criu, root = tree.criu(config.load(config.CHECKOUT)), tmp_path / "criu"
    shutil.copytree(criu.pristine, root, symlinks=True)
    for name, path in overlay.find(criu).items():
        files.write(root / name, path.read_bytes())

    for patch in Series.of(criu).patches:
        for name, content in patch.results.items():
            files.write(root / name, content)
        environment = process.bare_environment(CFLAGS="-g0")
        build = subprocess.run(MAKE, cwd=root, env=environment, capture_output=True, text=True)
        assert build.returncode == 0, f"{patch.label}:\n{build.stderr[-3000:]}"
