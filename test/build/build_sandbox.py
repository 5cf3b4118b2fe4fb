# SPDX-License-Identifier: GPL-2.0-only
"""A copy of the build system over tiny upstream trees, driven through `configure` and `make`."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from thaw import process
from thaw.config import CHECKOUT, Config

OS_CPP = "src/hotspot/share/runtime/os.cpp"
UPSTREAM_GTEST = "test/hotspot/gtest/runtime/test_os.cpp"
LINES = "".join(f"line {number}\n" for number in range(1, 41))
MESSAGE = "Add a hook\n\nIt is needed."

# Stand-ins for the upstream builds, which log how they were called.
_JDK_CONFIGURE = r"""
echo "CONFIGURE_COMMAND_LINE := $*" > spec.gmk
echo configure >> calls
printf 'jdk-image:\n\tmkdir -p images/jdk\n\tenv > environment\n' > Makefile
printf '\tcp -a %s/. images/jdk\n' "$(dirname "$0")/image" >> Makefile
vm=support/modules_libs/java.base/server
printf 'hotspot-server-libs:\n\tmkdir -p %s\n\tcp spec.gmk %s/libjvm.so\n' $vm $vm >> Makefile
"""
_CRIU_MAKEFILE = """\
.PHONY: criu
criu:
\techo make >> ../criu-calls
\tgcc criu/main.c $(LDFLAGS) -luuid -o criu/criu
"""
_CRIU_MAIN = """\
#include <uuid/uuid.h>
int main(void) { uuid_t id; uuid_clear(id);
return 0;
}
"""
_RELEASE = 'JAVA_VERSION="25.0.1"\nJAVA_VERSION_DATE="2025-10-21"\nOS_ARCH="x86_64"\n'
_NUMBERS = """\
DEFAULT_VERSION_FEATURE=25
DEFAULT_VERSION_INTERIM=0
DEFAULT_VERSION_UPDATE=1
DEFAULT_VERSION_PATCH=0
DEFAULT_VERSION_CLASSFILE_MAJOR=69
"""
_UPSTREAM = {
    "jdk/make/conf/version-numbers.conf": _NUMBERS,
    "jdk/configure": _JDK_CONFIGURE,
    f"jdk/{OS_CPP}": LINES,
    f"jdk/{UPSTREAM_GTEST}": "upstream's test\n",
    "jdk/README.md": "OpenJDK\n",
    "jdk/image/release": _RELEASE,
    "jdk/image/legal/java.base/LICENSE": "OpenJDK's licence\n",
    "criu/COPYING": "CRIU's licence\n",
    "criu/Makefile.versions": "CRIU_VERSION_MAJOR := 4\nCRIU_VERSION_MINOR := 1\n",
    "criu/Makefile": _CRIU_MAKEFILE,
    "criu/criu/main.c": _CRIU_MAIN,
    "criu/criu/mem.c": LINES,
    "criu/README.md": "CRIU\n",
    "googletest/googletest/include/gtest/gtest.h": "gtest\n",
    "boot/release": 'JAVA_VERSION="25.0.1"\n',
    "boot/bin/javac": "",
}


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def edit(path: Path, old: str, new: str) -> None:
    """Replaces one whole line."""
    lines = path.read_text().splitlines()
    lines[lines.index(old)] = new
    path.write_text("\n".join(lines) + "\n")


def times(root: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in root.rglob("*") if path.is_file()}


def _copy_build_system(checkout: Path) -> None:
    shutil.copytree(CHECKOUT / "make/thaw", checkout / "make/thaw")
    shutil.copytree(CHECKOUT / "examples/hello", checkout / "examples/hello")
    (checkout / "test").mkdir()
    for name in ("configure", "Makefile", "make/help.txt", "LICENSE", "test/allowed-skips.txt"):
        shutil.copy(CHECKOUT / name, checkout / name)


class Sandbox:
    def __init__(self, root: Path, populate: Callable[[Path], object] = _copy_build_system) -> None:
        """`populate` creates the checkout at the path that it is given."""
        self.checkout = root / "check out"
        self.work = root / "work"
        self.sources = root / "sources"
        self.jdk = self.work / "trees/jdk"
        self.criu = self.work / "trees/criu"
        self.config = Config(self.checkout, work_dir=self.work)
        populate(self.checkout)
        for name, text in _UPSTREAM.items():
            put(self.sources / name, text)
            os.utime(self.sources / name, (1e9, 1e9))
        self.configure()

    def run(self, *command: str, ok: bool = True, **variables: str) -> str:
        result = subprocess.run(
            command,
            cwd=self.checkout,
            env=process.environment(THAW_WORK_DIR=str(self.work), **variables),
            umask=0o077,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert (result.returncode == 0) == ok, result.stdout
        assert "Traceback" not in result.stdout, result.stdout
        return result.stdout

    def configure(self, *options: str, ok: bool = True) -> str:
        sources = [f"--with-{n}-source={self.sources / n}" for n in ("jdk", "criu", "googletest")]
        boot = f"--with-boot-jdk={self.sources}/boot"
        return self.run("./configure", *sources, boot, "--without-sysroot", *options, ok=ok)

    def make(self, *arguments: str, ok: bool = True) -> str:
        return self.run("make", *arguments, ok=ok)

    def patch(self, name: str, file: Path, old: str, new: str) -> Path:
        """Edits a line in a tree and saves that as the named patch."""
        edit(file, old, new)
        self.make("patches", f"PATCH={name}", f"MESSAGE={MESSAGE}")
        return self.checkout / name
