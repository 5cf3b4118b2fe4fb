# SPDX-License-Identifier: GPL-2.0-only
"""A scratch folder and the processes that run in it, all gone when the `with` block ends."""

import itertools
import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from thawlab import products
from thawlab.process import Command, Process

NOBODY = 65534


def is_root() -> bool:
    return os.geteuid() == 0


class Lab:
    def __init__(self) -> None:
        self.jdk = products.jdk()
        # /tmp is often a tmpfs, where images would take memory and cost no I/O.
        parent = os.environ.get("TMPDIR", "/var/tmp")
        self.folder = Path(tempfile.mkdtemp(prefix="thaw-", dir=parent)).resolve()
        self._numbers = itertools.count(1)
        self._cleanup = ExitStack()
        self._cleanup.callback(shutil.rmtree, self.folder)
        self._hand_over(self.folder)
        self.temporary = self.new_folder("tmp")
        # Of the user. With none, no restore depends on an earlier one.
        self.cache = Path(os.devnull)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def new_path(self, stem: str) -> Path:
        return self.folder / f"{stem}-{next(self._numbers)}"

    def new_folder(self, stem: str) -> Path:
        folder = self.new_path(stem)
        folder.mkdir()
        self._hand_over(folder)
        return folder

    def new_tree(self, stem: str, files: dict[str, str]) -> Path:
        return self.fill(self.new_folder(stem), files)

    def fill(self, folder: Path, files: dict[str, str]) -> Path:
        """Writes texts to their paths below a folder, and returns that."""
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        self._hand_over(folder)
        return folder

    def copy_in(self, source: Path) -> Path:
        """Copies a file or folder to where the ordinary user can read it."""
        copy = self.folder / source.name
        if source.is_dir():
            shutil.copytree(source, copy)
        else:
            shutil.copyfile(source, copy)
        self._hand_over(copy)
        return copy

    def copy_jdk(self, source: Path | None = None) -> Path:
        """Returns a JDK at a path of its own, whose files a test may replace."""
        home = self.new_path("jdk")
        for name in ("bin", "conf", "lib"):
            shutil.copytree((source or self.jdk) / name, home / name)
        return home

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        self._hand_over(path)
        return path

    def start(self, command: Command, *, privileged: bool = False) -> Process:
        """Starts a command as an ordinary user, unless it is privileged."""
        # Root names its own uid too, so that both kinds of command are spawned the same way.
        user = (0 if privileged else NOBODY) if is_root() else None
        process = Process(command, self.folder, self.new_path("log"), user, self.cache)
        self._hand_over(process.log)
        self._cleanup.callback(_remove_jvm_files, process.pid, user or os.geteuid())
        self._cleanup.callback(process.kill)
        return process

    def run(self, command: Command, *, privileged: bool = False) -> str:
        """Returns the output of a command that must succeed."""
        process = self.start(command, privileged=privileged)
        process.expect_exit()
        return process.output()

    def tool(self, name: str) -> Path:
        return self.jdk / "bin" / name

    def java(self, *arguments: str | Path, privileged: bool = False) -> Process:
        """Starts a JVM whose temporary files go with the lab."""
        command: Command = [self.tool("java"), f"-Djava.io.tmpdir={self.temporary}", *arguments]
        return self.start(command, privileged=privileged)

    def jcmd(self, jvm: Process, *arguments: str) -> Process:
        return self.start([self.tool("jcmd"), str(jvm.pid), *arguments], privileged=jvm.user == 0)

    def compile(self, source: Path, *options: str | Path) -> Path:
        """Returns the folder of classes."""
        classes = self.new_folder("classes")
        strict = ["-Xlint:all", "-Werror"]
        self.run([self.tool("javac"), *strict, *options, "-d", classes, self.copy_in(source)])
        return classes

    def _hand_over(self, path: Path) -> None:
        if is_root():
            for each in (path, *path.rglob("*")):
                os.chown(each, NOBODY, NOBODY, follow_symlinks=False)


def _remove_jvm_files(pid: int, owner: int) -> None:
    """A killed JVM leaves these in /tmp, whatever java.io.tmpdir says."""
    if Path(f"/proc/{pid}").exists():
        return
    for path in (Path(f"/tmp/.java_pid{pid}"), *Path("/tmp").glob(f"hsperfdata_*/{pid}")):
        with suppress(FileNotFoundError, PermissionError):
            if path.lstat().st_uid == owner:
                path.unlink()
