# SPDX-License-Identifier: GPL-2.0-only
from collections.abc import Iterator

import pytest

from thawlab.crac import Crac
from thawlab.lab import Lab


@pytest.fixture
def lab() -> Iterator[Lab]:
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def module_lab() -> Iterator[Lab]:
    """For what the tests of one file share, such as compiled classes."""
    with Lab() as lab:
        yield lab


@pytest.fixture
def crac(lab: Lab) -> Crac:
    return Crac(lab)
