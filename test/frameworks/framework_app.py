# SPDX-License-Identifier: GPL-2.0-only
"""One of the applications in apps/, each of which counts its requests to /hello."""

from collections.abc import Iterator
from pathlib import Path

from thawlab import products, web
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process


def built(name: str) -> Path:
    return products.maven_target(f"test/frameworks/apps/{name}")


class App:
    """Is ready for requests once constructed. `jvm` is the original, then the latest copy."""

    def __init__(self, lab: Lab, jar: Path, *flags: str) -> None:
        self._lab = lab
        self._crac = Crac(lab)
        self._folder = lab.new_path("image")
        self._port = web.free_port()
        port = f"-Dport={self._port}"
        self.jvm = lab.java(*self._crac.flags(self._folder), port, *flags, "-jar", jar)
        self.jvm.wait_for_output("READY")

    def hello(self) -> str:
        return web.first_response(self.jvm, self._port, "/hello")

    def get(self, path: str) -> web.Response:
        return web.request(self._port, path)

    def checkpoint(self) -> Image:
        web.wait_until_idle(self.jvm, self._port)
        return self._crac.checkpoint(self.jvm, self._folder)

    def refusal(self) -> str:
        """Asks for a checkpoint that must fail, and returns the reason."""
        web.wait_until_idle(self.jvm, self._port)
        jcmd = self._lab.jcmd(self.jvm, "JDK.checkpoint")
        assert jcmd.wait() != 0, jcmd.output()
        return jcmd.output()

    def two_copies(self, image: Image) -> Iterator[Process]:
        """Restores one after the other, since they share a port."""
        for _ in range(2):
            self.jvm = self._crac.restore(image)
            yield self.jvm
            shut_down(self.jvm)


def shut_down(copy: Process) -> None:
    """Checks that the framework's shutdown hooks come to an end, and that no callback failed."""
    copy.terminate()
    copy.expect_exit(143)
    if "RestoreException" in copy.output():
        raise copy.failure("reported a failed restore")
