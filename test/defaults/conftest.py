# SPDX-License-Identifier: GPL-2.0-only
from pathlib import Path

import pytest
from clerk_site import Site


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(Path(__file__).with_name("Clerk.java"))


@pytest.fixture
def site(lab, classes):
    return Site(lab, classes)
