# SPDX-License-Identifier: GPL-2.0-only
"""What each build target consists of. One of them runs at a time in a work directory."""

from thaw import assemble, bootjdk, criu, dist, jdk, licences, maven, packages, tree, workdir
from thaw.config import Config
from thaw.report import say


def assemble_trees(config: Config) -> None:
    with workdir.lock(config):
        _assemble(config)


def build_criu(config: Config) -> None:
    with workdir.lock(config):
        _assemble(config)
        criu.build_bundled(config)


def build_stock_criu(config: Config) -> None:
    with workdir.lock(config):
        criu.build_stock(config)


def build_jdk(config: Config, level: str = "release") -> None:
    with workdir.lock(config):
        # What may need a password, or the user's help, comes before what takes long.
        packages.install(config, [*packages.SOURCES, *packages.CRIU, *packages.JDK])
        bootjdk.find(config)
        _assemble(config)
        criu.build_bundled(config)
        licences.bundle(config)
        jdk.build(config, level)


def build_archive(config: Config) -> None:
    build_jdk(config)
    with workdir.lock(config):
        archive = dist.build(config, jdk.image(config), config.build / "dist")
    say(f"Built {archive.relative_to(config.checkout)}")


def build_companions(config: Config) -> None:
    """Builds what tests and the benchmark use beside the JDK."""
    maven.build_examples(config)
    build_stock_criu(config)


def _assemble(config: Config) -> None:
    for each in tree.editable(config):
        assemble.assemble_and_report(each)
