# SPDX-License-Identifier: GPL-2.0-only
"""jcrac after it was killed, and beside a command that never ends."""

import os
import signal

from thawlab import procfs, web


def kill_all_of(process):
    family = [process.pid, *procfs.descendants(process.pid)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in family:
            os.kill(pid, number)
    process.wait()


def test_the_next_build_removes_what_a_killed_one_has_left(lab, site):
    url = f"http://{web.HOST}:{site.port}/?ping"
    command = ["build", site.image, "--url", url, "--warm", "touch warming; exec sleep 600"]
    build = lab.start([lab.tool("jcrac"), *command, "--", *site.command()])
    build.wait_for("warming up", (lab.folder / "warming").exists)
    kill_all_of(build)
    assert list(site.image.glob(".crac-build-*"))
    site.port = web.free_port()
    site.build()
    assert not list(site.image.glob(".crac-build-*"))


def test_the_timeout_bounds_the_command_that_warms_up(site):
    options = ["--warm", "sleep 600", "--warm-seconds=1", "--timeout=8"]
    assert "--warm command has not ended after 8" in site.build(options=options, status=1)


def test_an_export_that_was_interrupted_can_be_repeated(lab, site):
    site.save()
    context = lab.folder / "context"
    export = lab.start([lab.tool("jcrac"), "export", site.image, context])
    export.wait_for("copying", (context / "layers").exists)
    export.kill()
    assert not (context / "Dockerfile").exists()
    site.jcrac("export", context)
    assert sorted(path.name for path in context.iterdir()) == [
        "Containerfile",
        "Dockerfile",
        "layers",
    ]
    assert "is not empty" in site.jcrac("export", context, status=1)
