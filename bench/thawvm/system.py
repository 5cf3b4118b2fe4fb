# SPDX-License-Identifier: GPL-2.0-only
"""What a guest boots: a kernel, an initrd with busybox, and a disk with a jlinked runtime."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from thaw import config as configuration
from thaw import files, process
from thaw.report import BuildError
from thawbench import products, report
from thawbench.errors import BenchError
from thawvm import kernel

_SOURCES = Path(__file__).with_name("guest")
_MODULES = ["java.base", "jdk.attach", "jdk.crac", "jdk.internal.jvmstat", "jdk.jcmd"]


@dataclass(frozen=True)
class System:
    kernel: Path
    initrd: Path
    disk: Path


def build() -> System:
    """Returns the system for the project's JDK. It is rebuilt only when its content changes."""
    try:
        config = configuration.load(products.CHECKOUT)
        cache = config.work / "vm"
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            linux = kernel.fetch(config, cache)
            folder = _cached_root(cache, products.jdk(), linux)
    except BuildError as error:
        raise BenchError(str(error)) from error
    return System(linux / "vmlinuz", folder / "initrd", folder / "disk")


def tool(name: str) -> Path:
    if found := shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"):
        return Path(found)
    raise BenchError(f"{name} is missing. `make bench-vm` and `make test-python` install it.")


def _cached_root(cache: Path, jdk: Path, linux: Path) -> Path:
    libraries = _system_libraries(jdk)
    inputs = [Path(__file__), tool("busybox"), *libraries]
    inputs += [*sorted(_SOURCES.iterdir()), *sorted(linux.iterdir())]
    inputs += [jdk / "jmods" / f"{module}.jmod" for module in _MODULES]
    key = files.digest("".join(map(files.digest_of_file, inputs)).encode())
    folder = cache / f"root-{key[:16]}"
    if not folder.exists():
        report.progress("building the guest's root")
        for old in cache.glob("root-*"):
            files.remove_tree(old)
        with tempfile.TemporaryDirectory(dir=cache) as name:
            scratch = Path(name)
            (scratch / "result").mkdir()
            _write_initrd(scratch / "result/initrd", scratch / "initrd", linux)
            _write_disk(scratch / "result/disk", scratch / "disk", jdk, libraries)
            (scratch / "result").rename(folder)
    return folder


def _system_libraries(jdk: Path) -> list[Path]:
    users = ["bin/java", "lib/server/libjvm.so", "lib/libjimage.so", "lib/libzip.so"]
    listing = process.output(["ldd", *(jdk / name for name in users)])
    needed = {Path(name) for name in re.findall(r"(/\S+) \(0x", listing)}
    return sorted(path for path in needed if not path.is_relative_to(jdk))


def _write_initrd(initrd: Path, tree: Path, linux: Path) -> None:
    files.write(tree / "init", (_SOURCES / "init").read_bytes(), executable=True)
    files.write(tree / "bin/busybox", tool("busybox").read_bytes(), executable=True)
    files.link(tree / "bin/sh", Path("busybox"))
    for module in kernel.MODULES:
        shutil.copy(linux / f"{module}.ko", tree)
    _open_to_all(tree)
    names = "\n".join(["bin", *files.walk(tree)])
    with initrd.open("wb") as archive:
        command = [str(tool("busybox")), "cpio", "-o", "-H", "newc", "-R", "0:0"]
        subprocess.run(command, cwd=tree, input=names.encode(), stdout=archive, check=True)


def _write_disk(disk: Path, tree: Path, jdk: Path, libraries: list[Path]) -> None:
    for library in libraries:
        files.write(tree / library.relative_to("/"), library.read_bytes(), executable=True)
    runtime = tree / "jdk"
    process.output([jdk / "bin/jlink", "--add-modules", ",".join(_MODULES), "--output", runtime])
    sources = sorted(_SOURCES.glob("*.java"))
    process.output([jdk / "bin/javac", "-Xlint:all", "-Werror", "-d", tree / "app", *sources])
    _open_to_all(tree)
    options = ["-q", "-t", "ext4", "-b", "4096", "-O", "^has_journal"]
    process.output([tool("mke2fs"), *options, "-d", tree, disk, "512M"])


def _open_to_all(tree: Path) -> None:
    process.output(["chmod", "-R", "a+rX", tree])
