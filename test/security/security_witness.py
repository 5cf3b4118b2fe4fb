# SPDX-License-Identifier: GPL-2.0-only
"""Makes an image of Witness.java, and asks its copies what they see."""

import re
from urllib.parse import unquote_plus

import pytest

from thawlab.crac import CHECKPOINTED
from thawlab.lab import is_root

needs_root = pytest.mark.skipif(not is_root(), reason="acting as two users needs root")


class Witness:
    """Each JVM runs as an argument of the command `under`."""

    def __init__(self, lab, classes):
        self.classes = classes
        self.image = lab.new_path("image")
        self._lab = lab

    def checkpoint(self, *flags, use=(), under=(), privileged=False, main=None):
        main = main or ["-cp", self.classes, "Witness"]
        java = [self._lab.tool("java"), f"-XX:CRaCCheckpointTo={self.image}", "-Xmx32m", *flags]
        jvm = self._lab.start([*under, *java, *main, *use], privileged=privileged)
        jvm.expect_exit(CHECKPOINTED)
        # With keep_pids the JVM is gone before its image is published.
        self._lab.run(["flock", self.image, "true"], privileged=privileged)

    def restore(self, *flags, under=(), privileged=False):
        java = [self._lab.tool("java"), f"-XX:CRaCRestoreFrom={self.image}", *flags]
        return self._lab.start([*under, *java], privileged=privileged)

    def policy(self, action):
        """Returns a flag that allows any open file."""
        rule = self._lab.write("policy", f"type: file\naction: {action}\nwarn: false\n")
        return f"-Djdk.crac.resource-policies={rule}"

    def grant_to_all(self):
        self._lab.run(["chmod", "-R", "a+rX", self.image], privileged=True)


def seen_by(copy):
    copy.wait_for_output("DONE")
    lines = re.findall(r"^SEES (\S+) (.*)$", copy.output(), re.MULTILINE)
    return {name: unquote_plus(value) for name, value in lines}
