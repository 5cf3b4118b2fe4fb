# SPDX-License-Identifier: GPL-2.0-only
"""resume=auto, with a file in the place of the device. test/hosts has the real one."""

import struct
from pathlib import Path

import pytest

from thawlab.lab import is_root

HOLD = ["JDK.checkpoint", "mode=callbacks", "resume=auto"]
HAS_GENERATION = 1 << 8
SOURCE = """
import jdk.crac.*;

public class Sleeper implements Resource {
    static final Sleeper INSTANCE = new Sleeper();

    public void beforeCheckpoint(Context<? extends Resource> c) { System.out.println("BEFORE"); }
    public void afterRestore(Context<? extends Resource> c) { System.out.println("AFTER"); }

    public static void main(String[] args) throws Exception {
        Core.getGlobalContext().register(INSTANCE);
        System.out.println("READY");
        Thread.sleep(Long.MAX_VALUE);
    }
}
"""


def set_page(path, generation, flags=HAS_GENERATION):
    with path.open("r+b") as file:
        file.write(struct.pack("<4s20xQ72xQ", b"VCLK", flags, generation))


def refusal(lab, jvm, *command):
    jcmd = lab.jcmd(jvm, *command)
    jcmd.expect_exit(1)
    assert "BEFORE" not in jvm.output()
    return jcmd.output()


@pytest.mark.skipif(Path("/dev/vmclock0").exists(), reason="this machine has the device")
def test_it_is_refused_before_any_callback(lab):
    jvm = lab.java(lab.write("Sleeper.java", SOURCE))
    jvm.wait_for_output("READY")
    assert "cannot open /dev/vmclock0" in refusal(lab, jvm, *HOLD)
    assert "needs mode=callbacks" in refusal(lab, jvm, "JDK.checkpoint", "resume=auto")
    assert "'manual' or 'auto'" in refusal(lab, jvm, *HOLD[:2], "resume=soon")


@pytest.mark.skipif(not is_root(), reason="needs root for a mount namespace")
def test_only_a_generation_after_the_hold_resumes(lab):
    page = lab.write("page", "")
    script = "mount -t tmpfs dev /dev && mknod -m 666 /dev/null c 1 3 && "
    script += 'ln -s "$1" /dev/vmclock0 && shift && exec "$@"'
    drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    java = [lab.tool("java"), lab.write("Sleeper.java", SOURCE)]
    jvm = lab.start(
        ["unshare", "--mount", "sh", "-c", script, "sh", page, *drop, *java], privileged=True
    )
    jvm.wait_for_output("READY")
    jvm.user = 65534
    set_page(page, 1, flags=0)
    assert "has none" in refusal(lab, jvm, *HOLD)
    page.chmod(0o200)
    assert "Let the JVM's user read it" in refusal(lab, jvm, *HOLD)
    page.chmod(0o600)

    for resumes, generation in enumerate((2, 3)):
        set_page(page, generation)
        lab.jcmd(jvm, *HOLD).expect_exit()
        asking = lab.jcmd(jvm, "VM.uptime")
        asking.expect_exit(1)
        assert "is held" in asking.output()
        set_page(page, generation + 1)
        jvm.wait_for("resuming", lambda resumes=resumes: jvm.output().count("AFTER") > resumes)
