# SPDX-License-Identifier: GPL-2.0-only
"""`make test-zdtm`: CRIU's own memory tests, on stock CRIU and on ours."""

import ast
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from thaw import criu, files, packages, process, targets, tree
from thaw.config import Config
from thaw.report import BuildError, say
from thaw.tally import Tally

# Tests of hugetlb are left out: they need pages that only the whole machine can reserve.
_UPSTREAM = """
    cow00 cow01 file_shared grow_map grow_map02 grow_map03 maps00 maps01 maps02 maps04 maps05 maps06
    maps_file_prot mem-touch memfd00 memfd01 memfd02 memfd03 memfd04 memfd05 mlock_setuid mprotect00
    shm shm-mp shm-unaligned shmemfd shmemfd-priv thp_disable unlink_mmap00 unlink_mmap01
    unlink_mmap02 vdso00
""".split()
_OURS = ["skip_zero_anon", "skip_zero_cow", "skip_zero_file", "skip_zero_shared"]
# System V memory is dumped only with its IPC namespace.
_NEED_NAMESPACES = ("shm", "shm-mp", "shm-unaligned")

_NAMESPACES = "unshare --mount --pid --net --ipc --fork --kill-child --mount-proc".split()
# No namespace covers the pool of huge pages, which zdtm.py resizes, so it gets a stand-in.
# CRIU's cache of kernel features is in /run.
_SET_UP = """
    ip link set lo up
    mount -t tmpfs zdtm /run
    echo 0 > /run/nr_hugepages
    mount --bind /run/nr_hugepages /proc/sys/vm/nr_hugepages
    "$@"
"""
# CRIU's own target for pycriu would first compile CRIU again. zdtm.py builds all of its several
# hundred tests unless it finds their library.
_BUILD = """
    make --eval 'pycriu: ; $(MAKE) $(build)=lib/pycriu all' pycriu
    make -C test/zdtm/lib
    make -C test/zdtm/static "$@"
"""
# Debian's protobuf module matches its protoc, and only Debian's Python finds it.
_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class _Run:
    name: str
    tests: list[str]
    options: tuple[str, ...] = ()


_STOCK = _Run("stock", _UPSTREAM)
_PATCHED = [
    _Run("patched", _UPSTREAM + _OURS),
    _Run("skip-zero", _UPSTREAM + _OURS, ("--skip-zero",)),
    _Run("page-server", _OURS, ("--skip-zero", "--page-server")),
    _Run("lazy-pages", _OURS, ("--skip-zero", "--lazy-pages")),
]


def run(config: Config) -> bool:
    if os.geteuid() != 0:
        raise BuildError("zdtm restores processes under their old pids. Run it as root.")
    packages.install(config, packages.ZDTM)
    targets.build_criu(config)
    targets.build_stock_criu(config)
    ours, stock = tree.criu(config), tree.criu_stock(config)
    logs = config.work / "results/zdtm"
    return compare(ours.root, criu.executable(ours), criu.executable(stock), logs)


def compare(source: Path, patched: Path, stock: Path, logs: Path) -> bool:
    """Tells whether our tests pass, and all that pass on stock CRIU. Others count as skipped."""
    files.remove_tree(logs)
    with tempfile.TemporaryDirectory(prefix="thaw-zdtm-") as name:
        # The tests write beside their sources, and some change their user.
        os.chmod(name, 0o755)
        copy = Path(name, "criu")
        _prepare(source, copy, logs / "build.log")
        baseline = _passing(_STOCK, copy, stock, logs)
        if not baseline:
            raise BuildError(f"No test passes on stock CRIU. See {logs / 'stock.log'}.")
        if broken := sorted(set(_UPSTREAM) - baseline):
            say(f"Not passing on stock CRIU: {' '.join(broken)}")
        total = Tally()
        for each in _PATCHED:
            passed = _passing(each, copy, patched, logs)
            missing = set(each.tests) - passed
            failed = missing.difference(broken)
            tally = Tally(len(passed), len(failed), len(missing - failed))
            say(f"  {tally}")
            if failed:
                say(f"  Failed: {' '.join(sorted(failed))}. See {logs / each.name}.log.")
            total += tally
    print(total, flush=True)
    return not total.failed


def _prepare(source: Path, copy: Path, log: Path) -> None:
    shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns("*.[oda]", ".git"))
    # These would add cgroup hierarchies to the whole machine, which no memory test uses.
    for script in ("zdtm_mount_cgroups", "zdtm_umount_cgroups"):
        files.write(copy / "test" / script, b"#!/bin/sh\n", executable=True)
    for test in _UPSTREAM + _OURS:
        _keep_root(copy / f"test/zdtm/static/{test}.desc")
    command = ["sh", "-ec", _BUILD, "sh", *_UPSTREAM, *_OURS]
    process.step("Building zdtm", command, log, copy, process.bare_environment(PATH=_PATH))


def _keep_root(description: Path) -> None:
    """Dumping another user's process needs CAP_SYS_RESOURCE, which containers often withhold."""
    fields = ast.literal_eval((files.read(description) or b"{}").decode())
    fields["flags"] = fields.get("flags", "") + " suid"
    files.write(description, repr(fields).encode())


def _passing(each: _Run, copy: Path, binary: Path, logs: Path) -> set[str]:
    say(f"zdtm: {each.name}, {len(each.tests)} tests")
    log = logs / f"{each.name}.log"
    for flavor in ("h", "ns"):
        tests = [name for name in each.tests if (name in _NEED_NAMESPACES) == (flavor == "ns")]
        if not tests:
            continue
        command = [*_NAMESPACES, "sh", "-ec", _SET_UP, "sh", "./zdtm.py", "run"]
        command += ["--keep-going", "--ignore-taint", "--keep-img=never", f"--flavor={flavor}"]
        command += [f"--criu-bin={binary}", *each.options]
        command += [f"--test=zdtm/static/{name}" for name in tests]
        with log.open("ab") as sink:
            subprocess.run(
                command,
                cwd=copy / "test",
                env=process.bare_environment(PATH=_PATH, TMPDIR=str(copy.parent)),
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=subprocess.STDOUT,
            )
    return set(re.findall(r"Test zdtm/static/(\S+) PASS", log.read_text(errors="replace")))
