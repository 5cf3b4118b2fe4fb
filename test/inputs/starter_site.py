# SPDX-License-Identifier: GPL-2.0-only
"""Starter.java in a directory of its own, its image, and its copies."""

import re
import shlex

from thawlab.crac import CHECKPOINTED

FALL_BACK = "-XX:+CRaCIgnoreRestoreIfUnavailable"


def knowledge(output):
    return re.search(r"^KNOWS (.*)", output, re.MULTILINE | re.DOTALL)[1].strip()


def flag_in(refusal):
    """As a shell would take it."""
    return shlex.split(re.search(r"'?-XX:CRaCMayChange=\S*", refusal)[0])[0]


class Site:
    """The words that its methods take are variables, options, or arguments of env."""

    def __init__(self, lab, classes):
        self.lab, self.classes = lab, classes
        self.folder, self.image = lab.new_folder("site"), lab.new_path("image")
        self.orders, self.under = (), []

    def sh(self, script):
        self.lab.run(["env", "-C", self.folder, "sh", "-ec", script])

    def run(self, tool, words, *arguments, folder=None):
        variables = [word for word in words if not word.startswith("-")]
        options = [word for word in words if word.startswith("-")]
        env = [*self.under, "env", "-C", folder or self.folder, *variables]
        return self.lab.start([*env, self.lab.tool(tool), *options, *arguments])

    def main(self):
        return ["-cp", self.classes, "Starter", *self.orders]

    def save(self, *orders, words=()):
        self.orders = orders
        words = [f"-XX:CRaCCheckpointTo={self.image}", *words]
        self.run("java", words, *self.main()).expect_exit(CHECKPOINTED)
        return self

    def launch(self, *words, whole=False, folder=None):
        words = [f"-XX:CRaCRestoreFrom={self.image}", *words]
        return self.run("java", words, *(self.main() if whole else []), folder=folder)

    def copy(self, *words, **how):
        """What a copy knows."""
        copy = self.launch(*words, **how)
        copy.expect_exit()
        assert "COPY" in copy.output()
        assert "Warning" not in copy.output()
        return knowledge(copy.output())

    def normal(self, *words, folder=None):
        start = self.run("java", words, *self.main(), folder=folder)
        start.expect_exit()
        return knowledge(start.output())

    def refusal(self, *words, **how):
        copy = self.launch(*words, **how)
        copy.expect_exit(1)
        assert "COPY" not in copy.output()
        return copy.output()

    def check_same(self, *words):
        assert self.copy(*words) == self.normal(*words)

    def check_differs(self, sentence, *words, folder=None):
        """The copy is refused by name, and a command that may fall back is a normal start."""
        refusal = self.refusal(*words, whole=True, folder=folder)
        assert sentence in refusal
        start = self.launch(FALL_BACK, *words, whole=True, folder=folder)
        start.expect_exit()
        warning, kind = start.output().splitlines()[:2]
        assert "starting normally" in warning and sentence in warning
        assert kind.startswith("NORMAL")
        assert knowledge(start.output()) == self.normal(*words, folder=folder)
        return refusal

    def jcrac(self, *arguments, words=(), status=0):
        tool = self.run("jcrac", words, *arguments, self.image)
        tool.expect_exit(status)
        return tool.output()
