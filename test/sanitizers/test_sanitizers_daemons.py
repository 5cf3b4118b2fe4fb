# SPDX-License-Identifier: GPL-2.0-only
"""The programs that run for long, under AddressSanitizer and its leak detection.

They take the places of the real ones in a copy of the JDK, which then runs their usual tests.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from thawlab.products import CHECKOUT

pytestmark = pytest.mark.slow

NATIVE = CHECKOUT / "src/java.base/linux/native"
JCRAC = CHECKOUT / "src/jdk.crac/linux/native/jcrac"
LIBRARIES = [NATIVE / "libcracutil", NATIVE / "libcracimage"]
LINK = "-Wl,--wrap=_exit -llz4 -lzstd -lsodium -ljansson -lexpat -lcurl".split()
# The other commands end soon, and leave what they need until then to the kernel.
CHOICE = """#!/bin/sh
case "$1 $2" in "serve "* | "vm serve") exec {home}/sanitized/jcrac "$@" ;; esac
exec {home}/plain/jcrac "$@"
"""
# Each file, and which of its tests run.
TESTS = {
    "serve/test_serve_sleep.py": "not tls and not spring and not unchanged",
    "vm/test_vm_memory.py": "not cost_the_handler_nothing",
    "images/test_images_store.py": "not libcurl",
}


def sources(*folders):
    found = [path for folder in folders for path in folder.rglob("*.c")]
    return [path for path in found if path.name != "platform_aarch64.c"]


@pytest.fixture(scope="module")
def reports(module_lab):
    return module_lab.new_folder("reports")


@pytest.fixture(scope="module")
def sanitized(module_lab, reports):
    home, objects = module_lab.copy_jdk(), module_lab.new_folder("objects")
    headers = [*LIBRARIES, NATIVE / "libcracnet", JCRAC, module_lab.jdk / "include"]
    headers += [module_lab.jdk / "include/linux", *CHECKOUT.glob("src/hotspot/**/include")]
    gcc = ["gcc", "-fsanitize=address", "-g", "-fno-omit-frame-pointer", "-D_GNU_SOURCE"]
    gcc += ['-DVERSION_STRING="test"', f'-DREPORTS="{reports}/report"']
    gcc += [f"-I{folder}" for folder in headers]

    def compile_one(source):
        target = objects / str(source).replace("/", "-").replace(".c", ".o")
        subprocess.run([*gcc, "-c", source, "-o", target], check=True)
        return target

    programs = {
        "sanitized/jcrac": [*sources(JCRAC), NATIVE / "libcracnet/crac_listen.c"],
        "lib/cracstore": sources(NATIVE / "cracstore"),
    }
    for folder in ("sanitized", "plain"):
        (home / folder).mkdir()
    (home / "bin/jcrac").rename(home / "plain/jcrac")
    (home / "bin/jcrac").write_text(CHOICE.format(home=home))
    (home / "bin/jcrac").chmod(0o755)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        hooks = Path(__file__).with_name("leak_check.c")
        shared = list(pool.map(compile_one, [*sources(*LIBRARIES), hooks]))
        for name, own in programs.items():
            command = [*gcc, *pool.map(compile_one, own), *shared, *LINK, "-o", home / name]
            subprocess.run(command, check=True)
    return home


@pytest.mark.parametrize("tests", TESTS)
def test_they_neither_leak_nor_touch_what_is_not_theirs(sanitized, reports, tests):
    for earlier in reports.iterdir():
        earlier.unlink()
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not slow", f"test/{tests}"]
    command += ["-k", TESTS[tests]]

    run = subprocess.run(command, cwd=CHECKOUT, env=os.environ | {"THAW_JDK": str(sanitized)})

    texts = [report.read_text() for report in reports.iterdir()]
    assert any("Stats:" in text for text in texts), "no sanitized program has ended"
    faults = [text for text in texts if "ERROR" in text]
    print(*faults, sep="\n")
    assert (len(faults), run.returncode) == (0, 0)
