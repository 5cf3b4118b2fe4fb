# SPDX-License-Identifier: GPL-2.0-only
"""Images of earlier releases. Those in formats/ are never changed: a new version adds its own."""

import hashlib
import re
import time
from pathlib import Path

import pytest
from keeper_image import Image, Keys

from thaw import config, releases
from thawlab import products

FORMATS = Path(__file__).with_name("formats")
SAMPLES = sorted(FORMATS.glob("[124]-*"))
NO_JDK = "does not name the JDK that made it"
MEMORY_SHA256 = "6efd78e399abc03dce437b27bf55b6890226487f85524abf0d55ee68b5e3c720"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_sample_of_each_version_opens_whole(lab, sample):
    image = Image(lab, lab.copy_in(sample))
    version, compression = sample.name.split("-")

    report = image.inspect()
    assert (report["format"], report["compression"]) == (int(version), compression)
    assert report["workingSet"] == 3 * 4096
    assert report["sizes"]["heap"]["memory"] == 4 * 4096
    assert report["needs"] == [{"path": "/opt/thaw/an\nold.jar", "size": 1000}]
    assert "the image is whole, but" in image.jcrac("verify", status=1)
    refusal = "has no usable crac-plan" if version == "4" else NO_JDK
    assert refusal in image.output(status=1)

    image.jcrac("unpack")
    assert hashlib.sha256(image.memory.read_bytes()).hexdigest() == MEMORY_SHA256
    assert image.inspect()["format"] == int(version)


def test_the_sample_of_inputs_is_listed_whole(lab):
    image = Image(lab, lab.copy_in(FORMATS / "4-lz4"))
    part = next(image.folder.glob("crac-generation-*")) / "crac-inputs"
    part.write_bytes((FORMATS / "inputs-1").read_bytes())
    image.edit_manifest("\npart ", "\npart 5635 f7b2aba5b73171a6 0 crac-inputs\npart ")
    own = [each for each in image.inspect()["inputs"] if each["reader"] == "Starter"]
    found = [(each["kind"], Path(each["name"]).name, each["missing"]) for each in own]
    assert found[:2] == [("variable", "DB", False), ("variable", "NEW", True)]
    assert {("read", "settings", False), ("not-found", "more", True)} < set(found)

    part.write_bytes(part.read_bytes().replace(b"NEW", b"OLD"))
    assert "crac-inputs is not as it was written" in image.jcrac("inspect", status=1)


def test_an_image_with_its_builds_whole_environment_does_not_leave_unasked(lab):
    image = Image(lab, lab.copy_in(FORMATS / "2-lz4"))
    assert "left the whole environment in it" in image.jcrac("export", after=["out"], status=1)


def test_the_sealed_and_signed_sample_opens_whole(lab):
    image = Image(lab, lab.copy_in(FORMATS / "3-sealed"))
    keys = ["--key", image.folder / "sample.key", "--trust", image.folder / "sample.pub"]
    assert "the image is whole, but" in image.jcrac("verify", *keys, status=1)
    options = f"-XX:CRaCEngineOptions=key_file={keys[1]},trust={keys[3]},verify"
    assert NO_JDK in image.output(options, status=1)


def test_a_record_from_a_later_release_is_skipped_only_if_it_says_so(image):
    image.edit_manifest("\npid ", "\n?colour blue\npid ")
    image.assert_restores()

    image.edit_manifest("?colour", "colour")
    assert "the record 'colour', which this JDK does not know" in image.output(status=1)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("architecture x86_64", "architecture aarch64", "aarch64 with pages of 4 KiB"),
        ("page-size 4096", "page-size 65536", "x86_64 with pages of 64 KiB"),
    ],
)
def test_an_image_for_another_machine_is_refused(image, old, new, named):
    image.edit_manifest(old, new)
    message = f"it is for {named}, and this host is x86_64 with pages of 4 KiB"
    assert message in image.output("-XX:CheckCPUFeatures=skip", status=1)
    assert message in image.jcrac("verify", status=1)


def test_a_later_version_is_refused(image):
    image.edit_manifest("image 4", "image 5")
    assert "it has format version 5" in image.output(status=1)


@pytest.fixture(
    params=["this", *(pytest.param(c, marks=pytest.mark.slow) for c in releases.COMMITS)]
)
def source(request):
    """The build of an earlier release. In the quick test, this JDK stands in."""
    if request.param == "this":
        return products.jdk()
    return releases.jdk(config.load(config.CHECKOUT), request.param)


@pytest.fixture
def earlier(lab, source):
    return lab.copy_jdk(source)


@pytest.mark.parametrize("flags", [[], ["-XX:+CRaCImageCompression"]])
def test_an_image_of_another_jdk_restores_while_that_is_in_place(lab, classes, earlier, flags):
    image = Image.make(lab, classes, *flags, java=earlier / "bin/java")

    assert image.inspect()["compression"] == ("lz4" if flags else "none")
    assert str(earlier / "lib/server/libjvm.so") in [n["path"] for n in image.inspect()["needs"]]
    assert "is whole" in image.jcrac("verify")
    image.assert_restores()
    image.train()
    image.assert_restores()

    earlier.rename(lab.new_path("moved"))
    assert f"it needs {earlier}/" in image.output(status=1)
    assert f"it needs {earlier}/" in image.jcrac("verify", status=1)


def test_an_image_of_another_jdk_can_be_packed_sealed_and_signed(lab, classes, earlier):
    image, keys = Image.make(lab, classes, java=earlier / "bin/java"), Keys(lab, "owner")

    image.jcrac("pack", "--compression=zstd")
    image.assert_restores()
    image.jcrac("seal", "--to", keys.public)
    image.jcrac("sign", "--key", keys.secret)

    image.assert_restores(keys.opens, keys.trusts)
    assert "CHECKED" not in image.output(keys.opens, Keys(lab, "stranger").trusts, status=1)


@pytest.fixture
def older(lab, classes):
    """An image that passes for version 1. Its `java` prints how it was called."""
    home = lab.copy_jdk()
    image = Image.make(lab, classes, java=home / "bin/java")
    known = {line.split()[0] for line in (FORMATS / "1-lz4/crac-manifest").read_text().splitlines()}
    lines = image.manifest.read_text().splitlines(keepends=True)[:-1]
    kept = "".join(line for line in lines if line.split()[0] in known)
    image.edit_manifest("".join(lines), kept.replace("image 4", "image 1"))
    (home / "bin/java").write_text('#!/bin/sh\necho "OLDER $* [$_JAVA_OPTIONS]"\n')
    return image


def test_an_older_image_goes_to_its_own_jdk_only_after_the_checks(lab, older):
    assert older.output("-Da=b") == f"OLDER -XX:CRaCRestoreFrom={older.folder} -Da=b []\n"
    for demand in (Keys(lab, "signer").trusts, "-XX:CRaCRequiredImageLabels=a=b"):
        assert "OLDER" not in older.output(demand, status=1)
    assert "OLDER" not in older.jcrac("verify", status=1)

    newer = ["-XX:CRaCEngineOptions=lazy,cache_limit=0", "-XX:CRaCHeapLimitBeforeCheckpoint=0"]
    assert "Options=lazy -XX:CRaCMaxHeapSizeBeforeCheckpoint=0 " in older.output(*newer)

    fallback = older.output("-XX:+CRaCIgnoreRestoreIfUnavailable", "Missing", status=1)
    assert "starting normally" in fallback and "OLDER" not in fallback


def test_a_jdk_that_knows_no_signature_gets_only_the_checked_copy(lab, older):
    keys, restore = Keys(lab, "signer"), f"-XX:CRaCRestoreFrom={older.folder}"
    older.jcrac("sign", "--key", keys.secret)

    output = lab.run(["env", f"_JAVA_OPTIONS={restore}", lab.tool("java"), keys.trusts, restore])
    assert str(older.folder) not in output and "trust" not in output
    (copy,) = set(re.findall(r"From=(\S+?crac-older-\w+)", output))
    refused = lab.start([lab.tool("java"), keys.trusts, f"@{lab.write('options', restore)}"])
    refused.expect_exit(1)
    assert "CRaCRestoreFrom has to be on the command line" in refused.output()
    deadline = time.monotonic() + 30
    while Path(copy).exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not Path(copy).exists()
