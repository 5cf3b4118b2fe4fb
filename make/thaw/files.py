# SPDX-License-Identifier: GPL-2.0-only
"""File operations that leave unchanged files alone, so that make sees no reason to rebuild."""

import hashlib
import os
import shutil
from collections.abc import Container, Iterable, Iterator
from pathlib import Path


def read(path: Path) -> bytes | None:
    """Returns the file's content, or None when there is no such file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def is_executable(path: Path) -> bool:
    return path.is_file() and bool(path.stat().st_mode & 0o100)


def write(path: Path, content: bytes, executable: bool = False) -> bool:
    """Replaces the file atomically if its content differs, and tells whether it did."""
    mode = 0o755 if executable else 0o644
    if read(path) == content:
        if is_executable(path) != executable:
            path.chmod(mode)
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}~")
    temporary.write_bytes(content)
    temporary.chmod(mode)
    temporary.replace(path)
    return True


def remove(root: Path, name: str) -> None:
    """Removes a file, and the folders below `root` that this leaves empty."""
    (root / name).unlink(missing_ok=True)
    for folder in Path(name).parents[:-1]:
        try:
            (root / folder).rmdir()
        except OSError:
            return


def remove_tree(path: Path) -> None:
    if path.exists():
        shutil.rmtree(path)


def link(path: Path, target: Path) -> None:
    if path.is_symlink() and path.readlink() == target:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def walk(root: Path, skip: Container[str] = ()) -> Iterator[str]:
    """Yields the relative names of all files and symbolic links, in order, following no link.

    `skip` holds relative names of folders to leave out. A missing root is empty.
    """

    def below(prefix: str) -> Iterator[str]:
        for entry in sorted(os.scandir(f"{root}/{prefix}"), key=lambda entry: entry.name):
            name = prefix + entry.name
            if name in skip:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from below(name + "/")
            else:
                yield name

    if root.is_dir():
        yield from below("")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(root: Path, names: Iterable[str]) -> str:
    """Returns a digest of the files' names, sizes and times, without reading them."""
    result = hashlib.sha256()
    for name in names:
        status = os.lstat(f"{root}/{name}")
        result.update(os.fsencode(f"{name}\0{status.st_size}\0{status.st_mtime_ns}\0"))
    return result.hexdigest()
