# SPDX-License-Identifier: GPL-2.0-only
"""The licences of CRIU, and of the libraries that are linked into it and into our own programs."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from thaw import criu, files, process, toolchain
from thaw import tree as trees
from thaw.config import Config
from thaw.report import BuildError

SYSROOT_LIBRARIES = "libraries.json"
"""Where a sysroot has the version and the licence's file of each of its archives."""
# Those of make/jdk that CRIU is not linked with too.
_OWN_LIBRARIES = ("expat", "jansson", "sodium")
# Debian's copyright files point to these in place of quoting them.
_COMMON_LICENCE = re.compile(rb"/usr/share/common-licenses/\w+(?:[-.]\w+)*")
_GLIBC_NOTICE = b"""The GNU C Library. Copyright Free Software Foundation, Inc. and others.
It is under the GNU Lesser General Public License, version 2.1 or later, which this file has too."""


@dataclass(frozen=True, order=True)
class Library:
    """A Debian source package."""

    name: str
    version: str
    copyright: Path


def linked_libraries(config: Config) -> list[Library]:
    """Returns the origin of each static archive that the builds offered to the linker."""
    if config.portable:
        root = toolchain.sysroot(config)
        origins = json.loads((root / SYSROOT_LIBRARIES).read_bytes()).items()
        return sorted(Library(name, version, root / text) for name, (version, text) in origins)
    folder = criu.executable(trees.criu(config)).with_name("libraries")
    if not (archives := sorted(folder.glob("*.a"))):
        raise BuildError(f"{folder} does not say what CRIU is linked with. Run `make criu`.")
    if not shutil.which("dpkg-query"):
        raise BuildError(
            "The licences of CRIU's libraries come from Debian's packages, and dpkg-query is "
            "missing. Run `make dist` on Debian."
        )
    for name in _OWN_LIBRARIES:
        archives.append(Path(process.output(["gcc", f"-print-file-name=lib{name}.a"]).strip()))
    return sorted({library.name: library for library in map(_origin, archives)}.values())


def bundle(config: Config) -> None:
    """Hands all the licences to the JDK's tree, as one file."""
    texts = {"CRIU, as lib/criu": (trees.criu(config).root / "COPYING").read_bytes()}
    texts["glibc, within lib/cracengine"] = _GLIBC_NOTICE
    try:
        libraries = linked_libraries(config)
    except BuildError as error:
        # Only `make dist` refuses to go on without them.
        texts["The licences of its libraries are missing"] = str(error).encode()
        libraries = []
    for library in libraries:
        text = texts[f"{library.name} {library.version}"] = library.copyright.read_bytes()
        for path in (Path(found.decode()) for found in _COMMON_LICENCE.findall(text)):
            texts[str(path)] = path.read_bytes()
    notice = b"".join(b"## %s\n\n```\n%s\n```\n\n" % (k.encode(), v) for k, v in texts.items())
    files.write(trees.jdk(config).root / trees.BUNDLED_LICENCES, notice)


def _origin(archive: Path) -> Library:
    # dpkg may know the file under /lib, which is a link to /usr/lib.
    for line in process.output(["dpkg-query", "--search", f"*/{archive.name}"]).splitlines():
        package, _, path = line.partition(": ")
        if Path(path).resolve() == archive.resolve():
            fields = "${Package} ${source:Package} ${source:Version}"
            binary, name, version = process.output(["dpkg-query", "-Wf", fields, package]).split()
            if not (text := Path("/usr/share/doc", binary, "copyright")).exists():
                raise BuildError(
                    f"{text} is missing. Let dpkg install /usr/share/doc, and reinstall {binary}."
                )
            return Library(name, version, text)
    raise BuildError(
        f"No Debian package owns {archive.resolve()}, so its licence is unknown. "
        "Remove it, so that CRIU is linked with Debian's copy."
    )
