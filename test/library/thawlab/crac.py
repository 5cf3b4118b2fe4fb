# SPDX-License-Identifier: GPL-2.0-only
"""Checkpoint and restore with Thaw JDK, as an ordinary user."""

from dataclasses import replace
from pathlib import Path

from thawlab.errors import LabError
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process

CHECKPOINTED = 137
WITHOUT_CACHE = "-XX:CRaCEngineOptions=cache_limit=0"


class Crac:
    name = "Thaw"
    privileged = False

    def __init__(self, lab: Lab) -> None:
        self._lab = lab

    def flags(self, folder: Path) -> list[str]:
        return [f"-XX:CRaCCheckpointTo={folder}"]

    def checkpoint(self, jvm: Process, folder: Path) -> Image:
        return self.finish(self._lab.jcmd(jvm, "JDK.checkpoint"), jvm, folder)

    def finish(self, jcmd: Process, jvm: Process, folder: Path) -> Image:
        """Waits for a checkpoint that jcmd has been started to ask for."""
        status = jcmd.wait()
        seconds = jcmd.elapsed()
        if status != 0:
            refusal = jcmd.failure(f"ended with status {status}")
            raise LabError(f"{refusal}\n{jvm.failure('was not checkpointed')}")
        jvm.expect_exit(CHECKPOINTED)
        return Image(folder, jvm.pid, seconds)

    def restore(self, image: Image, *options: str) -> Process:
        java = self._lab.tool("java")
        return self._lab.start([java, f"-XX:CRaCRestoreFrom={image.folder}", *options])

    def derive(self, image: Image, command: str, *arguments: str) -> Image:
        """Returns a copy of the image that jcrac has worked on."""
        copy = replace(image, folder=self._lab.new_path("image"))
        self._lab.run(["cp", "--recursive", image.folder, copy.folder])
        self._lab.run([self._lab.tool("jcrac"), command, copy.folder, *arguments])
        return copy

    def build(self, *arguments: str | Path) -> Image:
        """Takes what follows the image in `jcrac build`."""
        folder = self._lab.new_path("image")
        self._lab.run([self._lab.tool("jcrac"), "build", folder, *arguments])
        return self.try_out(Image(folder, 0, 0))

    def try_out(self, image: Image) -> Image:
        """Has the image's memory checked, which only its first restore on a host does."""
        self.restore(image, "-XX:CRaCEngineOptions=dry_run").expect_exit()
        return image

    def fill_cache(self, image: Image, cache: Path) -> None:
        """Runs a copy of a packed image until the cache has that unpacked."""
        copy = self.restore(image, f"-XX:CRaCEngineOptions=cache={cache}")
        copy.wait_for("filling the cache", lambda: any(cache.glob("pages-*")))
        copy.kill()
