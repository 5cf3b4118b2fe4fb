# SPDX-License-Identifier: GPL-2.0-only
import pytest
from cache_site import HERE, Site, stop


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(HERE / "Shop.java")


@pytest.fixture
def site(lab, classes):
    yield (site := Site(lab, classes))
    for server in site.servers:
        stop(server)
