# SPDX-License-Identifier: GPL-2.0-only
"""Finds our own files, and where in a tree each goes."""

import os
import re
from collections import defaultdict
from pathlib import Path

from thaw import files
from thaw.report import BuildError, listing
from thaw.tree import Tree

_LITTER = re.compile(r"(^|/)(__pycache__/|\.#|#)|(~|\.sw[a-p]|\.orig|\.rej)$")
_HOTSPOT_LIBRARIES = ("src/hotspot/", "test/hotspot/gtest/")


def is_litter(name: str) -> bool:
    """Tells whether an editor or a tool left the file behind."""
    return _LITTER.search(name) is not None


def find(tree: Tree) -> dict[str, Path]:
    """Maps names in the tree to files of the checkout."""
    found = {
        target + name: tree.config.checkout / source / name
        for source, target in tree.overlay.items()
        for name in files.walk(tree.config.checkout / source)
        if not is_litter(name) and not (source + name).startswith(tree.not_overlay)
    }
    if clashes := [path for name, path in found.items() if os.path.lexists(tree.pristine / name)]:
        raise BuildError(
            f"These files would replace upstream's:{listing(clashes)}\n"
            f"Rename them, or make the change a patch in {tree.patch_folder.name}/."
        )
    return found


def place_for(tree: Tree, name: str) -> Path | None:
    """Returns where the checkout would keep a new file of the tree, if anywhere."""
    for source, target in tree.overlay.items():
        path = source + name.removeprefix(target)
        if name.startswith(target) and not path.startswith(tree.not_overlay):
            return tree.config.checkout / path
    return None


def check_basenames(tree: Tree, added: list[str]) -> None:
    """HotSpot names an object file after its source's basename, and ignores a second source."""
    for folder in _HOTSPOT_LIBRARIES:
        ours = [name for name in added if name.startswith(folder) and name.endswith(".cpp")]
        namesakes = defaultdict(list)
        for name in [*ours, *(folder + name for name in files.walk(tree.pristine / folder))]:
            namesakes[os.path.basename(name)].append(name)
        for name in ours:
            if len(same := namesakes[os.path.basename(name)]) > 1:
                raise BuildError(
                    f"HotSpot would compile only one of these files, because they have the same "
                    f"name:{listing(same)}\nRename {name}."
                )
