# SPDX-License-Identifier: GPL-2.0-only
import contextlib
import ctypes
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from criu_lab import BUILD, Lab

_PR_SET_CHILD_SUBREAPER = 36


@contextlib.contextmanager
def _public_folder():
    """Another user may be unable to enter the checkout, and cannot enter pytest's folders."""
    with tempfile.TemporaryDirectory(prefix="thaw-criu-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def _link_restorer(program):
    """From the objects of the engine that the build has made."""
    sources = BUILD.parent / "src"
    native = sources / "java.base/linux/native"
    built = (BUILD / "jdk").resolve().parents[1] / "support/native/java.base"
    folders = [native / name for name in ("cracengine", "libcracimage", "libcracutil")]
    command = ["gcc", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]
    command += [f"-I{folder}" for folder in (*folders, sources / "hotspot/share/include")]
    command += [Path(__file__).with_name("restore_dump.c")]
    current = {source.stem for source in native.rglob("*.c")} - {"main"} | {"dump.pb-c"}
    command += [each for each in (built / "cracengine").glob("*.o") if each.stem in current]
    command += [built / "libcracimage.a", built / "libcracutil.a"]
    command += ["-llz4", "-lzstd", "-lsodium", "-lprotobuf-c", "-o", program]
    subprocess.run(command, check=True)


@pytest.fixture(scope="session")
def programs():
    with _public_folder() as folder:
        shutil.copy(BUILD / "jdk/lib/criu", folder / "criu")
        shutil.copy(BUILD / "criu-stock", folder / "criu-stock")
        source = Path(__file__).with_name("workload.c")
        flags = ["-O1", "-Wall", "-Wextra", "-Werror", "-pthread"]
        subprocess.run(["gcc", *flags, source, "-o", folder / "workload"], check=True)
        _link_restorer(folder / "restore-dump")
        for program in folder.iterdir():
            program.chmod(0o755)
        yield folder


def _lab(programs, new_pids):
    if not new_pids and os.geteuid() != 0:
        pytest.skip("restoring a process under its old pid needs root")
    # A pid is free for a restore only once someone has waited for it, which init may never do.
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        with _public_folder() as folder, contextlib.closing(Lab(folder, programs, new_pids)) as lab:
            yield lab
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


@pytest.fixture
def root(programs):
    """CRIU as upstream runs it: as root, and with the old pids."""
    yield from _lab(programs, new_pids=False)


@pytest.fixture
def user(programs):
    """CRIU with --new-pids and then the engine's restorer, as an ordinary user."""
    yield from _lab(programs, new_pids=True)


@pytest.fixture(params=["root", "user"])
def lab(request):
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)
