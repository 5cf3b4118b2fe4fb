# SPDX-License-Identifier: GPL-2.0-only
import pytest
from host_runtime import link_runtime, portable_jdk

from thaw.architecture import X86_64
from thawlab.lab import Lab


@pytest.fixture(scope="session")
def runtime():
    with Lab() as lab:
        yield link_runtime(lab)


@pytest.fixture(scope="session")
def portable_runtime():
    """One from the JDK that `make dist` packs."""
    with Lab() as lab:
        lab.jdk = portable_jdk(X86_64)
        yield link_runtime(lab)
