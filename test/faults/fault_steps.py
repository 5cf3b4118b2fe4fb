# SPDX-License-Identifier: GPL-2.0-only
"""A checkpoint or a restore, held at one of the steps in doc/architecture.md."""

import shutil
from contextlib import closing
from pathlib import Path

from fault_holds import FullPipe, Lease, Lock

from thawlab import procfs

_JAVA_THREAD = "CRaC Checkpoint"
_VM_THREAD = "VM Thread"
_LIST_DESCRIPTORS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+CRaCPrintResourcesOnCheckpoint"]

# The flags that make a step the first to write to stdout, and the thread that then does.
_WRITERS = {
    "resources": (["-Dannounce=beforeCheckpoint"], _JAVA_THREAD),
    "descriptors": (_LIST_DESCRIPTORS, _JAVA_THREAD),
    "safepoint": (["-Xlog:crac::none"], _VM_THREAD),
    "callbacks": (["-Dannounce=afterRestore"], _JAVA_THREAD),
}
# The file that CRIU opens while its code runs inside the JVM, after it has taken that code
# out again, and after it has let the JVM go.
_CRIU_FILES = {
    "criu-inside": "pages-1.img",
    "criu-outside": "inventory.img",
    "criu-done": "stats-dump",
}

CRIU_STEPS = ["criu-start", *_CRIU_FILES]
ENGINE_STEPS = ["lock", *CRIU_STEPS, "compiling"]
CHECKPOINT_STEPS = ["resources", "descriptors", "safepoint", *ENGINE_STEPS, "callbacks"]
RESTORE_STEPS = ["image-check", "memory", "safepoint", "callbacks"]


class _Held:
    def __init__(self, site, cleanup):
        self._site = site
        self._cleanup = cleanup
        self._hold = None

    def release(self):
        if self._hold:
            self._hold.close()

    def _run_to_write(self, step, begin):
        """`begin` takes flags and a command to run under, and starts `self.server` on its way."""
        flags, thread = _WRITERS[step]
        # The Java thread logs that line before the safepoint.
        room = len("Checkpoint ...\n") if step == "safepoint" else 0
        self._hold = pipe = FullPipe(self._site.lab, room)
        self._cleanup.callback(pipe.dispose)
        begin(*flags, under=pipe.redirect)
        jvm = self.server.process
        assert jvm.wait_for(f"reaching {step}", lambda: pipe.writer(jvm.pid)) == thread

    def _run_to(self, hold, begin=None):
        """Goes from the present hold, or from the beginning, to the given one."""
        self._cleanup.enter_context(closing(hold))
        (begin or self.release)()
        self._hold = hold
        self.server.process.wait_for("reaching the hold", hold.is_reached)


class HeldCheckpoint(_Held):
    """Starts `server`, and has `jcmd` ask for its checkpoint."""

    def __init__(self, site, cleanup, step, name, *flags):
        super().__init__(site, cleanup)

        def begin(*more, under=()):
            self.server = site.start(name, *flags, *more, under=under)
            self.jcmd = site.request(self.server)

        if step in _WRITERS:
            self._run_to_write(step, begin)
        elif step == "lock":
            self._run_to(Lock(site.image), begin)
        else:
            self._run_into_dump(step, begin)

    def pid(self, role):
        jvm = self.server.process.pid
        pids = [self.jcmd.pid, jvm, *procfs.descendants(jvm)]
        return pids[["jcmd", "jvm", "engine", "criu"].index(role)]

    def _run_into_dump(self, step, begin):
        lab = self._site.lab
        earlier = self._site.generations()
        criu = Path(shutil.copy(lab.jdk / "lib/criu", lab.new_path("criu")))
        self._run_to(Lease(criu), lambda: begin(f"-XX:CRaCEngineOptions=criu_location={criu}"))
        (generation,) = self._site.generations() - earlier
        if step == "compiling":
            self._run_to(Lease(generation / _CRIU_FILES["criu-done"]))
            self._run_to(Lease(generation / "files.img"))
        elif step in _CRIU_FILES:
            self._run_to(Lease(generation / _CRIU_FILES[step]))
            status = Path(f"/proc/{self.pid('jvm')}/status").read_text()
            tracer = 0 if step == "criu-done" else self.pid("criu")
            assert f"TracerPid:\t{tracer}\n" in status


class HeldRestore(_Held):
    """One process, `server`, is in turn the engine and the JVM."""

    def __init__(self, site, cleanup, step):
        super().__init__(site, cleanup)
        (generation,) = site.generations()

        def begin(*flags, under=()):
            self.server = site.restore(*flags, under=under)

        if step in _WRITERS:
            self._run_to_write(step, begin)
        elif step == "image-check":
            self._run_to(Lock(generation), begin)
        else:
            self._run_to(Lease(generation / "pages-1.img"), begin)
