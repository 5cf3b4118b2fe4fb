# SPDX-License-Identifier: GPL-2.0-only

"""Checkpoint and restore in locked-down containers. Only runc itself needs root."""

import os
import re
from pathlib import Path

import pytest
from runc_container import NOBODY, Container, needs_runc
from runc_root import assemble, copy_as_layer

from thawlab import procfs
from thawlab.crac import CHECKPOINTED
from thawlab.procfs import MIB

ANOTHER_USER = 54321
GRANTED_GROUP = 54320
ALL_THREADS = "-Dfilter=1"
ONE_THREAD = "-Dfilter=0"
RESTORE = ["java", "-XX:CRaCRestoreFrom=/image"]
LOCKED_DOWN = {
    "JavaPid": "1",
    "CapEff": "0" * 16,
    "CapBnd": "0" * 16,
    "NoNewPrivs": "1",
    "Seccomp": "2",
    "ReadOnly": "true",
    "Kcmp": "-1",
    "Vmsplice": "-1",
    "Userfaultfd": "-1",
}

pytestmark = needs_runc


@pytest.fixture(scope="module")
def root(module_lab):
    return assemble(module_lab, module_lab.compile(Path(__file__).with_name("Confined.java")))


def start(lab, root, image, *flags, **limits):
    java = ["java", "-XX:CRaCCheckpointTo=/image", "--enable-native-access=ALL-UNNAMED", "-Xmx64m"]
    command = [*java, *flags, "-cp", "/app", "Confined"]
    return Container(lab, root, command, volumes={"/image": image}, **limits)


def checkpoint(container):
    container.process.wait_for_output("READY")
    jcmd = container.execute("jcmd", "1", "JDK.checkpoint")
    jcmd.expect_exit()
    assert "Checkpoint written" in jcmd.output()
    container.process.expect_exit(CHECKPOINTED)


def assert_confined(container, event, uid, cpus, memory):
    container.process.wait_for_output(event)
    facts = dict(re.findall(r"^(\w+):\s+(\S+)", container.process.output(), re.MULTILINE))
    processors = min(cpus, len(os.sched_getaffinity(0)))
    limits = {"Uid": str(uid), "Processors": str(processors), "Memory": str(memory)}
    expected = LOCKED_DOWN | limits | {"Zeros": "true"}
    assert {name: facts[name] for name in expected} == expected


@pytest.mark.parametrize("collector", ["-XX:+UseG1GC", "-XX:+UseZGC"])
def test_an_image_goes_from_one_container_to_others(lab, root, collector):
    image = lab.new_folder("image")
    with start(lab, root, image, collector, cpus=2, memory=1024 * MIB) as container:
        assert_confined(container, "READY", NOBODY, cpus=2, memory=1024 * MIB)
        checkpoint(container)

    # The JDK and the C library are copied too, and the image is part of the read-only root.
    deployed = copy_as_layer(root, lab.new_path("root"))
    layer = copy_as_layer(image, deployed / "image")
    assert procfs.allocated_size(layer) > procfs.allocated_size(image) + 4 * MIB
    lab.run(["chown", "-R", f"{NOBODY}:{GRANTED_GROUP}", layer], privileged=True)

    stranger = {"uid": ANOTHER_USER, "gid": GRANTED_GROUP}
    with Container(lab, deployed, RESTORE, **stranger) as refused:
        refused.process.expect_exit(1)
        assert "Permission denied" in refused.process.output()

    lab.run(["chmod", "-R", "g+rX", layer], privileged=True)
    small, large = {"cpus": 1, "memory": 300 * MIB}, {"cpus": 2, "memory": 2048 * MIB}
    with (
        Container(lab, deployed, RESTORE, **large) as first,
        Container(lab, deployed, RESTORE, **stranger, **small) as second,
    ):
        assert_confined(first, "RESTORED", NOBODY, **large)
        assert_confined(second, "RESTORED", ANOTHER_USER, **small)
        for copy in (first, second):
            copy.execute("jcmd", "1", "GC.run").expect_exit()
            copy.stop()
            copy.process.expect_exit(143)


def test_a_packed_image_restores_where_userfaultfd_is_denied(lab, root):
    image, limits = lab.new_folder("image"), {"cpus": 2, "memory": 1024 * MIB}
    with start(lab, root, image, "-XX:+CRaCImageCompression", **limits) as container:
        checkpoint(container)
    layer = copy_as_layer(image, lab.new_path("layer"))
    assert procfs.allocated_size(layer) == pytest.approx(procfs.allocated_size(image), rel=0.02)
    lab.run(["chown", "-R", str(NOBODY), layer], privileged=True)

    with Container(lab, root, RESTORE, volumes={"/image": layer}, **limits) as copy:
        assert_confined(copy, "RESTORED", NOBODY, **limits)


def assert_filter_refuses(container, event):
    container.process.wait_for_output(event)
    jcmd = container.execute("jcmd", "1", "JDK.checkpoint")
    assert jcmd.wait() == 1
    assert "seccomp" in jcmd.output()
    container.execute("jcmd", "1", "GC.run").expect_exit()


@pytest.mark.parametrize("threads", [ALL_THREADS, ONE_THREAD])
def test_a_filter_of_the_application_refuses_the_checkpoint(lab, root, threads):
    image = lab.new_folder("image")
    with start(lab, root, image, threads) as container:
        assert_filter_refuses(container, "READY")
    assert list(image.iterdir()) == []


def test_a_filter_that_a_copy_installs_refuses_its_checkpoint(lab, root):
    image = lab.new_folder("image")
    with start(lab, root, image) as container:
        checkpoint(container)
    with Container(lab, root, [*RESTORE, ALL_THREADS], volumes={"/image": image}) as copy:
        assert_filter_refuses(copy, "RESTORED")
