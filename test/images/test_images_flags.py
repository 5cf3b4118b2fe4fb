# SPDX-License-Identifier: GPL-2.0-only
"""The flags that concern what an image needs and what its copies share."""

import re
from pathlib import Path

import pytest
from keeper_image import Image

from thawlab import procfs

V2 = {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"}


def waiting(image, *flags):
    copy = image.restore("-Dthen=check,wait", *flags)
    copy.wait_for_output("WAITING")
    return copy


def test_a_restore_logs_its_phases(image):
    phases = re.findall(r"Restore: (\D+?) +[\d.]+ ms,", image.output("-Xlog:crac"))
    assert ", ".join(phases) == (
        "launcher, opening, inputs, image check, unpacking, engine, working set, VM, "
        "JDK callbacks, application callbacks"
    )


def test_copies_share_the_clean_pages(image):
    first, second = waiting(image), waiting(image)
    for copy in (first, second):
        assert procfs.pss(copy.pid) < procfs.rss(copy.pid) - (4 << 20)
        assert str(image.memory) in Path(f"/proc/{copy.pid}/maps").read_text()


def test_merging_is_offered_only_when_asked_for(image):
    if not Path("/sys/kernel/mm/ksm").exists():
        pytest.skip("the kernel has no same-page merging")
    for flags in ([], ["-XX:+CRaCMergePages"]):
        smaps = Path(f"/proc/{waiting(image, *flags).pid}/smaps").read_text()
        assert bool(re.search(r"^VmFlags:.* mg\b", smaps, re.MULTILINE)) == bool(flags)


@pytest.mark.parametrize(("level", "needed"), [("generic", set()), ("x86-64-v2", V2)])
def test_a_level_limits_the_compilers_libc_and_the_image(lab, classes, level, needed):
    image = Image.make(lab, classes, f"-XX:CPUFeatures={level}")
    assert set(image.inspect()["cpuFeatures"].split()) == needed

    copy = waiting(image, f"-XX:CPUFeatures={level}")

    flags = lab.run([lab.tool("jcmd"), str(copy.pid), "VM.flags", "-all"])
    assert re.search(r" UseAVX += 0 ", flags)
    assert "CHECKED" in copy.output()

    pause = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup", "-version"]
    first = lab.java(f"-XX:CRaCCheckpointTo={image.folder}", f"-XX:CPUFeatures={level}", *pause)
    first.wait_for("pausing", (lab.folder / f"vm.paused.{first.pid}").exists)
    assert "glibc.cpu.hwcaps=" in Path(f"/proc/{first.pid}/environ").read_text()


def test_a_level_takes_additions(lab, classes):
    level = "-XX:CPUFeatures=x86-64-v2,+aes,+pclmul"
    image = Image.make(lab, classes, level)
    assert set(image.inspect()["cpuFeatures"].split()) == V2 | {"aes", "pclmul"}
    flags = lab.run([lab.tool("jcmd"), str(waiting(image, level).pid), "VM.flags", "-all"])
    for flag in (" UseAES += true ", " UseCLMUL += true ", " UseSHA += false ", " UseAVX += 0 "):
        assert re.search(flag, flags)

    unknown = lab.java("-XX:CPUFeatures=x86-64-v2,+aes,+ase", "-version")
    unknown.expect_exit(1)
    assert "the addition +ase which is none of" in unknown.output()


def test_the_features_are_shown(lab, image):
    shown = lab.run([lab.tool("java"), "-XX:+ShowCPUFeatures", "-version"]).splitlines()[0]
    assert shown == f"CPU features that the image needs: {image.inspect()['cpuFeatures']}"
    assert image.output("-XX:+ShowCPUFeatures") == f"{shown}\nCHECKED\n"


def test_an_unknown_level_is_refused(lab):
    jvm = lab.java("-XX:CPUFeatures=x86-64-v9", "-version")
    jvm.expect_exit(1)
    assert "is one of: native generic" in jvm.output()
