# SPDX-License-Identifier: GPL-2.0-only
"""`make bench`, `bench-vm` and `demo`: builds what the programs in bench/ need, and starts them."""

import subprocess
import sys

from thaw import maven, packages, targets, venv
from thaw.config import Config


def benchmark(config: Config, arguments: list[str]) -> int:
    packages.install(config, packages.BENCH)
    targets.build_jdk(config)
    targets.build_companions(config)
    return _run(config, [str(venv.python(config)), "-m", "thawbench", *arguments])


def virtual_machines(config: Config, arguments: list[str]) -> int:
    packages.install(config, [*packages.VM, "time"])
    targets.build_jdk(config)
    return _run(config, [sys.executable, "-m", "thawvm", *arguments])


def demo(config: Config) -> int:
    packages.install(config, [*packages.RUN, *packages.MAVEN])
    targets.build_jdk(config)
    maven.build_examples(config)
    return _run(config, [sys.executable, "-m", "thawbench.demo"])


def _run(config: Config, command: list[str]) -> int:
    return subprocess.run(command, cwd=config.checkout, env=venv.environment(config)).returncode
