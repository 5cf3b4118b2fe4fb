# SPDX-License-Identifier: GPL-2.0-only
from contextlib import ExitStack
from pathlib import Path

import pytest
from fault_site import Site

from thawlab.lab import Lab


@pytest.fixture(scope="session")
def server_classes():
    with Lab() as lab:
        yield lab.compile(Path(__file__).with_name("Server.java"))


@pytest.fixture
def cleanup(lab):
    """Unwinds before the lab does."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def site(lab, server_classes):
    return Site(lab, server_classes, lab.new_path("image"))
