# SPDX-License-Identifier: GPL-2.0-only
"""`make demo`: checkpoints and restores the example service, as an ordinary user."""

import sys

from thawlab import procfs
from thawlab.crac import Crac
from thawlab.errors import exit_status
from thawlab.lab import Lab
from thawlab.process import Process
from thawlab.procfs import MIB
from thawlab.service import FIRST_REQUEST, WARM_UP_REQUESTS, Service


def main() -> int:
    with Lab() as lab:
        service, crac, folder = Service(lab), Crac(lab), lab.folder / "img"

        jvm = _show(lab, service.start("-Xmx512m", *crac.flags(folder)))
        cold = service.first_response(jvm)
        _say(f"First response to GET {FIRST_REQUEST} after {cold:.1f} s")
        service.warm(jvm)
        _say(f"Warmed by {WARM_UP_REQUESTS} requests; RSS {procfs.rss(jvm.pid) / MIB:.0f} MiB")

        image = crac.finish(_show(lab, lab.jcmd(jvm, "JDK.checkpoint")), jvm, folder)
        size = procfs.allocated_size(folder) / MIB
        _say(f"Image of {size:.0f} MiB complete after {image.seconds:.2f} s")

        copy = _show(lab, crac.restore(image))
        restored = service.first_response(copy)
        _say(f"First response after {restored * 1000:.0f} ms, {cold / restored:.0f} times sooner")
        _say(f"RSS {procfs.rss(copy.pid) / MIB:.0f} MiB")
    return 0


def _show(lab: Lab, process: Process) -> Process:
    # The scratch folder is the command's working directory.
    command = process.command.replace(f"{lab.folder}/", "").replace(f"{lab.jdk}/", "build/jdk/")
    print(f"\n$ {command}", flush=True)
    return process


def _say(text: str) -> None:
    print(f"  {text}", flush=True)


if __name__ == "__main__":
    sys.exit(exit_status(main))
