# SPDX-License-Identifier: GPL-2.0-only
import pytest
from platform_host import HERE, Host, compile_c


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(HERE / "Worker.java")


@pytest.fixture
def host(lab, classes):
    return Host(lab, classes)


@pytest.fixture(scope="module")
def without(module_lab):
    """Makes the beginning of a command that runs as if the kernel lacked these abilities."""
    program = compile_c(module_lab, "without.c")
    return lambda *abilities: [program, ",".join(abilities)]
