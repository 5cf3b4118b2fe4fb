# SPDX-License-Identifier: GPL-2.0-only
"""The archive, and builds from a clone and from the archive's source, here on stand-ins."""

import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from build_sandbox import OS_CPP, Sandbox, put

from thaw import config, files, jdk, process
from thaw import dist as packing
from thaw.config import CHECKOUT
from thaw.report import BuildError


def dist(box: Sandbox) -> Path:
    """Packs the ordinary build, since `make dist` needs a real sysroot."""
    box.make()
    own = replace(config.load(box.checkout), work_dir=box.work)
    return packing.build(own, jdk.image(own), own.build / "dist")


def test_the_source_in_the_archive_builds_the_same_archive(box, tmp_path):
    box.patch("jdk-patches/0001-hook.patch", box.jdk / OS_CPP, "line 5", "hook")
    first = dist(box)
    process.output(["tar", "-xf", first, "-C", tmp_path])
    source = tmp_path / first.name.removesuffix(".tar.gz") / "source"
    other = Sandbox(tmp_path / "other", lambda checkout: shutil.copytree(source, checkout))
    assert dist(other).read_bytes() == first.read_bytes()
    assert "hook\n" in (other.jdk / OS_CPP).read_text()


def test_no_setuid_bit_owner_or_time_of_the_build_gets_in(box):
    tool = box.work / "out/jdk-release/images/jdk/bin/tool"
    box.make()
    put(tool, "")
    tool.chmod(0o6777)
    archive = dist(box)
    with tarfile.open(archive) as tar:
        assert tar.getmember(archive.name.replace(".tar.gz", "/bin/tool")).mode == 0o755
        assert {each.mode for each in tar} == {0o644, 0o755}
        assert {(each.uid, each.uname, each.mtime) for each in tar} == {(0, "", 1761004800)}


@pytest.mark.parametrize("target", ["/etc/ssl", "../../outside"])
def test_a_link_out_of_the_image_is_refused(box, target):
    box.make()
    files.link(box.work / "out/jdk-release/images/jdk/lib/certificates", Path(target))
    with pytest.raises(BuildError, match="outside the archive"):
        dist(box)
    assert list((box.checkout / "build/dist").iterdir()) == []


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="the checkout is no git repository")
def test_a_clone_builds_in_a_folder_with_a_space(tmp_path):
    def clone(checkout: Path) -> None:
        process.output(["git", "clone", "--depth=1", CHECKOUT.as_uri(), checkout])
        # The real patches do not fit the stand-ins.
        for folder in checkout.glob("*-patches"):
            shutil.rmtree(folder)

    box = Sandbox(tmp_path, clone)
    assert " " in box.checkout.name
    box.make()
    assert (box.checkout / "build/jdk/release").exists()
    ours = list(files.walk(box.checkout / "src", skip={"criu"}))
    assert ours and all((box.jdk / "src" / name).exists() for name in ours)
    refusal = box.configure(f"--with-work-dir={box.checkout}/work", ok=False)
    assert "has a space" in refusal and "--with-work-dir=DIR" in refusal
