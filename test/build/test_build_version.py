# SPDX-License-Identifier: GPL-2.0-only
"""Each upstream source gets its own build number."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from thaw import debian, jdkversion, pins, process, spec, upstream
from thaw.jdkversion import Build


@pytest.mark.parametrize(
    ("version", "name", "build"),
    [
        ("25.0.5.1", "openjdk-25_25.0.5.1+2.orig.tar.xz", Build("2")),
        ("25.0.6", "openjdk-25_25.0.6~7ea.orig.tar.xz", Build("7", "ea")),
        ("25.0.2", "jdk25u-jdk-25.0.2-10.tar.gz", Build("10")),
        ("25", "openjdk-25-25+36", Build("36")),
        ("25", "openjdk-25-25.0.2+10", Build()),
        ("25.0.2", "jdk-25.0.2-ga", Build()),
        ("25.0.5", "jdk-25.0.5.1+2", Build()),
    ],
)
def test_the_build_is_read_from_a_name_of_the_same_version(version, name, build):
    assert jdkversion.parse(version, [name]) == build


def pack(box, name, top="jdk"):
    shutil.copytree(box.sources / "jdk", box.sources / "packed" / top)
    return Path(shutil.make_archive(box.sources / name, "gztar", box.sources / "packed", top))


def configured(box):
    box.make()
    return spec.variable(box.work / "out/jdk-release", "CONFIGURE_COMMAND_LINE").split()


def test_a_source_that_names_no_build_gets_no_number(box):
    assert "--with-version-build=" in configured(box)


def test_a_renamed_tarball_is_known_by_its_top_folder(box):
    box.configure(f"--with-jdk-source={pack(box, 'download', 'jdk25u-jdk-25.0.1-8')}")
    assert "--with-version-build=8" in configured(box)


def test_a_checkout_is_known_by_its_tag(box):
    git = ["git", "-C", box.sources / "jdk", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    tags = [f"tag jdk-25.0.1{build}" for build in ("+9", "+10", "-ga")]
    for command in ("init", "add .", "commit -m Import", *tags):
        process.output([*git, *command.split()])
    assert "--with-version-build=10" in configured(box)


def test_debians_substitute_is_remembered_until_the_pin_returns(box, monkeypatch):
    substitute = pack(box, "openjdk-25_25.0.1+8.orig")
    monkeypatch.setattr(debian, "fetch", lambda config, pin: substitute)
    upstream.ensure(box.config, "jdk")
    assert jdkversion.build(box.config) == Build("8")
    assert upstream.is_current(box.config, "jdk")
    assert not upstream.is_pinned(box.config, "jdk")

    monkeypatch.setattr(upstream.files, "digest_of_file", lambda path: pins.JDK.sha256)
    given = replace(box.config, jdk_source=shutil.copy(substitute, box.sources / pins.JDK.file))
    upstream.ensure(given, "jdk")
    assert upstream.is_pinned(given, "jdk")
