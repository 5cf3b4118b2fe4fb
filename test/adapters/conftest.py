# SPDX-License-Identifier: GPL-2.0-only
from contextlib import closing

import adapter_servers
import pytest

from thawlab.postgres import Postgres


@pytest.fixture(scope="module")
def kafka(module_lab):
    return adapter_servers.kafka(module_lab)


@pytest.fixture(scope="module")
def redis(module_lab):
    return adapter_servers.redis(module_lab)


@pytest.fixture(scope="module")
def mongodb(module_lab):
    return adapter_servers.mongodb(module_lab)


@pytest.fixture(scope="module")
def postgres(module_lab):
    with closing(Postgres(module_lab)) as database:
        yield database.url
