# SPDX-License-Identifier: GPL-2.0-only
"""HotSpot with the feature `crac` turned off, as it is built for other platforms."""

import pytest

from thaw import config, jdk, portable, targets

pytestmark = pytest.mark.slow

PROGRAM = """
import java.net.*;
import jdk.crac.CheckpointException;
import jdk.crac.Core;

public class Plain {
    public static void main(String[] args) throws Exception {
        try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            System.gc();
            System.out.println("BOUND " + listener.isBound());
        }
        try {
            Core.checkpointRestore();
        } catch (CheckpointException e) {
            System.out.println("REFUSED");
        }
    }
}
"""


@pytest.fixture(scope="module")
def java():
    settings = portable.where_possible(config.load(config.CHECKOUT))
    return [targets.build_variant(settings, jdk.WITHOUT_CRAC) / "bin/java"]


@pytest.fixture(scope="module")
def plain(module_lab):
    source = module_lab.new_folder("source") / "Plain.java"
    source.write_text(PROGRAM)
    return module_lab.compile(source)


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z", "Shenandoah"])
def test_a_program_runs_and_cannot_take_a_checkpoint(lab, java, plain, collector):
    output = lab.run([*java, f"-XX:+Use{collector}GC", "-Xmx64m", "-cp", plain, "Plain"])
    assert output == "BOUND true\nREFUSED\n"


def test_the_flags_are_unknown(lab, java):
    jvm = lab.start([*java, "-XX:CRaCCheckpointTo=image", "-version"])
    jvm.expect_exit(1)
    assert "Unrecognized VM option 'CRaCCheckpointTo=image'" in jvm.output()
