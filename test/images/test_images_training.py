# SPDX-License-Identifier: GPL-2.0-only
"""jcrac train, and restores of trained images."""

import os
import stat

import pytest

from thawlab import procfs
from thawlab.crac import CHECKPOINTED
from thawlab.lab import is_root
from thawlab.packed import flip

AWAIT_TOLD = "until rm told 2>/dev/null; do sleep 0.01; done"


def resident_while_idle(image):
    """The memory that a copy has without touching its arrays."""
    copy = image.restore("-Dthen=wait")
    copy.wait_for_output("WAITING")
    copy.wait_for("loading", lambda: "CRaC Loader" not in procfs.thread_names(copy.pid))
    assert procfs.descendants(copy.pid) == []
    resident = procfs.rss(copy.pid)
    copy.terminate()
    return resident


def train_on_all(image):
    """The command waits until the copy has read all of its arrays."""
    return image.jcrac("train", after=["-Dthen=check,tell,wait", "--", "sh", "-c", AWAIT_TOLD])


def test_a_trained_copy_has_its_working_set_ahead(image):
    before = resident_while_idle(image)

    assert "Trained" in train_on_all(image)

    assert image.inspect()["workingSet"] > 10 << 20
    assert resident_while_idle(image) > before + (8 << 20)
    image.assert_restores()


def test_packing_keeps_the_training_in_either_order(image, original):
    packed_first = original.copy()
    packed_first.jcrac("pack")
    train_on_all(packed_first)
    train_on_all(image)
    working_set = image.inspect()["workingSet"]
    image.jcrac("pack")

    assert image.inspect()["workingSet"] == working_set
    assert packed_first.inspect()["workingSet"] > 10 << 20
    for each in (image, packed_first):
        each.assert_restores()
        assert "is whole" in each.jcrac("verify")
        assert len(os.listdir(each.folder)) == 3


def test_a_copy_in_use_outlives_training(image):
    go = image.lab.new_path("go")
    copy = image.restore("-Dthen=wait,check", f"-Duntil={go}")
    copy.wait_for_output("WAITING")

    image.train()
    go.touch()

    copy.expect_exit()
    assert "CHECKED" in copy.output()


@pytest.mark.parametrize(
    ("command", "message"),
    [("false", "false ended with status 1"), ("no such", "cannot run no such: No such file")],
)
def test_a_failing_command_leaves_the_image(image, command, message):
    before = image.manifest.read_bytes()
    assert message in image.train(command, status=1)
    assert image.manifest.read_bytes() == before


def test_a_failing_restore_is_reported(image):
    output = image.jcrac("train", after=["-XX:ThreadStackSize=9216", "--", "true"], status=1)
    assert "is not restore-settable" in output
    assert "ended before its restore had finished" in output


def test_the_command_gets_its_arguments_as_data(image):
    assert "<a b;'$x'>" in image.train("printf", "<%s>", "a b;'$x'")


def test_a_damaged_working_set_is_refused_until_trained_again(image):
    image.train()
    flip(image.generation / "crac-working-set", 3)

    assert "train it again" in image.output(status=1)
    image.train()
    image.assert_restores()


def test_a_new_generation_keeps_the_access_that_was_granted(image):
    if not is_root():
        pytest.skip("needs root")
    image.lab.run(["chmod", "-R", "g+rX", image.folder])
    owner = image.manifest.stat().st_uid

    image.lab.run([image.lab.tool("jcrac"), "pack", image.folder], privileged=True)

    for path in (image.manifest, image.memory, image.generation):
        assert path.stat().st_uid == owner
        assert stat.S_IMODE(path.stat().st_mode) == (0o750 if path.is_dir() else 0o640)
    image.assert_restores()


def test_an_image_that_keeps_its_pids_is_trained_and_packed(lab, classes):
    if not is_root():
        pytest.skip("keeping pids needs root")
    java, jcrac, folder = lab.tool("java"), lab.tool("jcrac"), lab.new_path("image")
    flags = [f"-XX:CRaCCheckpointTo={folder}", "-XX:CRaCEngineOptions=keep_pids"]
    original = lab.start([java, *flags, "-cp", classes, "Keeper"], privileged=True)
    original.expect_exit(CHECKPOINTED)
    # CRIU has ended the JVM, and the engine holds this lock until it has finished.
    lab.run(["flock", folder, "true"], privileged=True)

    lab.run([jcrac, "train", folder, "-Dthen=check,wait", "--", "true"], privileged=True)
    lab.run([jcrac, "pack", folder], privileged=True)

    assert lab.run([java, f"-XX:CRaCRestoreFrom={folder}"], privileged=True) == "CHECKED\n"
