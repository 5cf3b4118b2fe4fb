# SPDX-License-Identifier: GPL-2.0-only
"""Root folders for containers, and copies of them as the layers of a container image make."""

import re
import shutil
from pathlib import Path

_MODULES = "java.base,jdk.crac,jdk.jcmd,jdk.management"


def assemble(lab, classes):
    """Returns a root with a jlinked runtime, the libraries that it needs, and no other program."""
    root = lab.new_folder("root")
    jdk = root / "opt/jdk"
    lab.run([lab.tool("jlink"), "--add-modules", _MODULES, "--output", jdk])
    listing = lab.run(
        ["ldd", jdk / "bin/java", jdk / "lib/server/libjvm.so", jdk / "lib/libzip.so"]
    )
    for library in map(Path, set(re.findall(r"(/\S+) \(0x", listing))):
        if not library.is_relative_to(root):
            copy = root / library.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, copy)
    shutil.copytree(classes, root / "app")
    lab.run(["chmod", "-R", "a+rX", root], privileged=True)
    return root


def copy_as_layer(source, target):
    """Keeps the names, the bytes and the modes: not the inodes, times, owners or holes."""

    def copy_file(old, new):
        Path(new).write_bytes(Path(old).read_bytes())
        shutil.copymode(old, new)

    return shutil.copytree(source, target, True, copy_function=copy_file, dirs_exist_ok=True)
