# SPDX-License-Identifier: GPL-2.0-only
import pytest
from program_site import Program

from thawlab import products
from thawlab.lab import Lab


@pytest.fixture
def program(lab: Lab) -> Program:
    target = products.maven_target("test/programs/apps")
    return Program(lab, f"{target}/starters.jar:{target}/dependency/*")
