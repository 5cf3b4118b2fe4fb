# SPDX-License-Identifier: GPL-2.0-only
"""A real Firecracker: jcrac vm serves its clones, whose JVMs resume by themselves."""

import json
import os
import re
from pathlib import Path

import firecracker_guest
import pytest
from firecracker_guest import MEMORY_MIB, Machine

from thawlab.procfs import MIB

JCMD = "/disk/jdk/bin/jcmd -J-Dsun.tools.attach.attachTimeout=300000"
HOLD = f"{JCMD} $app_pid JDK.checkpoint mode=callbacks resume=auto"
COMMANDS = [
    "start_app '/disk/jdk/bin/java -cp /disk/app App'",
    "ask_app 'churn 40' && ask_app draw >/dev/null",
    f'su app -c "{HOLD}"',
    "chmod a+r /dev/vmclock0",
    f'su app -c "{HOLD}" || reboot -f',
    "ask_app draw; until ask_app state | grep after; do sleep 1; done",
    "while ask_app verify; do sleep 3; done",
]


def serve(guest, name, *options):
    command = f"jcrac vm serve {name}.packed --socket {name}.socket {' '.join(options)}"
    guest.run(f"{command} 2>{name}.log & true")
    guest.run(f"until grep -q listening {name}.log; do kill -0 $! || break; sleep 0.2; done")


@pytest.mark.slow
@pytest.mark.skipif("FIRECRACKER" not in os.environ, reason="FIRECRACKER names no program")
def test_clones_are_served_and_resume_by_themselves(lab):
    with firecracker_guest.boot(lab, Path(os.environ["FIRECRACKER"]).resolve(), COMMANDS) as guest:
        original = Machine(guest, "original")
        original.boot()
        original.await_line("The JVM is held")
        assert "Let the JVM's user read it" in original.output()
        original.snapshot("memory", "Full")
        guest.run("jcrac vm pack memory memory.packed && rm memory")
        print(guest.run("jcrac vm inspect memory.packed"))
        assert "threadLocal=" not in original.output()
        original.kill()

        tomorrow = int(guest.run("date +%s")) + 24 * 60 * 60
        guest.run(f"date -s @{tomorrow}")
        serve(guest, "memory", "--record=20")
        clones, draws = [Machine(guest, name) for name in ("first", "second")], []
        for clone in clones:
            clone.load("memory")
            draws.append(dict(word.split("=") for word in clone.await_line("uuid=").split()))
            state = clone.await_line("callbacks=")
            assert "callbacks=before,after" in state
            # The machine's clock was set to a whole second at its boot.
            assert int(re.search(r"millis=(\d+)", state)[1]) / 1000 >= tomorrow - 2
            clone.await_line("intact=true")
        assert [name for name in draws[0] if draws[0][name] == draws[1][name]] == ["seeded"]

        # The second diff holds only what has changed since the first.
        for name in ("earlier", "diff"):
            clones[0].snapshot(name, "Diff")
        for clone in clones:
            clone.kill()
        guest.run("jcrac vm pack --parent memory.packed earlier earlier.packed")
        guest.run("jcrac vm pack --parent earlier.packed diff diff.packed")
        layer = json.loads(guest.run("jcrac vm inspect --json diff.packed"))
        assert layer["inherited"]["memory"] > MEMORY_MIB * MIB / 2
        serve(guest, "diff")
        third = Machine(guest, "third")
        third.load("diff")
        third.await_line("intact=true")

        log = guest.run("cat memory.log diff.log; jcrac vm bench memory.packed")
        print(log, layer)
        assert "recorded " in log and "ending" not in log
