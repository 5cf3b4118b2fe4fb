# SPDX-License-Identifier: GPL-2.0-only
"""What a portable build compiles against: an old glibc, and Debian 12's other libraries."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thaw import conda, debian, files, pins, process, toolchain
from thaw.architecture import Architecture
from thaw.config import Config
from thaw.licences import SYSROOT_LIBRARIES

GLIBC = "2.28"
SUITE = "bookworm"
# Their archives are linked in. The second package of a pair has the licence.
_STATIC = """
    libprotobuf-c-dev libprotobuf-c1 libnl-3-dev libnl-3-200 libnl-route-3-dev libnl-route-3-200
    libnet1-dev libnet1 uuid-dev libxxhash-dev libxxhash0 liblz4-dev liblz4-1 libzstd-dev
    libjansson-dev libjansson4 libsodium-dev libsodium23 libexpat1-dev libexpat1 zlib1g-dev
    libgif-dev libgif7 libfreetype-dev libfreetype6 libbrotli-dev libbrotli1
""".split()
# These come from the host at run time, or give only headers.
_OTHERS = """
    linux-libc-dev libcap-dev libcurl4-openssl-dev libcurl4 libasound2-dev libasound2 libcups2-dev
    libcupsimage2-dev libfontconfig-dev libpcsclite-dev x11proto-dev libx11-dev libx11-6
    libxext-dev libxext6 libxi-dev libxi6 libxrender-dev libxrender1 libxtst-dev libxtst6
    libxrandr-dev libxt-dev libxfixes-dev libice-dev libsm-dev
""".split()
_SHARED = ("asound", "X11", "Xext", "Xi", "Xrender", "Xtst")
_LICENCES = ("COPYING", "LICENSE*", "README.ijg")
# An archive does not name the libraries that it needs, so a linker script stands in for it.
_NEEDS = {"freetype": "-lpng16 -lbrotlidec -lbrotlicommon -lz -lm", "png16": "-lz -lm"}
# Since glibc 2.34 libc holds the last three, so Debian's archives do not ask for them.
_LIBC = "GROUP(-lcompat AS_NEEDED(-lpthread -ldl -lrt))\n"


@contextmanager
def glibc(config: Config, target: Architecture, version: str) -> Iterator[Path]:
    """Yields a tree with that version as Red Hat builds it, its libraries in lib64."""
    with conda.package(config, f"sysroot_{target.conda}", version) as prefix:
        yield prefix / f"{target.name}-conda-linux-gnu/sysroot"


def ensure(config: Config, target: Architecture) -> None:
    """Makes it anew only when its recipe changes, so remove it to take Debian's updates."""
    root, recipes = toolchain.sysroot(config), config.checkout / "make/sysroot"
    inputs = [Path(__file__), Path(toolchain.__file__), *sorted(recipes.iterdir())]
    stamp = repr([*map(files.digest_of_file, inputs), pins.LIBRARIES]).encode()
    if files.read(root / "stamp") == stamp:
        return
    files.remove_tree(root)
    with glibc(config, target, GLIBC) as tree:
        tree.rename(root)
    toolchain.write_compilers(root, target)
    release = debian.Release(SUITE, target.debian)
    with debian.binary_packages(config, [*_STATIC, *_OTHERS], release) as packages:
        origins = _add_packages(root, target, packages)
    _add_stand_in(config, root / "debian/usr/lib" / target.triple / "libcurl.so.4")
    for pin in pins.LIBRARIES:
        origins[pin.package] = _add_source(config, target, pin)
    _compile(config, target, "compat", recipes)
    libraries = root / "usr/lib64"
    files.write(libraries / "libc.so", (libraries / "libc.so").read_bytes() + _LIBC.encode())
    for name, needs in _NEEDS.items():
        files.write(libraries / f"lib{name}.so", f"INPUT(-l:lib{name}.a {needs})\n".encode())
    files.write(root / SYSROOT_LIBRARIES, json.dumps(origins, indent=2).encode())
    files.write(root / "stamp", stamp)


def _add_packages(
    root: Path, target: Architecture, packages: list[Path]
) -> dict[str, tuple[str, str]]:
    """Returns the version and the licence's file of each source package that is linked in."""
    unpacked, libraries, origins = root / "debian", root / "usr/lib64", {}
    fields = "--showformat=${Package} ${source:Package} ${source:Version}"
    for package in packages:
        process.output(["dpkg-deb", "--extract", package, unpacked])
        binary, name, version = process.output(["dpkg-deb", "--show", fields, package]).split()
        if binary in _STATIC:
            origins[name] = version, f"debian/usr/share/doc/{binary}/copyright"
            listing = process.output(["dpkg-deb", "--contents", package])
            for path in re.findall(r"^-.* \./(\S+\.(?:a|pc))$", listing, re.MULTILINE):
                shutil.copy(unpacked / path, libraries)
    for headers in (unpacked / "usr/include", unpacked / "usr/include" / target.triple):
        process.output(["cp", "--archive", "--force", f"{headers}/.", root / "usr/include"])
    for name in _SHARED:
        shutil.copy(unpacked / "usr/lib" / target.triple / f"lib{name}.so", libraries)
    return origins


def _add_source(config: Config, target: Architecture, pin: debian.Pin) -> tuple[str, str]:
    """Returns the version and the licence's file."""
    tarball, licence = debian.fetch(config, pin), f"{pin.package}.licence"
    with tempfile.TemporaryDirectory(dir=config.work) as scratch:
        process.output(["tar", "--strip-components=1", "-xf", tarball, "-C", scratch])
        _compile(config, target, pin.package, Path(scratch))
        texts = [path for name in _LICENCES for path in Path(scratch).glob(name)]
        files.write(toolchain.sysroot(config) / licence, b"\n".join(map(Path.read_bytes, texts)))
    return tarball.name.partition("_")[2].partition(".orig")[0], licence


def _add_stand_in(config: Config, library: Path) -> None:
    """Only Debian gives libcurl's symbols versions, and elsewhere the loader warns about them."""
    table = process.output([toolchain.tool(config, "nm"), "--dynamic", "--defined-only", library])
    source = toolchain.sysroot(config) / "stand-in.c"
    source.write_text("".join(f"void {n}(void) {{}}\n" for n in re.findall(r" T (\w+)", table)))
    result = toolchain.sysroot(config) / "usr/lib64" / library.stem
    options = ["-shared", "-fPIC", f"-Wl,-soname,{library.name}"]
    process.output([toolchain.tool(config, "gcc"), *options, "-o", str(result), str(source)])


def _compile(config: Config, target: Architecture, name: str, source: Path) -> None:
    script = config.checkout / "make/sysroot/add-library.sh"
    root, log = toolchain.sysroot(config), config.log(f"sysroot-{name}")
    command = ["sh", str(script), name, str(source), str(root), target.triple]
    process.step(f"Compiling {name}", command, log, root, process.bare_environment())
