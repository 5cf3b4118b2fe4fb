# SPDX-License-Identifier: GPL-2.0-only
"""resume=auto, with files in the place of the devices. test/hosts has the real ones."""

import platform
import re
import struct
from pathlib import Path

import pytest

from thawlab.lab import is_root

HOLD = ["JDK.checkpoint", "mode=callbacks", "resume=auto"]
HAS_GENERATION = 1 << 8
GENERATOR = {"x86_64": "rdrand", "aarch64": "rng"}[platform.machine()]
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


class Guest:
    """A JVM that sees our files as /dev/vmclock0, /sys/bus and /proc/cpuinfo."""

    def __init__(self, lab):
        self.page, self._buses = lab.write("page", ""), lab.new_folder("buses")
        self._cpuinfo = lab.write("cpuinfo", "")
        self.set_features("")
        steps = [
            "mount -t tmpfs dev /dev",
            "mknod -m 666 /dev/null c 1 3",
            f"ln -s {self.page} /dev/vmclock0",
            f"mount --bind {self._buses} /sys/bus",
            f"mount --bind {self._cpuinfo} /proc/cpuinfo",
            'exec "$@"',
        ]
        inside = ["unshare", "--mount", "sh", "-c", " && ".join(steps), "sh"]
        drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        java = [lab.tool("java"), lab.write("Sleeper.java", SOURCE)]
        self.jvm = lab.start([*inside, *drop, *java], privileged=True)
        self.jvm.wait_for_output("READY")
        self.jvm.user = 65534

    def set_features(self, features):
        """The CPU lists these in the place of its generator."""
        text = re.sub(rf" {GENERATOR}\b", "", Path("/proc/cpuinfo").read_text())
        self._cpuinfo.write_text(re.sub(r"(?m)^(flags|Features).*", rf"\g<0> {features}", text))

    def load_driver(self, bus):
        """Returns the link that the device has while it is bound."""
        driver, device = self._buses / bus / "drivers/vmgenid", self._buses / bus / "devices/VM:00"
        driver.mkdir(parents=True)
        device.mkdir(parents=True)
        (driver / "uevent").touch()
        (driver / "module").mkdir()
        (device / "driver").symlink_to("../../drivers/vmgenid")
        return driver / device.name

    def bind(self, link):
        link.symlink_to(f"../../devices/{link.name}")


@pytest.mark.skipif(not is_root(), reason="needs root for a mount namespace")
@pytest.mark.parametrize("source", ["acpi", "platform", "cpu"])
def test_it_needs_something_that_makes_clones_differ(lab, source):
    guest = Guest(lab)
    set_page(guest.page, 1)
    guest.set_features(f"no{GENERATOR} {GENERATOR}_en")
    link = guest.load_driver("acpi" if source == "cpu" else source)
    assert "nothing that makes clones differ" in refusal(lab, guest.jvm, *HOLD)

    if source == "cpu":
        guest.set_features(GENERATOR)
    else:
        guest.bind(link)
    lab.jcmd(guest.jvm, *HOLD).expect_exit()
    set_page(guest.page, 2)
    guest.jvm.wait_for_output("AFTER")


@pytest.mark.skipif(not is_root(), reason="needs root for a mount namespace")
def test_only_a_generation_after_the_hold_resumes(lab):
    guest = Guest(lab)
    guest.bind(guest.load_driver("platform"))
    jvm, page = guest.jvm, guest.page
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
