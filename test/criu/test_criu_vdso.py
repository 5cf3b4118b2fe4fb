# SPDX-License-Identifier: GPL-2.0-only
"""The parser of vDSOs that the build has put into CRIU, on headers that this kernel's lacks."""

import platform
import re
import subprocess
from pathlib import Path

import pytest

from thaw import config, process, tree

VERSION, ABI, PADDING = 6, 7, 15
NONE, LINUX, FREEBSD = 0, 3, 9
ARCHITECTURE = {"x86_64": "x86", "aarch64": "aarch64"}[platform.machine()]


@pytest.fixture(scope="module")
def read_with(tmp_path_factory):
    root = tree.criu(config.load(config.CHECKOUT)).root
    program = tmp_path_factory.mktemp("vdso") / "reader"
    folders = ["include", "criu/include", f"criu/arch/{ARCHITECTURE}/include"]
    options = ["-Wall", "-Werror", *(f"-iquote{root / name}" for name in folders)]
    sources = [Path(__file__).with_name("vdso_reader.c"), root / "criu/pie/util-vdso.o"]
    process.output(["gcc", *options, *sources, "-o", program])

    def read(place, byte):
        return subprocess.run([program, str(place), str(byte)], capture_output=True, text=True)

    return read


@pytest.mark.parametrize("abi", [NONE, LINUX])
def test_either_abi_of_linux_is_read(read_with, abi):
    result = read_with(ABI, abi)
    assert result.returncode == 0, result.stdout
    assert re.search(r"found __\w+_gettimeofday", result.stdout)


@pytest.mark.parametrize(("place", "byte"), [(ABI, FREEBSD), (VERSION, 2), (PADDING, 1)])
def test_any_other_header_is_refused(read_with, place, byte):
    result = read_with(place, byte)
    assert result.returncode == 1
    assert "ELF header" in result.stdout
