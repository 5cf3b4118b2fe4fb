# SPDX-License-Identifier: GPL-2.0-only
"""What each build target consists of. One of them runs at a time in a work directory."""

from dataclasses import replace
from pathlib import Path

from thaw import (
    architecture,
    assemble,
    bootjdk,
    criu,
    deb,
    dist,
    jdk,
    licences,
    maven,
    packages,
    portable,
    sysroot,
    tree,
    workdir,
)
from thaw.architecture import Architecture
from thaw.config import Config
from thaw.report import say


def assemble_trees(config: Config) -> None:
    with workdir.lock(config):
        _assemble(config)


def build_criu(config: Config) -> None:
    with workdir.lock(config):
        _prepare_sysroot(config)
        _assemble(config)
        criu.build_bundled(config)


def build_stock_criu(config: Config) -> None:
    with workdir.lock(config):
        # Without our patches CRIU does not compile against an old glibc.
        criu.build_stock(replace(config, portable=None))


def build_jdk(config: Config) -> None:
    with workdir.lock(config):
        # What may need a password, or the user's help, comes before what takes long.
        packages.install(config, [*packages.SOURCES, *packages.CRIU, *packages.JDK])
        bootjdk.find(config)
        _prepare_sysroot(config)
        _assemble(config)
        criu.build_bundled(config)
        licences.bundle(config)
        jdk.build(config)
        if config.portable:
            portable.check(jdk.image(config))


def build_variant(config: Config, level: str) -> Path:
    build_jdk(config)
    with workdir.lock(config):
        return jdk.build_variant(config, level)


def build_for_target(config: Config) -> None:
    if config.target == architecture.host():
        build_jdk(config)
    else:
        build_portable(config, config.target)


def build_portable(config: Config, target: Architecture) -> Config:
    """Returns the configuration of that build."""
    portable.require(config)
    build_jdk(config)
    if target == architecture.host():
        return config
    own = portable.for_target(config, target)
    build_jdk(own)
    return own


def build_archive(config: Config, target: Architecture) -> None:
    own, folder = build_portable(config, target), config.build / "dist"
    with workdir.lock(own):
        archive = dist.build(own, jdk.image(own), folder)
        package = deb.build(own, target, archive, folder)
    say(f"Built {archive.relative_to(config.checkout)} and {package.name}")


def build_companions(config: Config) -> None:
    """Builds what tests and the benchmark use beside the JDK."""
    maven.build_examples(config)
    build_stock_criu(config)


def _prepare_sysroot(config: Config) -> None:
    if config.portable:
        packages.install(config, [*packages.CRIU, *packages.PORTABLE])
        sysroot.ensure(config, config.portable)


def _assemble(config: Config) -> None:
    for each in tree.editable(config):
        assemble.assemble_and_report(each)
