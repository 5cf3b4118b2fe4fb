# SPDX-License-Identifier: GPL-2.0-only
"""Writes a tar.gz whose bytes depend only on the names and content that it is given."""

import gzip
import io
import os
import tarfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from thaw import files
from thaw.report import BuildError

Members = Mapping[str, Path | bytes]
"""Maps a relative name to its content, or to the file or symbolic link that it copies."""


def write(target: Path, top: str, members: Members, time: int) -> None:
    """Puts the members below the folder `top`. Modes are 644 or 755, so none is setuid."""
    folders = {str(parent) for name in members for parent in PurePosixPath(name).parents}
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}~")
    try:
        with (
            partial.open("wb") as file,
            gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as compressed,
            tarfile.open(fileobj=compressed, mode="w", format=tarfile.GNU_FORMAT) as tar,
        ):
            for name in sorted({*folders, *members}, key=lambda name: PurePosixPath(name).parts):
                entry = tarfile.TarInfo(str(PurePosixPath(top, name)))
                entry.mtime = time
                _add(tar, entry, name, members.get(name))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _add(
    tar: tarfile.TarFile, entry: tarfile.TarInfo, name: str, source: Path | bytes | None
) -> None:
    if source is None:
        entry.type, entry.mode = tarfile.DIRTYPE, 0o755
        tar.addfile(entry)
    elif isinstance(source, bytes):
        entry.size, entry.mode = len(source), 0o644
        tar.addfile(entry, io.BytesIO(source))
    elif source.is_symlink():
        entry.type, entry.mode, entry.linkname = tarfile.SYMTYPE, 0o777, os.readlink(source)
        reached = os.path.normpath(PurePosixPath(name).parent / entry.linkname)
        if reached.partition("/")[0] in ("", ".."):
            raise BuildError(
                f"{source} links to {entry.linkname}, which is outside the archive. "
                "Replace the link with a copy."
            )
        tar.addfile(entry)
    else:
        entry.size = source.stat().st_size
        entry.mode = 0o755 if files.is_executable(source) else 0o644
        with source.open("rb") as content:
            tar.addfile(entry, content)
