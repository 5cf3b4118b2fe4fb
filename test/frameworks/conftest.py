# SPDX-License-Identifier: GPL-2.0-only
from collections.abc import Iterator
from contextlib import closing

import pytest
from framework_servers import KeepAliveServer

from thawlab.lab import Lab
from thawlab.postgres import Postgres


@pytest.fixture
def postgres(lab: Lab) -> Iterator[Postgres]:
    with closing(Postgres(lab)) as server:
        yield server


@pytest.fixture
def upstream() -> Iterator[KeepAliveServer]:
    with closing(KeepAliveServer()) as server:
        yield server
