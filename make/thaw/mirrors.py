# SPDX-License-Identifier: GPL-2.0-only
"""Finds the addresses of Debian's archives, on Debian and on systems such as Ubuntu."""

import re
from pathlib import Path

from thaw import packages, process
from thaw.config import Config
from thaw.report import BuildError

MAIN, SECURITY = "Debian", "Debian-Security"
"""The labels that the two archives give themselves."""
PYTHON_APT_TEMPLATES = Path("/usr/share/python-apt/templates")
WAY_OUT = (
    "To choose Debian's mirrors, run "
    "./configure --with-debian-mirror=URL [--with-debian-security-mirror=URL]."
)


def find(config: Config) -> dict[str, str]:
    """Returns an address by label: from the options, else apt's sources, else python-apt."""
    if config.debian_mirror:
        found = _with_security_archive(config.debian_mirror)
    else:
        # apt knows what a source is only once it has the source's lists.
        if not process.output(["apt-get", "indextargets"]).strip():
            packages.update(config)
        found = _in_apt_sources()
        if MAIN not in found:
            found = _with_security_archive(_default(config)) | found
    if config.debian_security_mirror:
        found[SECURITY] = config.debian_security_mirror
    return found


def _in_apt_sources() -> dict[str, str]:
    rows = process.output(
        ["apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)", "Origin: Debian"]
    )
    pairs = (row.rpartition(" ") for row in reversed(rows.splitlines()))
    return {label: address for label, _, address in pairs if label in (MAIN, SECURITY)}


def _with_security_archive(main: str) -> dict[str, str]:
    """Mirrors that carry both keep debian-security/ beside debian/."""
    return {MAIN: main, SECURITY: main.rstrip("/") + "-security/"}


def _default(config: Config) -> str:
    packages.install(config, packages.DEFAULT_MIRROR)
    # Ubuntu 24.04 has the first spelling, and 26.04 the second.
    for template in PYTHON_APT_TEMPLATES.glob("[Dd]ebian.info"):
        if found := re.search(rb"^BaseURI: *(\S+/debian/?)$", template.read_bytes(), re.MULTILINE):
            return found[1].decode()
    raise BuildError(f"neither apt's sources nor {PYTHON_APT_TEMPLATES} name a mirror. {WAY_OUT}")
