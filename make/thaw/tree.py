# SPDX-License-Identifier: GPL-2.0-only
"""The assembled trees, and which parts of the checkout go into each."""

from dataclasses import dataclass, field
from pathlib import Path

from thaw import files
from thaw.config import Config
from thaw.record import Record

BUNDLED_CRIU = "make/data/crac/criu"
"""Where in the JDK's tree its makefiles find the CRIU binary."""
BUNDLED_LICENCES = "src/java.base/linux/legal/criu.md"
"""From there OpenJDK's build, and then jlink, put it into every runtime."""


@dataclass(frozen=True)
class Tree:
    """A pristine upstream tree, plus our files (the overlay), plus our patches."""

    config: Config
    name: str
    upstream: str
    patch_glob: str = "*.patch"
    overlay: dict[str, str] = field(default_factory=dict)
    """Maps folders of the checkout to folders of the tree."""
    not_overlay: tuple[str, ...] = ()
    """Folders inside those that belong to another tree."""
    omit_glob: str | None = None

    @property
    def root(self) -> Path:
        return self.config.work / "trees" / self.name

    @property
    def pristine(self) -> Path:
        return self.config.work / "upstream" / self.upstream

    @property
    def patch_folder(self) -> Path:
        return self.config.checkout / f"{self.upstream}-patches"

    @property
    def record_folder(self) -> Path:
        return self.config.work / "records" / self.name

    def last_written(self, record: Record, name: str) -> bytes | None:
        """Returns what the file would hold if nobody had edited it."""
        return record.get(name) if name in record else files.read(self.pristine / name)


def jdk(config: Config) -> Tree:
    same_path = ("src/", "test/hotspot/", "test/jdk/", "test/lib/")
    return Tree(
        config,
        name="jdk",
        upstream="jdk",
        overlay={folder: folder for folder in same_path} | {"make/jdk/": "make/"},
        not_overlay=("src/criu/",),
        omit_glob=None if config.upstream_gtests else "test/hotspot/gtest/**/test_*.cpp",
    )


def criu(config: Config) -> Tree:
    overlay = {"src/criu/": "criu/", "test/criu/zdtm/": "test/zdtm/"}
    return Tree(config, name="criu", upstream="criu", overlay=overlay)


def criu_stock(config: Config) -> Tree:
    return Tree(config, name="criu-stock", upstream="criu", patch_glob="*-kernel-*.patch")


def editable(config: Config) -> list[Tree]:
    return [jdk(config), criu(config)]


def made_from(config: Config, upstream: str) -> list[Tree]:
    return [tree for tree in (*editable(config), criu_stock(config)) if tree.upstream == upstream]
