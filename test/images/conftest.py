# SPDX-License-Identifier: GPL-2.0-only
from pathlib import Path

import pytest
from keeper_image import Image, Keys


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(Path(__file__).with_name("Keeper.java"))


@pytest.fixture(scope="module")
def original(module_lab, classes):
    # Without this, a child process is spawned and never sees the JVM's memory.
    return Image.make(module_lab, classes, "-Djdk.lang.Process.launchMechanism=FORK")


@pytest.fixture
def image(original):
    return original.copy()


@pytest.fixture
def packed(image):
    image.jcrac("pack")
    return image


@pytest.fixture(scope="module")
def keys(module_lab):
    return Keys(module_lab, "host")


@pytest.fixture(scope="module")
def signer(module_lab):
    return Keys(module_lab, "builder")
