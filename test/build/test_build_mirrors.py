# SPDX-License-Identifier: GPL-2.0-only
"""Finding Debian's archives, with a stand-in for apt."""

import os
from dataclasses import replace

import pytest
from build_sandbox import put

from thaw import config, mirrors, packages
from thaw.mirrors import MAIN, SECURITY
from thaw.report import BuildError

TEMPLATE = "Suite: {series}\nBaseURI: https://default.example/debian/\nComponent: main\n"


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Returns a function that sets up apt's view of Debian, and python-apt's template."""

    def set_up(targets="", template=TEMPLATE, name="Debian.info"):
        put(tmp_path / "apt-get", f"#!/bin/sh\nprintf '{targets}'\n")
        (tmp_path / "apt-get").chmod(0o755)
        put(tmp_path / name, template)
        return config.Config(tmp_path, work_dir=tmp_path)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(mirrors, "PYTHON_APT_TEMPLATES", tmp_path)
    monkeypatch.setattr(packages, "install", lambda config, names: None)
    monkeypatch.setattr(packages, "update", lambda config: None)
    return set_up


def test_debian_uses_its_first_mirrors(system):
    chosen = system(
        "Debian Backports http://backports.example/\nDebian http://first.example/\n"
        "Debian http://second.example/\nDebian-Security http://security.example/\n"
    )
    assert mirrors.find(chosen) == {
        MAIN: "http://first.example/",
        SECURITY: "http://security.example/",
    }


@pytest.mark.parametrize("name", ["Debian.info", "debian.info"])
def test_another_system_uses_the_default_of_python_apt(system, name):
    assert mirrors.find(system(name=name)) == {
        MAIN: "https://default.example/debian/",
        SECURITY: "https://default.example/debian-security/",
    }


def test_without_any_mirror_the_error_names_the_option(system):
    with pytest.raises(BuildError, match="--with-debian-mirror=URL"):
        mirrors.find(system(template=""))


def test_the_options_come_first(system):
    chosen = replace(system("Debian http://first.example/\n"), debian_mirror="file:/debian")
    assert mirrors.find(chosen) == {MAIN: "file:/debian", SECURITY: "file:/debian-security/"}
    assert mirrors.find(replace(chosen, debian_security_mirror="file:/s"))[SECURITY] == "file:/s"


def test_configure_keeps_a_url_and_refuses_anything_else(box):
    box.configure("--with-debian-mirror=http://mirror.example/debian")
    assert config.load(box.checkout).debian_mirror == "http://mirror.example/debian"
    assert "is not a URL" in box.configure("--with-debian-mirror=mirror.example", ok=False)
