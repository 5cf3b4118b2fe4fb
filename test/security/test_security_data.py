# SPDX-License-Identifier: GPL-2.0-only
"""No path or value is taken for syntax, by a shell, an option parser, a message or the manifest."""

import zipfile

import pytest
from security_witness import seen_by

AWKWARD = " a 'b' \"c\",keep_running=true --d $(e) `f`;* \\n \\012 é\ndirectory=g\nchecksum 0 "
CONTENT = "-content"


def test_the_image_directory(lab, witness):
    parent = lab.new_folder("parent")
    witness.image = parent / AWKWARD
    witness.checkpoint("-Dold=1")
    assert list(parent.iterdir()) == [witness.image]
    assert seen_by(witness.restore())["old-property"] == "1"


def test_the_working_directory(lab, witness):
    folder = lab.new_folder(AWKWARD)
    witness.checkpoint(under=["env", "-C", folder])
    assert seen_by(witness.restore())["directory"] == str(folder)


def test_the_jar(lab, witness):
    jar = lab.write(f"{AWKWARD}.jar", "")
    with zipfile.ZipFile(jar, "w") as archive:
        archive.write(witness.classes / "Witness.class", "Witness.class")
        archive.writestr("META-INF/MANIFEST.MF", "Main-Class: Witness\n")
        archive.writestr("data", CONTENT)
    witness.checkpoint(main=["-jar", jar], use=["resource", "data"])
    assert seen_by(witness.restore("-jar", jar, "resource", "data"))["file"] == CONTENT
    assert_is_needed(witness, jar)


@pytest.mark.parametrize("action", ["reopen", "ignore"])
def test_a_file_that_is_being_read(lab, witness, action):
    witness.checkpoint(witness.policy(action), use=["read", lab.write(AWKWARD, CONTENT)])
    assert seen_by(witness.restore())["file"] == CONTENT[1:]


def test_a_file_that_is_being_appended_to(lab, witness):
    file = lab.write(AWKWARD, CONTENT)
    witness.checkpoint(use=["append", file])
    seen_by(witness.restore())
    assert file.read_text() == f"{CONTENT}+"


@pytest.mark.parametrize("name", [AWKWARD.replace("\n", ""), AWKWARD], ids=["one-line", "newlines"])
def test_a_mapped_file(lab, witness, name):
    file = lab.write(name, CONTENT)
    witness.checkpoint(use=["map", file])
    assert seen_by(witness.restore())["file"] == CONTENT
    assert_is_needed(witness, file)


def test_properties_and_the_environment(witness):
    witness.checkpoint(f"-Dold={AWKWARD}1", under=["env", f"old={AWKWARD}2"])
    seen = seen_by(witness.restore(f"-Dnew={AWKWARD}3", under=["env", f"new={AWKWARD}4"]))
    names = ["old-property", "old-variable", "new-property", "new-variable"]
    assert [seen[name] for name in names] == [f"{AWKWARD}1", "null", f"{AWKWARD}3", f"{AWKWARD}4"]


def assert_is_needed(witness, file):
    """The manifest has the file under its real name."""
    with file.open("a") as changed:
        changed.write("more")
    refused = witness.restore()
    refused.expect_exit(1)
    assert f"{file} has changed" in refused.output()
