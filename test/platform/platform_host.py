# SPDX-License-Identifier: GPL-2.0-only
"""Worker.java and its image, on this host or under a command that makes it look like another."""

import subprocess
from pathlib import Path

from thawlab.crac import CHECKPOINTED

HERE = Path(__file__).parent
FALL_BACK = "-XX:+CRaCIgnoreRestoreIfUnavailable"


def compile_c(lab, source, *options):
    product = lab.new_path(Path(source).stem)
    strict = ["-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE"]
    subprocess.run(["gcc", *strict, *options, HERE / source, "-o", product], check=True)
    return product


class Host:
    def __init__(self, lab, classes):
        self.lab, self.image = lab, lab.new_path("image")
        self.main = ["--enable-native-access=ALL-UNNAMED", "-cp", classes, "Worker"]

    def java(self, *arguments, under=(), privileged=False):
        return self.lab.start([*under, self.lab.tool("java"), *arguments], privileged=privileged)

    def start(self, *flags, **how):
        own = [f"-XX:CRaCCheckpointTo={self.image}", "-XX:CRaCMayChange=cpu,plain", "-Xmx64m"]
        return self.java(*own, *flags, *self.main, **how)

    def checkpoint(self, *flags, **how):
        self.start(*flags, **how).expect_exit(CHECKPOINTED)

    def refusal(self, **how):
        jvm = self.start(**how)
        jvm.expect_exit(1)
        return jvm.output()

    def restore(self, *flags, **how):
        return self.java(f"-XX:CRaCRestoreFrom={self.image}", *flags, **how)

    def assert_works(self, *flags, **how):
        copy = self.restore(*flags, **how)
        copy.expect_exit()
        assert copy.output() == "WORKS\n"

    def assert_copies_work(self, *flags, **how):
        """Two at once, and a third after the first has ended."""
        release = self.lab.new_path("release")
        first = self.restore(f"-Duntil={release}", *flags, **how)
        first.wait_for_output("WORKS")
        self.assert_works(*flags, **how)
        release.touch()
        first.expect_exit()
        self.assert_works(*flags, **how)
