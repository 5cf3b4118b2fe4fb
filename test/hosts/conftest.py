# SPDX-License-Identifier: GPL-2.0-only
import pytest
from host_runtime import link_runtime

from thawlab.lab import Lab


@pytest.fixture(scope="session")
def runtime():
    with Lab() as lab:
        yield link_runtime(lab)
