# SPDX-License-Identifier: GPL-2.0-only
"""Downloads from Debian's archive with a private apt set-up, which verifies signatures."""

import fnmatch
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from thaw import architecture, files, mirrors, packages, process
from thaw.config import Config
from thaw.report import BuildError, say

_SUFFIXES = {mirrors.MAIN: "", mirrors.SECURITY: "-security"}
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


@dataclass(frozen=True)
class Release:
    suite: str
    architecture: str


DEBIAN_13 = Release("trixie", architecture.host().debian)


@dataclass(frozen=True)
class Pin:
    """One file of a Debian package."""

    package: str
    file: str
    sha256: str
    successors: str
    """A glob for the file in later versions of the package."""
    elsewhere: str
    """What to do without Debian's archive."""


def fetch(config: Config, pin: Pin) -> Path:
    """Returns the pinned file, or its successor once Debian has dropped it."""
    downloads = config.work / "downloads"
    cached = downloads / pin.file
    if cached.exists() and files.digest_of_file(cached) == pin.sha256:
        return cached
    downloads.mkdir(exist_ok=True)
    try:
        options = _set_up_apt(config)
        if pin.file.endswith(".deb"):
            request = ["download", pin.package]
        else:
            version = _source_version(options, pin)
            request = ["source", "--download-only", "--tar-only", f"{pin.package}={version}"]
        with tempfile.TemporaryDirectory(dir=downloads) as folder:
            command = ["apt-get", *options, *request]
            process.step(f"Downloading {pin.package}", command, config.log("fetch"), Path(folder))
            names = [file.replace(downloads / file.name).name for file in Path(folder).iterdir()]
    except BuildError as error:
        raise BuildError(f"Cannot get {pin.file}: {error}\n{pin.elsewhere}") from error

    if pin.file in names:
        if (actual := files.digest_of_file(cached)) != pin.sha256:
            cached.unlink()
            raise BuildError(f"{pin.file} has SHA-256 {actual}, not {pin.sha256}. {pin.elsewhere}")
        return cached
    if not (successors := fnmatch.filter(names, pin.successors)):
        raise BuildError(f"Debian's {pin.package} has no {pin.successors}. {pin.elsewhere}")
    say(f"Debian's mirror does not have {pin.file}. Taking its {successors[0]} instead.")
    return downloads / successors[0]


@contextmanager
def binary_packages(
    config: Config, names: Sequence[str], release: Release = DEBIAN_13
) -> Iterator[list[Path]]:
    """Yields the current .deb files of these packages, and removes them afterwards."""
    options = _set_up_apt(config, release)
    with tempfile.TemporaryDirectory(dir=config.work / "apt") as folder:
        command = ["apt-get", *options, "download", *names]
        process.step(f"Downloading {', '.join(names)}", command, config.log("fetch"), Path(folder))
        yield sorted(Path(folder).iterdir())


def _set_up_apt(config: Config, release: Release = DEBIAN_13) -> list[str]:
    """Returns the options that point apt at fresh lists of the release, apart from the system's."""
    if not packages.have_apt():
        raise BuildError("this system has no apt.")
    addresses = mirrors.find(config)
    packages.install(config, packages.DEBIAN_KEYS)
    root = config.work / "apt" / ("" if release == DEBIAN_13 else release.suite)
    for folder in ("lists/partial", "cache/archives/partial", "empty"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    sources = "".join(
        f"{kind} [signed-by={_KEYRING}] {address} {release.suite}{_SUFFIXES[label]} main\n"
        for label, address in addresses.items()
        for kind in ("deb", "deb-src")
    )
    settings = f"""\
Dir::Etc::SourceList "{root}/sources.list";
Dir::Etc::SourceParts "{root}/empty";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "{root}/empty";
Dir::State::status "/dev/null";
Dir::State::Lists "{root}/lists";
Dir::Cache "{root}/cache";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Architecture "{release.architecture}";
#clear APT::Architectures;
APT::Architectures {{ "{release.architecture}"; }};
#clear APT::Default-Release;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""
    files.write(root / "sources.list", sources.encode())
    files.write(root / "apt.conf", settings.encode())
    options = ["-c", str(root / "apt.conf")]
    # Otherwise a mirror that does not answer is only a warning, and an older version is taken.
    command = ["apt-get", *options, "--error-on=any", "update"]
    try:
        process.step("Reading Debian's index", command, config.log("fetch"))
    except BuildError as error:
        raise BuildError(f"{error}\n{mirrors.WAY_OUT}") from error
    return options


def _source_version(options: list[str], pin: Pin) -> str:
    index = process.output(["apt-cache", *options, "showsrc", "--only-source", pin.package])
    return choose_version(index, pin)


def choose_version(index: str, pin: Pin) -> str:
    """Returns the newest version in `index` that has the pinned file, else the newest of all."""
    stanzas = {
        found[1]: stanza
        for stanza in index.split("\n\n")
        if (found := re.search(r"^Version: (\S+)", stanza, re.MULTILINE))
    }
    if not stanzas:
        raise BuildError(f"the mirror has no source package {pin.package}.")
    newest, *others = [v for v, stanza in stanzas.items() if pin.sha256 in stanza] or stanzas
    for version in others:
        if subprocess.run(["dpkg", "--compare-versions", version, "gt", newest]).returncode == 0:
            newest = version
    return newest
