# SPDX-License-Identifier: GPL-2.0-only
"""What guests get of the JDK under test, and the disks that bring it to them."""

import pytest
from host_cache import settings

from thaw import process
from thaw.architecture import host
from thawvm import system

_MODULES = "java.base,jdk.crac,jdk.httpserver,jdk.jcmd,jdk.management"


def link_runtime(lab):
    """The archive of classes spares much of an emulated start."""
    runtime = lab.new_path("runtime")
    options = ["--add-modules", _MODULES, "--generate-cds-archive", "--output", runtime]
    lab.run([lab.tool("jlink"), *options])
    # These are for compact object headers, and for heaps beyond 32 GiB.
    for unused in runtime.glob("lib/server/classes_*.jsa"):
        unused.unlink()
    return runtime


def portable_jdk(architecture):
    home = settings().build / ("jdk" if architecture == host() else f"jdk-{architecture.name}")
    if not home.exists():
        pytest.skip(f"{home} is not built")
    return home.resolve()


def shipped(pattern):
    return max((settings().build / "dist").glob(pattern), key=lambda path: path.stat().st_mtime)


def link_foreign_runtime(lab, architecture):
    runtime, modules = lab.new_path("runtime"), portable_jdk(architecture) / "jmods"
    lab.run(
        [
            lab.tool("jlink"),
            "--module-path",
            modules,
            "--add-modules",
            _MODULES,
            "--output",
            runtime,
        ]
    )
    return runtime


def gather(lab, parts):
    """Returns a new folder with a copy of each file or folder, under the name that it is given."""
    tree = lab.new_folder("tree")
    for name, source in parts.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        process.output(["cp", "--archive", "--no-target-directory", source, tree / name])
    process.output(["chmod", "-R", "a+rX", tree])
    return tree


def make_disk(lab, kind, size, tree=None):
    """Returns an `ext4` or `btrfs` disk, which is sparse."""
    disk = lab.new_path(kind)
    process.output(["truncate", "--size", size, disk])
    content = ["--rootdir" if kind == "btrfs" else "-d", tree] if tree else []
    process.output([system.tool(f"mkfs.{kind}"), "-q", *content, disk])
    return disk
