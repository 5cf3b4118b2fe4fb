# SPDX-License-Identifier: GPL-2.0-only
"""The guest's shell is its first process, and so hears of each orphan's end."""

import time

from thawvm import kernel, machine, system


def test_a_command_arrives_whole_while_orphans_end():
    with machine.boot(machine.Settings(system.build(kernel.LINUX_6_1))) as guest:
        guest.run("while :; do (sleep 0.1 &); sleep 0.1; done &")
        guest.shell._socket.sendall(b"echo first; ")
        time.sleep(2)
        assert guest.run("echo second").split() == ["first", "second"]
