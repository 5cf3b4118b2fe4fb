# SPDX-License-Identifier: GPL-2.0-only
"""`make dist`: the JDK's image, its licences and its source, as one archive."""

import re
from datetime import UTC, datetime
from pathlib import Path

from thaw import archive, files, jdk, licences, overlay, sysroot
from thaw import tree as trees
from thaw.config import Config
from thaw.report import say

_BUILD_FILES = ("LICENSE", "Makefile", "configure")
_BUILD_FOLDERS = ("criu-patches", "examples/hello", "jdk-patches", "make", "src")
_NOTE = """\
# The source of Thaw JDK {thaw}

It is OpenJDK and CRIU, changed by the files and patches in `source/`. Running `make dist` there,
on Debian 12, downloads the two and builds this JDK. `source/make/thaw/pins.py` has the names and
checksums of the tarballs that it asks Debian's archive for.

| Part | Version | Source | Licence |
|---|---|---|---|
| Thaw JDK | {thaw} | `source/` | `source/LICENSE` |
| OpenJDK | {java} | https://github.com/openjdk/jdk25u | `legal/`, by module |
| CRIU, as `lib/criu` | {criu} | https://github.com/checkpoint-restore/criu | {notice} |
| glibc, within `lib/cracengine` | {glibc} | https://sourceware.org/glibc | {notice} |

These libraries are linked into its programs and libraries.
Each is Debian's unchanged build or,
where the version has no Debian revision, its unchanged upstream tarball. `apt-get source PACKAGE`
fetches them. Their licences are in {notice} too.

| Package | Version |
|---|---|
"""


def build(config: Config, image: Path, folder: Path) -> Path:
    """Writes the archive of `image` and its checksum file into `folder`, and returns the first."""
    facts = release(image)
    name = f"thaw-jdk-{jdk.VERSION}-java{facts['JAVA_VERSION']}-linux-{facts['OS_ARCH']}"
    # OpenJDK's build gives this date to the files in its own archives.
    date = datetime.fromisoformat(facts["JAVA_VERSION_DATE"]).replace(tzinfo=UTC)
    libraries = licences.linked_libraries(config)
    members: archive.Members = {
        **{each: image / each for each in files.walk(image)},
        **{f"source/{each}": config.checkout / each for each in _own_source(config.checkout)},
        "examples/Hello.java": config.checkout / "examples/hello/Hello.java",
        "SOURCE.md": _note(config, facts["JAVA_VERSION"], libraries).encode(),
    }
    target = folder / f"{name}.tar.gz"
    say(f"Writing {target.name}")
    archive.write(target, name, members, int(date.timestamp()))
    write_checksum(target)
    return target


def release(image: Path) -> dict[str, str]:
    return dict(re.findall(r'^(\w+)="(.*)"$', (image / "release").read_text(), re.MULTILINE))


def write_checksum(file: Path) -> None:
    line = f"{files.digest_of_file(file)}  {file.name}\n"
    files.write(file.with_name(f"{file.name}.sha256"), line.encode())


def _own_source(checkout: Path) -> list[str]:
    names = (f"{top}/{name}" for top in _BUILD_FOLDERS for name in files.walk(checkout / top))
    return [*_BUILD_FILES, *(name for name in names if not overlay.is_litter(name))]


def _note(config: Config, java: str, libraries: list[licences.Library]) -> str:
    versions = (trees.criu(config).root / "Makefile.versions").read_text()
    numbers = re.findall(r"^CRIU_VERSION_(?:MAJOR|MINOR|SUBLEVEL) *:= *(\d+)", versions, re.M)
    notice = f"`legal/java.base/{Path(trees.BUNDLED_LICENCES).name}`"
    glibc = f"{sysroot.GLIBC}, as conda-forge has it" if config.portable else "The builder's"
    criu = ".".join(numbers)
    note = _NOTE.format(thaw=jdk.VERSION, java=java, criu=criu, glibc=glibc, notice=notice)
    for each in libraries:
        note += f"| {each.name} | {each.version} |\n"
    for part, given in (("OpenJDK", config.jdk_source), ("CRIU", config.criu_source)):
        if given:
            note += f"\nThe builder supplied the source of {part}, in place of Debian's tarball.\n"
    return note
