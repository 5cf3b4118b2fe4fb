# SPDX-License-Identifier: GPL-2.0-only
from pathlib import Path

import pytest
from security_witness import Witness

from thawlab.lab import Lab


@pytest.fixture(scope="session")
def witness_classes():
    with Lab() as lab:
        lab.folder.chmod(0o755)
        yield lab.compile(Path(__file__).with_name("Witness.java"))


@pytest.fixture
def witness(lab, witness_classes):
    return Witness(lab, witness_classes)
