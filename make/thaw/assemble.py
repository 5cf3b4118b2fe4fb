# SPDX-License-Identifier: GPL-2.0-only
"""Makes a tree hold upstream, our files and our patches, writing only what differs."""

import os
import stat
from collections.abc import Collection
from pathlib import Path

from thaw import files, overlay, process, upstream
from thaw.record import Record
from thaw.report import BuildError, listing, say
from thaw.series import Series
from thaw.tree import Tree


class Plan:
    """What the checkout wants in a tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.series = Series.of(tree)
        self.overlay = overlay.find(tree)
        patched = self.series.results()
        if both := sorted(patched.keys() & self.overlay.keys()):
            raise BuildError(
                f"{self.series.touching(both[0])[0].label} creates {both[0]}, and so does "
                f"{self.overlay[both[0]]}. Keep one of the two."
            )
        omitted = tree.pristine.glob(tree.omit_glob) if tree.omit_glob else ()
        self.changes: dict[str, bytes | None] = {
            **patched,
            **{name: path.read_bytes() for name, path in self.overlay.items()},
            **{str(path.relative_to(tree.pristine)): None for path in omitted},
        }
        added = [name for name in self.changes if not (tree.pristine / name).exists()]
        overlay.check_basenames(tree, added)

    def wanted(self, name: str) -> bytes | None:
        if name in self.changes:
            return self.changes[name]
        return files.read(self.tree.pristine / name)

    def write(self, name: str, content: bytes | None) -> None:
        if content is None:
            files.remove(self.tree.root, name)
        else:
            origin = self.overlay.get(name, self.tree.pristine / name)
            files.write(self.tree.root / name, content, files.is_executable(origin))


def create(tree: Tree) -> None:
    """Makes sure that the tree and its pristine twin exist."""
    upstream.ensure(tree.config, tree.upstream)
    if tree.root.exists():
        return
    files.remove_tree(tree.record_folder)
    partial = tree.root.with_suffix(".new")
    files.remove_tree(partial)
    partial.parent.mkdir(exist_ok=True)
    # Equal times are what lets `edited` skip a file without reading it.
    command: list[str | Path] = ["cp", "-a", "--reflink=auto", tree.pristine, partial]
    process.step(f"Creating {tree.root}", command, tree.config.log("assemble"))
    partial.rename(tree.root)


def assemble(tree: Tree, discard: Collection[str] = ()) -> None:
    """Updates the tree, or stops before it writes anything. Edits to `discard` are overwritten."""
    create(tree)
    plan = Plan(tree)
    if fuzzy := [f"{p.label}: {hunk}" for p in plan.series.patches for hunk in p.fuzzy_hunks]:
        say(f"Upstream changed lines near these hunks. Check them in {tree.root}:{listing(fuzzy)}")
    record = Record(tree.record_folder)
    names = sorted({*plan.changes, *record.names(), *discard})
    writable, conflicts = [], []
    for name in names:
        present, wanted = files.read(tree.root / name), plan.wanted(name)
        written = tree.last_written(record, name)
        if present in (wanted, written, None) or name in discard:
            writable.append(name)
        elif wanted != written:
            conflicts.append(tree.root / name)
    if conflicts:
        raise BuildError(
            f"These files were edited by hand, and the build would overwrite them:"
            f"{listing(conflicts)}\n"
            "Run `make patches` to keep the edits, or `make discard-edits` to drop them."
        )
    # Removals come first, because a folder may take the place of a file.
    for name in sorted(writable, key=lambda name: plan.wanted(name) is not None):
        plan.write(name, plan.wanted(name))
    for name in names:
        if name in plan.changes:
            record.put(name, plan.changes[name])
        else:
            record.forget(name)
    record.save()


def edited(tree: Tree) -> list[str]:
    """Returns the files, upstream's or ours, that were changed or deleted by hand."""
    record = Record(tree.record_folder)
    pristine, root = str(tree.pristine), str(tree.root)
    suspects = record.names() | {
        name
        for name in files.walk(tree.pristine)
        if _may_differ(f"{pristine}/{name}", f"{root}/{name}")
    }
    return sorted(n for n in suspects if files.read(tree.root / n) != tree.last_written(record, n))


def _may_differ(original: str, copy: str) -> bool:
    first = os.lstat(original)
    if not stat.S_ISREG(first.st_mode):
        return False
    try:
        second = os.lstat(copy)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return (first.st_size, first.st_mtime_ns) != (second.st_size, second.st_mtime_ns)


def assemble_and_report(tree: Tree) -> None:
    assemble(tree)
    if names := edited(tree):
        say(f"{tree.root} has edits that `make patches` has not saved:{listing(names, limit=5)}")
