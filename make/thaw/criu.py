# SPDX-License-Identifier: GPL-2.0-only
"""Builds CRIU so that it needs only libc, whatever else the machine has installed."""

import json
import os
import re
from pathlib import Path

from thaw import assemble, compiler, files, packages, process, toolchain
from thaw import tree as trees
from thaw.config import Config
from thaw.record import Record
from thaw.report import BuildError
from thaw.tree import Tree

_STATIC_LIBRARIES = ("protobuf-c", "nl-3", "nl-route-3", "net", "uuid", "xxhash", "lz4", "zstd")
# CRIU turns on gnutls, nftables, selinux, libbpf and libdrm when pkg-config knows them.
_VISIBLE_PACKAGES = ("libnl-3.0", "libprotobuf-c", "uuid", "libxxhash", "liblz4", "libzstd")
_MAKE_VARIABLES = [
    "GITID=0",
    # libbsd is found by compiling this variable as a program.
    "FEATURE_TEST_LIBBSD_DEV=disabled",
]
_PART_OF_LIBC = re.compile(r"(libc|libm|libdl|libpthread|librt|ld-linux[\w-]*|ld64)\.so\.\d+")


def build_bundled(config: Config) -> None:
    """Builds our CRIU and hands it to the JDK's tree, which must exist."""
    files.write(trees.jdk(config).root / trees.BUNDLED_CRIU, _build(trees.criu(config)), True)


def build_stock(config: Config) -> None:
    tree = trees.criu_stock(config)
    assemble.create(tree)
    assemble.assemble(tree, discard=assemble.edited(tree))
    _build(tree)
    files.link(config.build / "criu-stock", _output(tree) / "criu")


def executable(tree: Tree) -> Path:
    return _output(tree) / "criu"


def _output(tree: Tree) -> Path:
    return tree.config.work / "out" / tree.name


def _build(tree: Tree) -> bytes:
    """Returns the stripped binary."""
    binary, stamp = _output(tree) / "criu", _output(tree) / "stamp.json"
    recipe = [*_STATIC_LIBRARIES, *_VISIBLE_PACKAGES, *_MAKE_VARIABLES]
    recipe.append(toolchain.tool(tree.config, "gcc"))
    last = json.loads(files.read(stamp) or b"{}")
    if binary.exists() and (last.get("recipe"), last.get("tree")) == (recipe, _fingerprint(tree)):
        return binary.read_bytes()

    packages.install(tree.config, packages.CRIU)
    # CRIU's makefiles notice no change of flags, and stop at a dependency that is gone.
    if last.get("recipe") != recipe or not all((tree.root / n).exists() for n in last["ours"]):
        _remove_products(tree)
    ours = sorted(n for n in Record(tree.record_folder).names() if (tree.root / n).exists())
    state: dict[str, object] = {"recipe": recipe, "ours": ours}
    files.write(stamp, json.dumps(state).encode())

    started = stamp.with_name("started")
    started.touch()
    lenience = [] if compiler.warnings_are_errors() else ["WERROR=0"]
    command = ["make", f"-j{len(os.sched_getaffinity(0))}", *_MAKE_VARIABLES, *lenience, "criu"]
    if target := tree.config.portable:
        command += [f"SUBARCH={target.name}", f"CROSS_COMPILE={target.triple}-"]
        command.append(f"CC={toolchain.tool(tree.config, 'gcc')}")
    log = tree.config.log(tree.name)
    process.step(f"Building {tree.name}", command, log, tree.root, _environment(tree))
    _check_needs_only_libc(tree.root / "criu/criu")
    stripped = binary.with_suffix(".new")
    process.output([toolchain.tool(tree.config, "strip"), "-o", stripped, tree.root / "criu/criu"])
    files.write(binary, stripped.read_bytes(), executable=True)
    stripped.unlink()

    # A source that was saved while make ran may not be in the binary.
    start = started.stat().st_mtime_ns
    sources = (tree.root / name for name in {*files.walk(tree.pristine), *ours})
    if not any(path.is_file() and path.lstat().st_mtime_ns > start for path in sources):
        files.write(stamp, json.dumps(state | {"tree": _fingerprint(tree)}).encode())
    return binary.read_bytes()


def _fingerprint(tree: Tree) -> str:
    return files.fingerprint(tree.root, files.walk(tree.root, skip={".git"}))


def _remove_products(tree: Tree) -> None:
    for name in list(files.walk(tree.root, skip={".git"})):
        is_product = name.endswith((".o", ".d", ".a")) or name == "include/common/config.h"
        if is_product and not os.path.lexists(tree.pristine / name):
            (tree.root / name).unlink()


def _environment(tree: Tree) -> dict[str, str]:
    """Gives the linker a first folder with only archives, and pkg-config a short list."""
    if tree.config.portable:
        root = toolchain.sysroot(tree.config)
        return process.bare_environment(
            PKG_CONFIG_LIBDIR=f"{root}/usr/lib64", PKG_CONFIG_SYSROOT_DIR=str(root)
        )
    libraries = _output(tree) / "libraries"
    files.remove_tree(libraries)
    for name in (f"lib{library}.a" for library in _STATIC_LIBRARIES):
        archive = Path(process.output(["gcc", f"-print-file-name={name}"]).strip())
        if not archive.is_absolute():
            raise BuildError(f"CRIU is linked with {name}, which gcc cannot find. Install it.")
        files.link(libraries / name, archive)
    for package in _VISIBLE_PACKAGES:
        found = process.output(["pkg-config", "--print-errors", "--variable=pcfiledir", package])
        files.link(libraries / f"{package}.pc", Path(found.strip(), f"{package}.pc"))
    return process.bare_environment(LDFLAGS=f"-L{libraries}", PKG_CONFIG_LIBDIR=str(libraries))


def _check_needs_only_libc(binary: Path) -> None:
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", process.output(["readelf", "-d", binary]))
    if others := [name for name in needed if not _PART_OF_LIBC.fullmatch(name)]:
        raise BuildError(
            f"{binary} needs {', '.join(others)}, but must run where there is only libc. "
            f"Add the library to _STATIC_LIBRARIES in {__file__}."
        )
