# SPDX-License-Identifier: GPL-2.0-only
"""What the build last wrote into a tree, so that hand edits can be told apart and merged."""

import json
from pathlib import Path

from thaw import files


class Record:
    """Maps a file's name to the hash of its content, or to None for a file that was left out.

    A file that is not listed was pristine. The contents are kept beside the index, by hash.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        index = files.read(folder / "index.json")
        self._hashes: dict[str, str | None] = json.loads(index) if index else {}

    def __contains__(self, name: str) -> bool:
        return name in self._hashes

    def names(self) -> set[str]:
        return set(self._hashes)

    def get(self, name: str) -> bytes | None:
        digest = self._hashes[name]
        return None if digest is None else (self._folder / "contents" / digest).read_bytes()

    def put(self, name: str, content: bytes | None) -> None:
        if content is None:
            self._hashes[name] = None
        else:
            digest = self._hashes[name] = files.digest(content)
            files.write(self._folder / "contents" / digest, content)

    def forget(self, name: str) -> None:
        self._hashes.pop(name, None)

    def save(self) -> None:
        index = json.dumps(self._hashes, indent=1, sort_keys=True)
        files.write(self._folder / "index.json", index.encode())
        for digest in set(files.walk(self._folder / "contents")) - set(self._hashes.values()):
            (self._folder / "contents" / digest).unlink()
