# SPDX-License-Identifier: GPL-2.0-only

"""Checkpoint and restore in locked-down containers. Only runc itself needs root."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from runc_container import Container

from thawbench.crac import CHECKPOINTED
from thawbench.lab import Lab, is_root

NOBODY = 65534
ANOTHER_USER = 54321
ALL_THREADS = "1"
ONE_THREAD = "0"

pytestmark = pytest.mark.skipif(not is_root(), reason="runc needs root here")


@pytest.fixture
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def classes(lab):
    return lab.compile(Path(__file__).with_name("Confined.java"))


def start(lab, classes, image, *arguments):
    flags = ["-XX:CRaCCheckpointTo=/image", "--enable-native-access=ALL-UNNAMED"]
    return closing(
        Container(lab, classes, image, NOBODY, "java", *flags, "-cp", "/app", *arguments)
    )


@pytest.mark.parametrize("collector", ["-XX:+UseG1GC", "-XX:+UseZGC"])
def test_an_image_goes_from_one_container_to_others(lab, classes, collector):
    image = lab.new_folder("image")
    with start(lab, classes, image, collector, "-Xmx64m", "Confined") as container:
        container.process.wait_for_output("READY")
        jcmd = container.execute("jcmd", "1", "JDK.checkpoint")
        jcmd.expect_exit()
        assert "Checkpoint written" in jcmd.output()
        container.process.expect_exit(CHECKPOINTED)

    for uid in (NOBODY, ANOTHER_USER):
        # As in a layer: new inodes and times, and no holes.
        layer = shutil.copytree(image, lab.new_path("layer"), copy_function=shutil.copyfile)
        lab.run(["chown", "-R", str(uid), layer], privileged=True)
        restore = ["java", "-XX:CRaCRestoreFrom=/image"]
        with closing(Container(lab, classes, layer, uid, *restore)) as copy:
            copy.process.wait_for_output("RESTORED as 1")


@pytest.mark.parametrize("threads", [ALL_THREADS, ONE_THREAD])
def test_a_filter_of_the_application_refuses_the_checkpoint(lab, classes, threads):
    with start(lab, classes, lab.new_folder("image"), "Confined", threads) as container:
        container.process.wait_for_output("READY")
        jcmd = container.execute("jcmd", "1", "JDK.checkpoint")
        assert jcmd.wait() == 1
        assert "seccomp" in jcmd.output()
        assert container.process.is_running()
