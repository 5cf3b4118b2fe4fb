# SPDX-License-Identifier: GPL-2.0-only
"""A tree's patches, held as the content that each patch gives to each file."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from thaw import diff, files, upstream
from thaw.report import BuildError
from thaw.tree import Tree

PATCH_NAME = re.compile(r"\d{4}-[a-z0-9]+(-[a-z0-9]+)*\.patch")
_DIFF_START = re.compile(rb"^(diff --git |--- .*\n\+\+\+ )", re.MULTILINE)


@dataclass
class Patch:
    path: Path
    description: str
    results: dict[str, bytes | None] = field(default_factory=dict)
    """The content, after this patch, of each file that it touches."""
    fuzzy_hunks: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"


class Series:
    """Applies patches in name order, in memory."""

    def __init__(self, pristine: Path, paths: list[Path], exact: bool = True) -> None:
        self._pristine = pristine
        self._exact = exact
        self.patches: list[Patch] = []
        for path in sorted(paths):
            self._load(path)

    @classmethod
    def of(cls, tree: Tree) -> "Series":
        """Only a version other than the pinned one has a reason to differ from the context."""
        paths = list(tree.patch_folder.glob(tree.patch_glob))
        return cls(tree.pristine, paths, exact=upstream.is_pinned(tree.config, tree.upstream))

    def _load(self, path: Path) -> None:
        text = path.read_bytes()
        start = found.start() if (found := _DIFF_START.search(text)) else len(text)
        patch = self.add(path, text[:start].decode(errors="surrogateescape"))
        on_fuzz = None if self._exact else patch.fuzzy_hunks.append
        try:
            if text[start:]:
                patch.results = diff.apply(text[start:], partial(self.before, patch), on_fuzz)
        except BuildError as error:
            raise BuildError(
                f"{patch.label} does not apply: {error}. Correct that hunk, or delete it, redo it "
                f"in the tree, and run `make patches PATCH={patch.label}`."
            ) from error

    def add(self, path: Path, description: str) -> Patch:
        patch = Patch(path, description.strip())
        self.patches = sorted([*self.patches, patch], key=lambda each: each.path)
        return patch

    def touching(self, name: str) -> list[Patch]:
        return [patch for patch in self.patches if name in patch.results]

    def before(self, patch: Patch, name: str) -> bytes | None:
        earlier = [each for each in self.touching(name) if each.path < patch.path]
        return earlier[-1].results[name] if earlier else files.read(self._pristine / name)

    def results(self) -> dict[str, bytes | None]:
        return {name: result for patch in self.patches for name, result in patch.results.items()}

    def amend(self, patch: Patch, name: str, content: bytes | None) -> None:
        """Changes `patch` so that the whole series gives the file this content."""
        for later in reversed([each for each in self.touching(name) if each.path > patch.path]):
            # Undoing the later patch on the new content gives what it must start from.
            start, clean = diff.merge(later.results[name], content, self.before(later, name))
            if not clean or content is None or self.before(later, name) is None:
                raise BuildError(
                    f"The edit to {name} cannot go into {patch.label}: it touches lines that the "
                    f"later {later.label} changes. Use PATCH={later.label}, or a new last patch."
                )
            later.results[name], content = content, start
        patch.results[name] = content

    def diffs(self, patch: Patch) -> bytes:
        return b"".join(
            diff.render(name, self.before(patch, name), patch.results[name])
            for name in sorted(patch.results)
        )

    def normal_form(self, patch: Patch) -> bytes:
        description = patch.description + "\n\n" if patch.description else ""
        return description.encode(errors="surrogateescape") + self.diffs(patch)
