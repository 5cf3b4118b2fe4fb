# SPDX-License-Identifier: GPL-2.0-only
"""CRIU as an ordinary user on Debian 12's own kernel, where Yama lets only ancestors trace."""

from thawvm import kernel, machine, system
from thawvm.app import App

IMAGE = "/tmp/image"


def test_checkpoint_and_restore_under_yama_on_linux_6_1():
    with machine.boot(machine.Settings(system.build(kernel.LINUX_6_1))) as guest:
        assert guest.run("uname -r").startswith("6.1.")
        guest.run("echo 1 >/proc/sys/kernel/yama/ptrace_scope")
        app = App(guest)
        app.start(f"-XX:CRaCCheckpointTo={IMAGE}")
        app.ask("churn 40")
        # Yama is in force: this file takes the right to trace.
        assert "not permitted" in guest.run('! su app -c "cat /proc/$app_pid/syscall"')

        # The second image is of a copy, which has to name its tracer anew.
        for generation in (1, 2):
            app.checkpoint()
            app.restore(IMAGE, f"-XX:CRaCCheckpointTo={IMAGE}")
            assert app.ask("verify") == {"intact": "true"}
            assert app.ask("state")["callbacks"].count("before") == generation
            assert guest.run('stat -c %U "/proc/$app_pid"') == "app"
