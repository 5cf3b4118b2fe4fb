# SPDX-License-Identifier: GPL-2.0-only
"""A copy has the privileges of the restore command, whoever made the image."""

import os
import resource
from pathlib import Path

import pytest
from security_witness import needs_root, seen_by

FIELDS = "Uid Gid Groups CapInh CapPrm CapEff CapBnd CapAmb NoNewPrivs Seccomp".split()
NO_NEW_PRIVS = ["setpriv", "--no-new-privs"]
MIGHTY = ["setpriv", "--groups=0,4", "--inh-caps=+chown", "--ambient-caps=+chown"]


def privileges(status):
    fields = dict(line.split(":", 1) for line in status.splitlines())
    return {name: fields[name].strip() for name in FIELDS}


def assert_every_thread_has(copy, expected):
    seen_by(copy)
    threads = list(Path(f"/proc/{copy.pid}/task").iterdir())
    assert len(threads) > 1
    for thread in threads:
        assert privileges((thread / "status").read_text()) == expected


def of_command(lab, under=(), privileged=False):
    return privileges(lab.run([*under, "cat", "/proc/self/status"], privileged=privileged))


@needs_root
@pytest.mark.parametrize(
    ("under", "privileged"),
    [([], False), (["setpriv", "--bounding-set=-all,+dac_override"], True)],
    ids=["ordinary-user", "root-with-one-capability"],
)
def test_the_ids_and_capabilities_of_root_stay_behind(lab, witness, under, privileged):
    caller, maker = of_command(lab, under, privileged), of_command(lab, MIGHTY, True)
    assert all(caller[name] != maker[name] for name in ("Groups", "CapEff", "CapAmb"))
    witness.checkpoint(under=MIGHTY, privileged=True)
    witness.grant_to_all()
    assert_every_thread_has(witness.restore(under=under, privileged=privileged), caller)


@needs_root
def test_an_image_with_its_pids_needs_a_privileged_caller(witness):
    witness.checkpoint("-XX:CRaCEngineOptions=keep_pids=true", privileged=True)
    witness.grant_to_all()
    refused = witness.restore()
    refused.expect_exit(1)
    assert "CAP_" in refused.output()


@pytest.mark.parametrize("whose", ["caller", "original"])
def test_no_new_privs_is_kept(lab, witness, whose):
    witness.checkpoint(under=NO_NEW_PRIVS if whose == "original" else ())
    copy = witness.restore(under=NO_NEW_PRIVS if whose == "caller" else ())
    assert_every_thread_has(copy, of_command(lab) | {"NoNewPrivs": "1"})


def test_limits_and_priority_are_those_of_the_caller(lab, witness):
    witness.checkpoint()
    copy = witness.restore(under=["prlimit", "--nofile=300:300", "nice", "-n", "19"])
    seen_by(copy)
    limits = Path(f"/proc/{copy.pid}/limits").read_text().split("Max open files")[1]
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[1] > 300
    assert limits.split()[:2] == ["300", "300"]
    threads = os.listdir(f"/proc/{copy.pid}/task")
    assert {os.getpriority(os.PRIO_PROCESS, int(thread)) for thread in threads} == {19}


@needs_root
@pytest.mark.parametrize(
    ("how", "action"),
    [("read", "ignore"), ("read", "reopen"), ("append", "reopen"), ("map", "error")],
)
def test_a_file_that_root_had_open_stays_closed(lab, witness, how, action):
    file = lab.folder / "of-root"
    file.write_text("-for root alone")
    file.chmod(0o600)
    witness.checkpoint(witness.policy(action), use=[how, file], privileged=True)
    witness.grant_to_all()

    copy = witness.restore()
    copy.wait_for("trying the file", lambda: "DONE" in copy.output() or not copy.is_running())
    assert "Permission denied" in copy.output()
    assert "alone" not in copy.output()
    assert file.read_text() == "-for root alone"
