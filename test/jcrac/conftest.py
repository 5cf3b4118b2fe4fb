# SPDX-License-Identifier: GPL-2.0-only
import pytest
from jcrac_site import HERE, Site


@pytest.fixture(scope="module")
def classes(module_lab):
    others = [module_lab.copy_in(HERE / name) for name in ("Errand.java", "Flawed.java")]
    return module_lab.compile(HERE / "Greeter.java", *others)


@pytest.fixture
def site(lab, classes):
    return Site(lab, classes)
