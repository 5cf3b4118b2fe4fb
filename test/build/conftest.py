# SPDX-License-Identifier: GPL-2.0-only
from pathlib import Path

import pytest
from build_sandbox import Sandbox


@pytest.fixture
def box(tmp_path: Path) -> Sandbox:
    """A sandbox whose trees are assembled."""
    sandbox = Sandbox(tmp_path)
    sandbox.make("assemble")
    return sandbox
