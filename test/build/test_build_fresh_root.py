# SPDX-License-Identifier: GPL-2.0-only
"""`make demo` on systems that have only make, git and Python, up to the compile of OpenJDK."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from build_sandbox import put

from thaw import debian, pins, process, spec, workdir
from thaw.config import CHECKOUT, Config

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")]

MAKE_WITHOUT_THE_JDK = """\
#!/bin/sh
case "$*" in
*" jdk-image") echo "The compile would start here"; exit 1 ;;
*) exec /usr/bin/make "$@" ;;
esac
"""
# Between them, these need the JDK's settings, its helper for child processes, and zlib.
PROBE = """\
void main() throws Exception {
    java.security.MessageDigest.getInstance("SHA-256");
    new java.util.zip.Deflater().end();
    new ProcessBuilder("echo", "started").inheritIO().start().waitFor();
}
"""


@pytest.fixture
def scratch():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def ubuntu_options(scratch):
    config = Config(scratch / "checkout", work_dir=scratch / "work")
    workdir.prepare(config)
    with debian.binary_packages(config, ["ubuntu-keyring"]) as (package,):
        process.output(["dpkg-deb", "--extract", package, scratch / "keys"])
    keyring = scratch / "keys/usr/share/keyrings/ubuntu-archive-keyring.gpg"
    return [f"--keyring={keyring}", "--components=main,universe"]


def bootstrap(suite, root, options):
    """The root reaches mirrors as this system does: with its proxy and its certificates."""
    settings = [f"Acquire::{name}" for name in ("http", "https", "Check-Date", "Check-Valid-Until")]
    put(root.with_name("apt.conf"), process.output(["apt-config", "dump", *settings]))
    command = ["unshare", "--mount", "mmdebstrap", "--variant=minbase", *options]
    command += ["--include=apt,make,git,python3", f"--aptopt={root.with_name('apt.conf')}"]
    subprocess.run([*command, suite, root], check=True)
    certificates = Path("/usr/local/share/ca-certificates")
    if certificates.is_dir():
        shutil.copytree(certificates, root / certificates.relative_to("/"), dirs_exist_ok=True)


def run_in(root, *command):
    return subprocess.run(
        ["unshare", "--pid", "--kill-child", "--mount-proc", f"--root={root}", "--wd=/thaw"]
        + list(command),
        env={"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "HOME": "/root"},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ).stdout


@pytest.mark.parametrize("suite", ["bookworm", "trixie", "noble"])
def test_the_first_command_reaches_the_compile(scratch, suite):
    root = scratch / "root"
    bootstrap(suite, root, ubuntu_options(scratch) if suite == "noble" else [])
    assert not (root / "usr/lib/jvm").exists()
    shutil.copytree(CHECKOUT, root / "thaw", ignore=shutil.ignore_patterns(".git", "build"))
    put(root / "usr/local/bin/make", MAKE_WITHOUT_THE_JDK)
    (root / "usr/local/bin/make").chmod(0o755)

    output = run_in(root, "make", "demo")
    assert "The compile would start here" in output, output
    assert "has edits" not in output
    assert "Version: " in run_in(root, "build/work/out/criu/criu", "--version")

    work = root / "var/cache/thaw-jdk"
    (tarball,) = work.glob(f"downloads/{pins.JDK.successors}")
    assert f"_{spec.variable(work / 'out/jdk-release', 'VERSION_STRING')}." in tarball.name
    put(root / "thaw/Probe.java", PROBE)
    boot_jdk = spec.variable(work / "out/jdk-release", "BOOT_JDK")
    assert run_in(root, f"{boot_jdk}/bin/java", "Probe.java") == "started\n"
