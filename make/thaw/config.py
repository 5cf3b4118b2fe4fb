# SPDX-License-Identifier: GPL-2.0-only
"""The options of `configure`, kept in build/config.json."""

import argparse
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thaw import architecture, files
from thaw.architecture import Architecture
from thaw.report import BuildError

CHECKOUT = Path(__file__).resolve().parents[2]

_PATH_OPTIONS = {
    "work_dir": (
        "DIR",
        "where sources are unpacked and built (default: $THAW_WORK_DIR, "
        "else /var/cache/thaw-jdk for root and ~/.cache/thaw-jdk for others)",
    ),
    "boot_jdk": ("DIR", "a JDK 24 or 25 (default: look in JAVA_HOME, PATH and /usr/lib/jvm)"),
    "jdk_source": ("PATH", "a tarball or checkout of OpenJDK 25u (default: Debian's)"),
    "criu_source": ("PATH", "a tarball or checkout of CRIU (default: Debian's)"),
    "googletest_source": ("PATH", "a tarball or checkout of GoogleTest (default: Debian's)"),
    "jtreg": ("DIR", "an installed jtreg 8 (default: Debian's)"),
}
_URL_OPTIONS = {
    "debian_mirror": "Debian's archive (default: the one in apt's sources, else python-apt's)",
    "debian_security_mirror": "Debian's security archive (default: the one in apt's sources, "
    "else the other's URL with -security added)",
}
_OTHER_OPTIONS = ("openjdk_target", "without_sysroot")


@dataclass(frozen=True)
class Config:
    """What the user chose. None stands for the default."""

    checkout: Path
    work_dir: Path | None = None
    boot_jdk: Path | None = None
    jdk_source: Path | None = None
    criu_source: Path | None = None
    googletest_source: Path | None = None
    jtreg: Path | None = None
    debian_mirror: str | None = None
    debian_security_mirror: str | None = None
    upstream_gtests: bool = False
    without_sysroot: bool = False
    openjdk_target: str | None = None
    portable: Architecture | None = None
    """Set in the configuration of a build against the sysroot of that architecture."""
    build_jdk: Path | None = None
    """The JDK that runs the tools of a cross build."""

    @property
    def target(self) -> Architecture:
        """What `make` and `make dist` build for."""
        triple = self.openjdk_target
        return architecture.BY_TRIPLE[triple] if triple else architecture.host()

    @property
    def build(self) -> Path:
        """The checkout's folder of links to what was built."""
        return self.checkout / "build"

    @property
    def work(self) -> Path:
        """The work directory in effect."""
        if self.work_dir:
            return self.work_dir
        if from_environment := os.environ.get("THAW_WORK_DIR"):
            return _absolute(from_environment)
        if os.geteuid() == 0:
            return _absolute("/var/cache/thaw-jdk")
        return _absolute("~/.cache/thaw-jdk")

    def log(self, step: str) -> Path:
        return self.work / "logs" / f"{step}.log"


def _absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()


def parse(checkout: Path, arguments: list[str]) -> Config:
    parser = argparse.ArgumentParser(
        prog="configure",
        description="Choose how `make` builds Thaw JDK. Each run replaces the earlier choices.",
        allow_abbrev=False,
    )
    flags = {name: "--with-" + name.replace("_", "-") for name in (*_PATH_OPTIONS, *_URL_OPTIONS)}
    for name, (metavar, text) in _PATH_OPTIONS.items():
        parser.add_argument(flags[name], dest=name, metavar=metavar, help=text)
    for name, text in _URL_OPTIONS.items():
        parser.add_argument(flags[name], dest=name, metavar="URL", help=text)
    parser.add_argument(
        "--with-upstream-gtests",
        action="store_true",
        help="also compile and run HotSpot's own GoogleTest tests",
    )
    parser.add_argument(
        "--without-sysroot",
        action="store_true",
        help="build against this system's libraries, for this system alone",
    )
    parser.add_argument(
        "--openjdk-target",
        choices=list(architecture.BY_TRIPLE),
        help="the architecture that `make` and `make dist` build for (default: this machine's)",
    )
    options = vars(parser.parse_args(arguments))
    paths = {name: _absolute(options[name]) for name in _PATH_OPTIONS if options[name]}
    for name, path in paths.items():
        if name != "work_dir" and not path.exists():
            raise BuildError(f"{flags[name]}: {path} does not exist. Correct or drop the option.")
    urls = {name: options[name] for name in _URL_OPTIONS if options[name]}
    for name, url in urls.items():
        if not re.fullmatch(r"[a-z+]+:/\S+", url):
            raise BuildError(f"{flags[name]}: '{url}' is not a URL. Write it as in apt's sources.")
    chosen: dict[str, Any] = paths | urls | {name: options[name] for name in _OTHER_OPTIONS}
    return Config(checkout, upstream_gtests=options["with_upstream_gtests"], **chosen)


def save(config: Config) -> None:
    paths = {name: str(path) for name in _PATH_OPTIONS if (path := getattr(config, name))}
    urls = {name: url for name in _URL_OPTIONS if (url := getattr(config, name))}
    saved = {
        "paths": paths,
        "urls": urls,
        "upstream_gtests": config.upstream_gtests,
        **{name: getattr(config, name) for name in _OTHER_OPTIONS},
    }
    files.write(config.build / "config.json", (json.dumps(saved, indent=2) + "\n").encode())


def load(checkout: Path) -> Config:
    """Returns the saved options, or the defaults when `configure` has not run."""
    file = checkout / "build/config.json"
    if not file.exists():
        return Config(checkout)
    try:
        saved = json.loads(file.read_bytes())
        paths = {name: Path(path) for name, path in saved["paths"].items()}
        others = {name: saved[name] for name in _OTHER_OPTIONS if name in saved}
        chosen = paths | saved.get("urls", {}) | others
        return Config(checkout, upstream_gtests=saved["upstream_gtests"], **chosen)
    except (ValueError, KeyError, TypeError) as error:
        raise BuildError(f"{file} is damaged ({error}). Run ./configure again.") from error
