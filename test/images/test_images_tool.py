# SPDX-License-Identifier: GPL-2.0-only
"""jcrac's command line, inspect, verify and doctor."""

import os
import pty
import subprocess

import pytest
from keeper_image import Image

from thawlab import procfs
from thawlab.crac import CHECKPOINTED
from thawlab.packed import flip

COMMANDS = ["inspect", "verify", "train", "pack", "unpack", "doctor", "serve", "clone"]
COMMANDS += ["keygen", "seal", "sign", "push", "pull", "build", "run", "check", "export"]
COMMANDS += ["cache"]
COMMANDS += [f"vm {name}" for name in ("pack", "unpack", "inspect", "verify", "serve", "bench")]


def jcrac(lab, *arguments, status=0):
    tool = lab.start([lab.tool("jcrac"), *arguments])
    tool.expect_exit(status)
    return tool.output()


def test_the_help_and_the_manual_page_have_every_command(lab):
    page = (lab.jdk / "man/man1/jcrac.1").read_text()
    for command in COMMANDS:
        assert f"\n  {command} " in jcrac(lab, *command.split(), "--help")
        assert f".B {command}\n" in page
    assert jcrac(lab, "--version").startswith("25.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Usage: jcrac"),
        ("shrink img", "there is no command 'shrink'"),
        ("inspect", "inspect needs an image directory"),
        ("inspect a b", "not also 'b'"),
        ("verify --json img", "verify has no option --json"),
        ("pack --fast img", "pack has no option --fast"),
        ("pack img --compression", "--compression needs a value"),
        ("pack --compression=xz img", "not 'xz'"),
        ("pack --chunk-size=12 img", "a power of two from 4 to 256"),
        ("train img curl", "needs a command after --"),
    ],
)
def test_a_wrong_command_line(lab, arguments, message):
    assert message in jcrac(lab, *arguments.split(), status=2)


@pytest.mark.parametrize("command", ["inspect", "verify", "pack", "unpack"])
def test_a_directory_without_an_image(lab, command):
    assert "holds no image" in jcrac(lab, command, lab.new_folder("empty"), status=1)
    assert "No such file" in jcrac(lab, command, "missing", status=1)
    assert not (lab.folder / "missing").exists()


def test_inspect_accounts_for_all_memory(original, packed):
    before, after = original.inspect(), packed.inspect()

    for report in (before, after):
        sizes = dict(report["sizes"])
        total = sizes.pop("total")
        assert total["memory"] == original.memory.stat().st_size
        assert total == {key: sum(size[key] for size in sizes.values()) for key in total}
        assert sizes["heap"]["memory"] > 14 << 20
        assert all(sizes[kind]["memory"] > 0 for kind in ("metaspace", "code", "malloc", "stack"))
        assert report["jdk"].startswith("Thaw")
        assert str(packed.lab.jdk / "lib/modules") in [file["path"] for file in report["needs"]]
    assert before["sizes"]["total"]["compressed"] == 0 < after["sizes"]["total"]["compressed"]
    assert after["onDisk"] == pytest.approx(procfs.allocated_size(packed.generation), rel=0.01)
    assert "lz4, in chunks of" in packed.jcrac("inspect")


def test_verify_finds_a_flipped_bit_and_pack_does_not_hide_it(image):
    assert "is whole" in image.jcrac("verify")
    flip(image.memory, image.longest_span("metaspace").start)

    for command in ("verify", "pack"):
        assert f"{image.memory.name} is not as it was written" in image.jcrac(command, status=1)
    assert image.inspect()["compression"] == "none"


def test_verify_reads_all_of_a_needed_file(lab, classes):
    jar = lab.folder / 'the "keeper".jar'
    lab.run([lab.tool("jar"), "--create", "--no-compress", "--file", jar, "-C", classes, "."])
    image = Image.make(lab, jar)
    assert str(jar) in [file["path"] for file in image.inspect()["needs"]]

    flip(jar, jar.stat().st_size // 2)

    assert f"this host cannot restore it: {jar} has changed" in image.jcrac("verify", status=1)


def test_verify_and_a_restore_both_name_a_missing_working_directory(lab, classes):
    image, directory = Image(lab, lab.new_path("image")), lab.new_folder("work")
    java = [lab.tool("java"), f"-XX:CRaCCheckpointTo={image.folder}", "-cp", classes, "Keeper"]
    lab.start(["env", "-C", directory, *java]).expect_exit(CHECKPOINTED)
    directory.rmdir()

    assert f"its working directory {directory}" in image.jcrac("verify", status=1)
    assert f"its working directory {directory}" in image.output(status=1)


@pytest.mark.parametrize("offset", [0, 9, 17, 25, 41, -1, -13])
def test_a_damaged_header_or_index_is_refused(packed, offset):
    flip(packed.memory, offset)
    expected = "has a bad index" if offset < 0 else "has a bad header"
    assert expected in packed.output(status=1)
    assert expected in packed.jcrac("inspect", status=1)


def test_progress_shows_only_on_a_terminal(image):
    assert "%" not in image.jcrac("verify")
    reader, terminal = pty.openpty()
    with open(reader, "rb", buffering=0) as screen:
        subprocess.run(
            [image.lab.tool("jcrac"), "verify", image.folder], stderr=terminal, check=True
        )
        assert b"\rVerifying: " in screen.read(1000)
    os.close(terminal)


def test_doctor_tries_for_real_and_cleans_up(lab):
    folder = lab.new_folder("100%p")
    lines = [line.split() for line in jcrac(lab, "doctor", folder).splitlines()]

    assert lines[:2] == [["Checkpoint", "yes"], ["Restore", "yes"]]
    assert ["Lazy", "unpacking"] in [words[:2] for words in lines]
    assert os.listdir(folder) == []


def test_doctor_says_why_a_checkpoint_fails(lab):
    # A process can have only one tracer.
    doctor = lab.start(
        ["strace", "-f", "-o", "/dev/null", "-e", "none", lab.tool("jcrac"), "doctor"]
    )
    doctor.expect_exit(1)
    assert "no: Cannot write an image" in doctor.output()
    assert "traces it already" in doctor.output()


def test_doctor_needs_a_writable_directory(lab):
    assert "name one where images are to go" in jcrac(lab, "doctor", "/proc", status=1)
