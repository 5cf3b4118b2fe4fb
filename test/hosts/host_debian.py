# SPDX-License-Identifier: GPL-2.0-only
"""Files from any of Debian's releases, through the system's mirror. apt verifies them."""

import os
import re
import shutil

import pytest
from host_cache import cached, settings

from thaw import packages, process
from thaw.architecture import X86_64

_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_NO_DOCUMENTS = [
    f"--dpkgopt=path-exclude=/usr/share/{folder}/*" for folder in ("doc", "info", "locale", "man")
]


def unpack(name, suite, wanted, follow=None, architecture=X86_64):
    """Returns a tree with the packages' files. None of their scripts runs.

    With `follow`, the packages only lead the way: it is a pattern for the dependencies to take.
    """

    def write(tree):
        options = _private_apt(suite, architecture, tree.parent)
        log = settings().log(f"hosts-{name}")
        process.step(f"Reading the index of {suite}", ["apt-get", *options, "update"], log)
        names = wanted
        if follow:
            needs = process.output(["apt-cache", *options, "depends", "--recurse", "-i", *wanted])
            names = set(re.findall(rf"Depends: ({follow})$", needs, re.MULTILINE))
        download = ["apt-get", *options, "download", *names]
        process.step(f"Downloading {name}", download, log, tree.parent)
        for package in tree.parent.glob("*.deb"):
            process.output(["dpkg-deb", "--extract", package, tree])
        merge_usr(tree)

    return cached(f"{name}-{architecture.debian}", [suite, wanted, follow], write)


def busybox(architecture):
    return unpack("busybox", "bookworm", ["busybox-static"], None, architecture) / "bin/busybox"


def install(name, suite, form, wanted, script):
    """Returns a system with apt and the packages, as `tar` or `ext2`, after the script ran in it.

    No daemon is started: mmdebstrap forbids that with policy-rc.d.
    """
    if os.geteuid() != 0 and not shutil.which("newuidmap"):
        pytest.skip("installing Debian into a folder needs root, or newuidmap and /etc/subuid")
    options = ["--variant=apt", "--mode=unshare", f"--format={form}", *_NO_DOCUMENTS]
    options.append(f"--include={','.join(wanted)}")
    options.append(f'--customize-hook=chroot "$1" {process.show(["sh", "-ec", script])}')

    def write(file):
        # mmdebstrap reads none of the system's settings, such as its proxy.
        inherited = file.with_name("apt.conf")
        inherited.write_text(process.output(["apt-config", "dump", "--no-empty", "Acquire"]))
        command = ["mmdebstrap", *options, f"--aptopt={inherited}", suite, file, *_sources(suite)]
        process.step(f"Installing {name}", command, settings().log(f"hosts-{name}"))

    return cached(name, [suite, *options], write)


def _sources(suite):
    lines = []
    for label, part in (("Debian", suite), ("Debian-Security", f"{suite}-security")):
        query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}"]
        mirrors = process.output(query).split() if packages.have_apt() else []
        lines += [f"deb [signed-by={_KEYRING}] {mirror} {part} main" for mirror in mirrors[:1]]
    return lines or pytest.skip("apt knows no mirror of Debian")


def _private_apt(suite, architecture, folder):
    """Returns the options that show apt this release alone, and leave the system's lists be."""
    (folder / "sources.list").write_text("\n".join(_sources(suite)))
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "apt.conf").write_text(f"""\
Dir::Etc {{ SourceList "{folder}/sources.list"; SourceParts "/dev/null"; }};
Dir::State {{ Lists "{folder}/lists"; status "/dev/null"; }};
Dir::Cache "{folder}";
Acquire {{ Languages "none"; Retries "3"; }};
APT::Architecture "{architecture.debian}";
#clear APT::Architectures;
APT::Architectures {{ "{architecture.debian}"; }};
#clear APT::Default-Release;
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
""")
    return ["-c", folder / "apt.conf"]


def merge_usr(tree):
    """Older releases have files in both /lib and /usr/lib, and newer ones rely on a link."""
    for name in ("bin", "sbin", "lib", "lib64"):
        old, new = tree / name, tree / "usr" / name
        new.mkdir(parents=True, exist_ok=True)
        if old.is_symlink():
            continue
        if old.exists():
            process.output(["cp", "--archive", "--link", "--force", f"{old}/.", new])
            shutil.rmtree(old)
        old.symlink_to(f"usr/{name}")
