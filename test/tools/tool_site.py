# SPDX-License-Identifier: GPL-2.0-only
"""The image of a tool, and runs of it that are compared with normal ones."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
# Gives its command a terminal, and types a line once that asks.
ON_TERMINAL = """exec python3 -c '
import os, pty, sys
def read(fd):
    data = os.read(fd, 1024)
    if b"Password: " in data:
        os.write(fd, b"hunter2\\n")
    return data
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:], read)))' "$@"
"""


@dataclass
class Run:
    status: int
    output: str
    files: dict[str, bytes]


class Site:
    def __init__(self, lab, classes=None):
        self.lab, self.classes = lab, classes
        self.tools = lab.new_folder("tööls")
        self.image = self.tools / "100% image"
        self.jcrac = lab.tool("jcrac")
        self.variables = [f"JAVA_HOME={lab.jdk}", f"PATH={lab.jdk}/bin:{os.defpath}"]
        self.tool = []

    def folder(self, files):
        return self.lab.new_tree("work", files)

    def start(self, folder, command, script='exec "$@"'):
        """Runs a command as the "$@" of a script."""
        return self.lab.start(
            ["env", "-C", folder, *self.variables, "bash", "-c", script, "-", *command]
        )

    def run(self, folder, command, script='exec "$@"', status=0):
        process = self.start(folder, command, script)
        process.expect_exit(status)
        return process.output()

    def build(self, tool, arguments, files, *options, status=0, script='exec "$@"'):
        self.tool, self.sample = list(tool), self.folder(files)
        command = [self.jcrac, "build", self.image, "--tool", *options, "--", *tool, *arguments]
        return self.run(self.sample, command, script, status)

    def build_habit(self, arguments, files=None, **how):
        return self.build(["java", "-cp", self.classes, "Habits"], arguments, files or {}, **how)

    def check(self, arguments, files, status=0):
        return self.run(
            self.folder(files), [self.jcrac, "check", self.image, *arguments], status=status
        )

    def restores(self, folder, command, script='exec "$@"'):
        """Returns the ended process, and whether it has read the image's memory."""
        (memory,) = self.image.glob("*/pages-1.img*")
        os.utime(memory, ns=(0, memory.stat().st_mtime_ns))
        process = self.start(folder, command, script)
        process.wait()
        return process, memory.stat().st_atime_ns > 0

    def compare(
        self, arguments, files, *, is_warm, script='exec "$@"', typed=False, clean=str, folder=None
    ):
        """Returns the result of a run with the image, which must be that of a normal one."""
        folder = folder or self.lab.new_path("work")

        def result(process):
            found = [path for path in folder.rglob("*") if path.is_file()]
            made = {str(path.relative_to(folder)): path.read_bytes() for path in found}
            shutil.rmtree(folder)
            return Run(process.wait(), clean(process.output()), made)

        normal = self.start(self.lab.fill(folder, files), [*self.tool, *arguments], script)
        normal.wait()
        expected = result(normal)
        start = ["env", f"JDK_CRAC_TOOLS={self.tools}", *self.tool]
        command = [*(start if typed else [self.jcrac, "run", self.image]), *arguments]
        process, has_restored = self.restores(self.lab.fill(folder, files), command, script)
        assert result(process) == expected
        # An image may be refused after its memory was read.
        told = self.explain(command, files, script)
        is_refused = "This is a normal run" in told and "on a terminal" not in told
        assert (has_restored and not is_refused) == is_warm, told
        return expected

    def explain(self, command, files, script):
        """Returns what a run says on a terminal."""
        without_input = ["bash", "-c", f"exec </dev/null; {script}", "-", *command]
        process = self.start(self.folder(files), without_input, ON_TERMINAL)
        process.wait()
        return process.output()[:2000]
