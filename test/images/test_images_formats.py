# SPDX-License-Identifier: GPL-2.0-only
"""Images of earlier releases. Those in formats/ are never changed: a new version adds its own."""

import hashlib
from pathlib import Path

import pytest
from keeper_image import Image

from thaw import config, releases
from thawlab import products

FORMATS = Path(__file__).with_name("formats")
SAMPLES = sorted(FORMATS.glob("[124]-*"))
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
    assert "it needs /opt/thaw/an\nold.jar" in image.output(status=1)

    image.jcrac("unpack")
    assert hashlib.sha256(image.memory.read_bytes()).hexdigest() == MEMORY_SHA256
    assert image.inspect()["format"] == int(version)


def test_an_image_with_its_builds_whole_environment_does_not_leave_unasked(lab):
    image = Image(lab, lab.copy_in(FORMATS / "2-lz4"))
    assert "left the whole environment in it" in image.jcrac("export", after=["out"], status=1)


def test_the_sealed_and_signed_sample_opens_whole(lab):
    image = Image(lab, lab.copy_in(FORMATS / "3-sealed"))
    keys = ["--key", image.folder / "sample.key", "--trust", image.folder / "sample.pub"]
    assert "the image is whole, but" in image.jcrac("verify", *keys, status=1)
    options = f"-XX:CRaCEngineOptions=key_file={keys[1]},trust={keys[3]},verify"
    assert "it needs /opt/thaw/an\nold.jar" in image.output(options, status=1)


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


@pytest.mark.parametrize("flags", [[], ["-XX:+CRaCImageCompression"]])
def test_an_image_of_another_jdk_restores_while_that_is_in_place(lab, classes, source, flags):
    earlier = lab.new_path("jdk")
    earlier.mkdir(mode=0o755)
    lab.run(
        ["cp", "-r", *(source / name for name in ("bin", "conf", "lib")), earlier], privileged=True
    )
    image = Image.make(lab, classes, *flags, java=earlier / "bin/java")

    image.assert_restores()
    if source.name != "529154d":
        image.assert_restores("-XX:CRaCMaxHeapSizeBeforeCheckpoint=0")
    image.train()
    image.assert_restores()

    earlier.rename(lab.new_path("moved"))
    assert f"it needs {earlier}/" in image.output(status=1)
