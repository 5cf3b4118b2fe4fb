# SPDX-License-Identifier: GPL-2.0-only
from pathlib import Path

import pytest
from starter_site import Site

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(HERE / "Starter.java", module_lab.copy_in(HERE / "Tls.java"))


@pytest.fixture
def site(lab, classes):
    return Site(lab, classes)
