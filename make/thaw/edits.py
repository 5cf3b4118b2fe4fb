# SPDX-License-Identifier: GPL-2.0-only
"""`make patches` and `make discard-edits`: what becomes of hand edits in the trees."""

import os
from pathlib import Path

from thaw import assemble, diff, files, overlay
from thaw import tree as trees
from thaw.config import Config
from thaw.record import Record
from thaw.report import BuildError, listing, say
from thaw.series import PATCH_NAME, Patch
from thaw.tree import Tree


def save(config: Config, patch: str = "", message: str = "", only: list[str] | None = None) -> None:
    """Turns edits into overlay files and patches, and brings every patch into normal form."""
    target = _patch_path(config, patch) if patch else None
    if message and not target:
        raise BuildError("MESSAGE describes one patch. Name it with PATCH=.")
    # A patch belongs to one tree, and says which is meant by a name that both have.
    chosen = [t for t in trees.editable(config) if not target or t.patch_folder == target.parent]
    for tree in chosen:
        assemble.create(tree)
    named = _resolve(chosen, only or [])
    harvests = [_Harvest(tree, target, message) for tree in chosen]
    for harvest in harvests:
        tree = harvest.tree
        for name in named[tree.name] if only else _changed(tree):
            harvest.take(name)
        harvest.check()
    if not sum(harvest.write() for harvest in harvests):
        say("No file of the checkout needed to change.")
    if not only:
        _mention_new_files(trees.jdk(config))
    if conflicts := [path for harvest in harvests for path in harvest.conflicts()]:
        raise BuildError(
            f"The tree and the checkout changed the same lines of:{listing(conflicts)}\n"
            "Choose between the marked versions there, then run `make patches` again."
        )


def discard(config: Config, only: list[str] | None = None) -> None:
    editable = trees.editable(config)
    for tree in editable:
        assemble.create(tree)
    named = _resolve(editable, only or [])
    for tree in editable:
        plan = assemble.Plan(tree)
        record = Record(tree.record_folder)
        for name in named[tree.name] if only else sorted({*assemble.edited(tree), *plan.changes}):
            wanted = plan.wanted(name)
            if files.read(tree.root / name) not in (wanted, tree.last_written(record, name)):
                say(f"Discarding the edits to {tree.root / name}")
            plan.write(name, wanted)
            record.put(name, wanted)
        record.save()


def _changed(tree: Tree) -> list[str]:
    """Returns the edited files. A deletion counts only when FILES names it."""
    record = Record(tree.record_folder)
    # A file of ours can be in the tree before the build has ever written it.
    unrecorded = assemble.Plan(tree).changes.keys() - record.names()
    return [n for n in sorted({*assemble.edited(tree), *unrecorded}) if (tree.root / n).is_file()]


def _patch_path(config: Config, patch: str) -> Path:
    path = Path(os.path.normpath(config.checkout / patch))
    folders = [tree.patch_folder for tree in trees.editable(config)]
    if path.parent not in folders or not PATCH_NAME.fullmatch(path.name):
        raise BuildError(
            f"PATCH={patch} is not a patch's name. Use jdk-patches/NNNN-topic.patch or "
            "criu-patches/NNNN-topic.patch, with the topic in lower case."
        )
    return path


def _resolve(candidates: list[Tree], paths: list[str]) -> dict[str, list[str]]:
    """Sorts FILES by tree. Each is relative to a tree's root, or any path that leads into one."""
    named: dict[str, list[str]] = {tree.name: [] for tree in candidates}
    for path in paths:
        matches = {
            (tree.name, str(full.relative_to(tree.root)))
            for tree in candidates
            for full in ((tree.root / path).resolve(), (tree.config.checkout / path).resolve())
            if full.is_relative_to(tree.root)
            and (full.is_file() or (tree.pristine / full.relative_to(tree.root)).is_file())
        }
        if len(matches) != 1:
            problem = "is in more than one" if matches else "is a file in none"
            raise BuildError(
                f"FILES: {path} {problem} of:{listing(tree.root for tree in candidates)}\n"
                "Give its full path."
            )
        tree_name, name = matches.pop()
        named[tree_name].append(name)
    return named


def _mention_new_files(tree: Tree) -> None:
    known = {*files.walk(tree.pristine), *Record(tree.record_folder).names()}
    known |= {trees.BUNDLED_CRIU, trees.BUNDLED_LICENCES}
    present = files.walk(tree.root, skip={".git", "build"})
    if new := [name for name in present if name not in known and not overlay.is_litter(name)]:
        say(f"New files in {tree.root} are saved only when FILES names them:{listing(new)}")


class _Harvest:
    """The edits of one tree. Nothing is written until all of them have found their place."""

    def __init__(self, tree: Tree, target: Path | None, message: str) -> None:
        self.tree = tree
        self._plan = assemble.Plan(tree)
        self._series = self._plan.series
        self._record = Record(tree.record_folder)
        self._was_empty = {patch.path for patch in self._series.patches if not patch.results}
        self._target = self._find_patch(target, message) if target else None
        self._saved: dict[str, bytes | None] = {}
        self._copies: dict[Path, str] = {}
        self._conflicts: dict[str, bytes] = {}
        self._homeless: list[str] = []
        self._texts: dict[Path, bytes | None] = {}

    def _find_patch(self, path: Path, message: str) -> Patch:
        for patch in self._series.patches:
            if patch.path == path:
                patch.description = message.strip() or patch.description
                return patch
        if not message.strip():
            raise BuildError(
                f"{path.name} is a new patch and needs a description. "
                "Pass MESSAGE= with a subject, a blank line, and why the change is needed."
            )
        self._was_empty.add(path)
        return self._series.add(path, message)

    def take(self, name: str) -> None:
        content = files.read(self.tree.root / name)
        written, wanted = self.tree.last_written(self._record, name), self._plan.wanted(name)
        if content == written:
            return
        if content and diff.has_conflict_marks(content):
            raise BuildError(f"{self.tree.root / name} still has conflict marks. Resolve them.")
        if wanted not in (written, content):
            content, clean = diff.merge(written, content, wanted)
            if not clean:
                self._conflicts[name] = content
                return
        self._saved[name] = content
        if content != wanted:
            self._place(name, content)

    def _place(self, name: str, content: bytes | None) -> None:
        touching = self._series.touching(name)
        is_new = not touching and not (self.tree.pristine / name).exists()
        if name in self._plan.overlay:
            self._copies[self._plan.overlay[name]] = name
        elif patch := self._target or (touching[-1] if touching else None):
            self._series.amend(patch, name, content)
        elif is_new and (place := overlay.place_for(self.tree, name)):
            self._copies[place] = name
        else:
            self._homeless.append(name)

    def check(self) -> None:
        if self._homeless:
            raise BuildError(
                f"No patch touches these edited files of {self.tree.root} yet:"
                f"{listing(self._homeless)}\nSay where they go: make patches "
                f"PATCH={self.tree.patch_folder.name}/NNNN-topic.patch [MESSAGE=...] [FILES=...]"
            )
        for patch in self._series.patches:
            if self._series.diffs(patch):
                self._texts[patch.path] = self._series.normal_form(patch)
            elif patch.path not in self._was_empty:
                self._texts[patch.path] = None

    def write(self) -> int:
        """Returns how many files of the checkout changed."""
        outputs = self._texts | {path: self._saved[name] for path, name in self._copies.items()}
        changed = {path: text for path, text in outputs.items() if files.read(path) != text}
        for path, content in changed.items():
            label = path.relative_to(self.tree.config.checkout)
            if content is None:
                path.unlink()
                say(f"Removed {label}, which has nothing left in it")
            else:
                origin = self.tree.root / self._copies[path] if path in self._copies else path
                files.write(path, content, files.is_executable(origin))
                say(f"Wrote {label}")
        for name, content in (self._saved | self._conflicts).items():
            path = self.tree.root / name
            if content is not None:
                files.write(path, content, files.is_executable(path))
            # What the user makes of a conflict is then a plain edit of the checkout's version.
            self._record.put(name, self._plan.wanted(name) if name in self._conflicts else content)
        self._record.save()
        return len(changed)

    def conflicts(self) -> list[Path]:
        return [self.tree.root / name for name in self._conflicts]
