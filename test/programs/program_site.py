# SPDX-License-Identifier: GPL-2.0-only
"""A program with an image directory, a policy file and a temporary directory of its own."""

import re
import shutil

from thawlab.crac import CHECKPOINTED


class Program:
    def __init__(self, lab, class_path):
        self.lab = lab
        self.image = lab.new_path("image")
        self.temporary = lab.new_folder("tmp")
        self._policy = lab.write(lab.new_path("policy").name, "")
        self._options = [f"-Djava.io.tmpdir={self.temporary}", "-cp", class_path]
        self._options += ["--enable-native-access=ALL-UNNAMED"]

    def start(self, *main):
        # Some programs go on until the file that this property names exists.
        options = [f"-XX:CRaCCheckpointTo={self.image}", "-XX:CRaCMayChange=until"]
        options += [f"-Djdk.crac.resource-policies={self._policy}", "-Xmx128m"]
        return self.lab.start([self.lab.tool("java"), *options, *self._options, *main])

    def restore_or_start(self, *main):
        flags = [f"-XX:CRaCRestoreFrom={self.image}", "-XX:+CRaCIgnoreRestoreIfUnavailable"]
        return self.start(*flags, *main)

    def command(self, *main):
        """Without any option for checkpoints."""
        return [self.lab.tool("java"), *self._options, *main]

    def run(self, *main):
        """Returns the output of a client."""
        return self.lab.run(self.command(*main))

    def refusal(self, jvm):
        jcmd = self.lab.jcmd(jvm, "JDK.checkpoint")
        jcmd.expect_exit(1)
        return jcmd.output()

    def paste_rules(self, jvm):
        """Puts the rules that a refusal offers into the policy file, and returns them."""
        rules = "\n".join(re.findall(r"^(?:---|\w+: .*)$", self.refusal(jvm), re.MULTILINE))
        self._policy.write_text(rules)
        return rules

    def checkpoint(self, jvm):
        self.lab.jcmd(jvm, "JDK.checkpoint").expect_exit()
        jvm.expect_exit(CHECKPOINTED)

    def restore(self, *options):
        java = self.lab.tool("java")
        return self.lab.start([java, f"-XX:CRaCRestoreFrom={self.image}", *options])

    def refused_restore(self):
        copy = self.restore()
        copy.expect_exit(1)
        return copy.output()

    def jcrac(self, command, *arguments, status=0):
        tool = self.lab.start([self.lab.tool("jcrac"), command, self.image, *arguments])
        tool.expect_exit(status)
        return tool.output()

    def empty_temporary(self):
        for path in self.temporary.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
