# SPDX-License-Identifier: GPL-2.0-only
import pytest
from jcrac_site import HERE, Site


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(HERE / "Greeter.java", module_lab.copy_in(HERE / "Flawed.java"))


@pytest.fixture
def site(lab, classes):
    return Site(lab, classes)
