# SPDX-License-Identifier: GPL-2.0-only
"""Checks that the patches apply, explain themselves, and are as `make patches` writes them."""

import re
from collections.abc import Iterator

from thaw import assemble, files
from thaw import tree as trees
from thaw.config import Config
from thaw.report import BuildError
from thaw.series import PATCH_NAME, Series
from thaw.tree import Tree

_DESCRIPTION = re.compile(r"\S.*\n\n\S")
_STANDALONE_CRIU_PATCHES = "*-skip-zero.patch"


def problems(config: Config) -> Iterator[str]:
    for tree in trees.editable(config):
        yield from _check_series(tree)
    stock = trees.criu_stock(config)
    subsets = [[path] for path in stock.patch_folder.glob(_STANDALONE_CRIU_PATCHES)]
    for paths in [*subsets, list(stock.patch_folder.glob(stock.patch_glob))]:
        try:
            Series(stock.pristine, paths)
        except BuildError as error:
            names = ", ".join(sorted(path.name for path in paths))
            yield f"Pristine CRIU must take {names} with no other patch, but {error}"


def _check_series(tree: Tree) -> Iterator[str]:
    for name in files.walk(tree.patch_folder):
        if not PATCH_NAME.fullmatch(name) and name != "README.md":
            yield f"{tree.patch_folder.name}/{name} is not named NNNN-topic.patch. Rename it."
    try:
        series = assemble.Plan(tree).series
    except BuildError as error:
        yield str(error)
        return
    for patch in series.patches:
        if not _DESCRIPTION.match(patch.description):
            yield f"{patch.label} must start with a subject, a blank line, and why it is needed."
        if not series.diffs(patch):
            yield f"{patch.label} changes nothing. Remove it."
        elif series.normal_form(patch) != patch.path.read_bytes():
            yield f"{patch.label} is not in normal form. Run `make patches`."
