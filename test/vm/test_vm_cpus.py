# SPDX-License-Identifier: GPL-2.0-only
"""Images that are made on one CPU model, and restored on an older one."""

import re
from contextlib import contextmanager

import pytest

from thawvm import machine, system
from thawvm.app import App

RICHER = "Haswell"
POORER = "Nehalem"
NATIVE = "/shared/native"
PORTABLE = "/shared/portable"
# C2 alone, for the loops alone, early and in the foreground: every instruction is emulated.
HOT = ["-XX:-TieredCompilation", "-XX:CompileThreshold=200", "-Xbatch"]
HOT += ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Loops::*"]
HOT += ["--enable-native-access=ALL-UNNAMED"]


@pytest.fixture(scope="module")
def boot(module_lab):
    """Boots a guest with the given CPU. All of them have the same /shared."""
    guest_system, disk = system.build(), module_lab.new_path("disk")
    module_lab.run([system.tool("mke2fs"), "-q", "-t", "ext4", disk, "256M"])

    @contextmanager
    def boot(cpu):
        with machine.boot(machine.Settings(guest_system, cpu=cpu, shared_disk=disk)) as guest:
            guest.run("mkdir /shared && mount -t ext4 /dev/vdb /shared && chown app /shared")
            yield App(guest)
            guest.run("sync")

    return boot


@pytest.fixture(scope="module")
def sums(boot):
    """Makes both images, and returns what the loops gave on the richer CPU."""
    with boot(RICHER) as app:
        app.start(f"-XX:CRaCCheckpointTo={NATIVE}")
        app.checkpoint()

        app.start(f"-XX:CRaCCheckpointTo={PORTABLE}", "-XX:CPUFeatures=x86-64-v2", *HOT)
        sums = app.ask("loops")
        app.checkpoint()
    return sums


@pytest.mark.slow
def test_only_the_image_for_x86_64_v2_runs_on_the_poorer_cpu(boot, sums):
    with boot(POORER) as app:
        lacking = re.search(r"this CPU lacks ([^;]+)", app.refused_restore(NATIVE))[1]
        assert {"avx", "avx2", "bmi2", "fma"} <= set(lacking.split())

        app.restore(PORTABLE)
        assert app.ask("state")["callbacks"].startswith("before,after")
        # They have not run here yet, so this code was compiled on the richer CPU.
        compiled = re.findall(r"^\d+ 4 0 Loops\.(\w+)\(", app.jcmd("Compiler.codelist"), re.M)
        assert set(compiled) >= set(sums)
        assert app.ask("loops") == sums
