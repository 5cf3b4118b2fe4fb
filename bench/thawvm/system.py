# SPDX-License-Identifier: GPL-2.0-only
"""What a guest boots: a kernel, an initrd with busybox, and a disk with a jlinked runtime."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from thaw import config as configuration
from thaw import files, process
from thaw.report import BuildError
from thawbench import report
from thawlab import products
from thawlab.errors import LabError
from thawvm.kernel import LINUX_6_12, Kernel, fetch

_SOURCES = Path(__file__).with_name("guest")
_MODULES = ["java.base", "jdk.attach", "jdk.crac", "jdk.internal.jvmstat", "jdk.jcmd"]


@dataclass(frozen=True)
class System:
    kernel: Path
    initrd: Path
    disk: Path


def build(kernel: Kernel = LINUX_6_12) -> System:
    """Returns the system for the project's JDK. It is rebuilt only when its content changes."""
    try:
        config = configuration.load(products.CHECKOUT)
        cache = config.work / "vm"
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            linux = fetch(config, cache, kernel)
            initrd = _initrd(cache, kernel, linux)
            disk = _disk(cache, products.jdk())
    except BuildError as error:
        raise LabError(str(error)) from error
    return System(linux / "vmlinuz", initrd, disk)


def tool(name: str) -> Path:
    if found := shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"):
        return Path(found)
    raise LabError(f"{name} is missing. `make bench-vm` and `make test-python` install it.")


def _initrd(cache: Path, kernel: Kernel, linux: Path) -> Path:
    modules = [linux / f"{module}.ko" for module in kernel.modules]
    inputs = [tool("busybox"), _SOURCES / "init", *modules]
    return _cached(cache / f"initrd-{kernel.series}", inputs, partial(write_initrd, modules))


def _disk(cache: Path, jdk: Path) -> Path:
    libraries = _system_libraries(jdk)
    inputs = [*libraries, *sorted(_SOURCES.glob("*.java"))]
    inputs += [jdk / "jmods" / f"{module}.jmod" for module in _MODULES]
    return _cached(cache / "disk", inputs, partial(_write_disk, jdk, libraries))


def _cached(stem: Path, inputs: list[Path], write: Callable[[Path, Path], None]) -> Path:
    """`write` is given the file to make, and a place for the tree that goes into it."""
    key = files.digest("".join(map(files.digest_of_file, [Path(__file__), *inputs])).encode())
    file = stem.with_name(f"{stem.name}-{key[:16]}")
    if not file.exists():
        report.progress(f"building the guest's {stem.name}")
        for old in stem.parent.glob(f"{stem.name}-*"):
            old.unlink()
        with tempfile.TemporaryDirectory(dir=stem.parent) as scratch:
            write(Path(scratch, "result"), Path(scratch, "tree"))
            Path(scratch, "result").rename(file)
    return file


def _system_libraries(jdk: Path) -> list[Path]:
    users = ["bin/java", "lib/server/libjvm.so", "lib/libjimage.so", "lib/libzip.so"]
    users += ["lib/libsyslookup.so"]
    listing = process.output(["ldd", *(jdk / name for name in users)])
    needed = {Path(name) for name in re.findall(r"(/\S+) \(0x", listing)}
    return sorted(path for path in needed if not path.is_relative_to(jdk))


def write_initrd(
    modules: list[Path], initrd: Path, tree: Path, busybox: Path | None = None
) -> None:
    """The modules are loaded in their order. `tree` is a place for the files."""
    files.write(tree / "init", (_SOURCES / "init").read_bytes(), executable=True)
    files.write(tree / "bin/busybox", (busybox or tool("busybox")).read_bytes(), executable=True)
    files.link(tree / "bin/sh", Path("busybox"))
    for position, module in enumerate(modules):
        shutil.copy(module, tree / f"{position:02}-{module.name}")
    _open_to_all(tree)
    names = "\n".join(["bin", *files.walk(tree)])
    with initrd.open("wb") as archive:
        command = [str(tool("busybox")), "cpio", "-o", "-H", "newc", "-R", "0:0"]
        subprocess.run(command, cwd=tree, input=names.encode(), stdout=archive, check=True)


def _write_disk(jdk: Path, libraries: list[Path], disk: Path, tree: Path) -> None:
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
