# SPDX-License-Identifier: GPL-2.0-only
"""The other hosts that a mount namespace can stand in for."""

from pathlib import Path

import pytest
from host_copies import checkpoint_and_three_copies, plain_and_packed
from host_glibc import GLIBC_2_36, GLIBC_2_41, GLIBC_2_43
from host_namespace import Namespace, needs_mounts

pytestmark = needs_mounts


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(Path(__file__).with_name("Copy.java"))


@pytest.fixture
def site(lab, classes):
    return Namespace(lab, classes)


@plain_and_packed
@pytest.mark.parametrize("glibc", [GLIBC_2_36, GLIBC_2_41, GLIBC_2_43], ids=str)
def test_copies_on_another_glibc(site, glibc, packed):
    layers = f"{glibc.root() / glibc.folder}:/{glibc.folder}"
    site.mount("overlay", f"lowerdir={layers}", f"/{glibc.folder}")
    glibc.check(site)
    checkpoint_and_three_copies(site, packed)


@plain_and_packed
def test_copies_on_an_overlay_over_two_file_systems(lab, site, packed):
    """stat and /proc/self/maps name different devices, as on any overlay before Linux 6.8."""
    memory, overlay = lab.new_folder("memory"), lab.new_folder("overlay")
    site.mount("tmpfs", "mode=1777", memory)
    site.run(f"mkdir {memory}/upper {memory}/work")
    layers = f"lowerdir={site.jdk},upperdir={memory}/upper,workdir={memory}/work"
    site.mount("overlay", f"{layers},xino=off", overlay)
    site.jdk = site.folder = overlay
    site.empty_tmp()
    assert len(set(site.run("stat -c %d . bin/java").split())) == 2
    checkpoint_and_three_copies(site, packed)
