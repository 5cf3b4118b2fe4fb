# SPDX-License-Identifier: GPL-2.0-only
"""The archive of the real JDK, unpacked by an ordinary user into a folder with a space."""

import filecmp
import platform
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from thaw import config, dist, files, portable, process
from thawlab import products
from thawlab.crac import CHECKPOINTED, Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Command

LIBRARIES = ("protobuf-c", "libnl3", "libnet", "util-linux", "xxhash", "lz4", "libzstd")
LIBRARIES += ("expat", "jansson", "libsodium")


@pytest.fixture(scope="module")
def home() -> Iterator[Path]:
    with Lab() as lab:
        settings = portable.where_possible(config.load(config.CHECKOUT))
        archive = dist.build(settings, lab.jdk, lab.folder)
        lab.run(["sha256sum", "--check", f"{archive.name}.sha256"])
        folder = lab.new_folder("my tools")
        lab.run(["tar", "-xpf", archive, "-C", folder])
        (top,) = folder.iterdir()
        yield top


@pytest.fixture
def lab(home: Path) -> Iterator[Lab]:
    with Lab() as lab:
        lab.jdk = home
        yield lab


def round_trip(lab: Lab, classes: Path) -> None:
    crac, folder = Crac(lab), lab.new_path("my image")
    jvm = lab.java(*crac.flags(folder), "-Xshare:on", "-cp", classes, "Greeter")
    jvm.expect_exit(CHECKPOINTED)
    (state,) = re.findall(r"^before (.*)", jvm.output(), re.MULTILINE)
    assert state.endswith(f" in {lab.jdk}")
    copy = crac.restore(Image(folder, jvm.pid, jvm.elapsed()))
    copy.expect_exit()
    assert f"after {state}\n" in copy.output()


def assert_has_every_licence(home: Path) -> None:
    legal = home / "legal/java.base"
    assert "Classpath" in (legal / "LICENSE").read_text()
    texts = dict(re.findall(r"(?ms)^## ([^\s,]+).*?```(.*?)```", (legal / "criu.md").read_text()))
    assert "GNU GENERAL PUBLIC LICENSE" in texts["CRIU"]
    for name in LIBRARIES:
        assert "Copyright" in texts[name]
    assert "Lesser" in texts["glibc"]
    assert "LESSER" in texts["/usr/share/common-licenses/LGPL-2.1"]


def test_checkpoints_and_restores(lab: Lab) -> None:
    round_trip(lab, lab.compile(Path(__file__).with_name("Greeter.java")))


def test_a_linked_runtime_checkpoints_and_restores(lab: Lab) -> None:
    classes = lab.compile(Path(__file__).with_name("Greeter.java"))
    runtime = lab.new_path("my runtime")
    options = ["--add-modules=jdk.crac", "--generate-cds-archive", "--output", runtime]
    lab.run([lab.tool("jlink"), *options])
    assert_has_every_licence(runtime)
    lab.jdk = runtime
    round_trip(lab, classes)

    command = ["build", "image", "--url", "http://localhost:1/", "--", "touch", "started"]
    build = lab.start([lab.tool("jcrac"), *command])
    build.expect_exit(3)
    # That comes from jcrac's part in Java, which needs no other module.
    assert "ended with status 0 before http://localhost:1/ answered" in build.output()


def test_holds_the_whole_image(home: Path) -> None:
    names = list(files.walk(products.jdk()))
    assert "lib/criu" in names
    assert filecmp.cmpfiles(products.jdk(), home, names, shallow=False)[0] == names


def test_a_runtime_that_cannot_ask_about_the_c_library_refuses_by_name(lab: Lab) -> None:
    classes = lab.compile(Path(__file__).with_name("Greeter.java"))
    lab.run(["cp", "--archive", lab.jdk, runtime := lab.new_path("runtime")])
    lab.jdk, image = runtime, lab.new_path("image")
    command: Command = [lab.tool("java"), *Crac(lab).flags(image), "-cp", classes, "Greeter"]
    lab.start(command).expect_exit(CHECKPOINTED)
    (helper := runtime / "lib/craclibc").unlink()

    restore: Command = [lab.tool("java"), f"-XX:CRaCRestoreFrom={image}"]
    assert "after " in lab.run(restore)
    for words in (["env", "LC_ALL=POSIX", *restore], command):
        refused = lab.start(words)
        refused.expect_exit(1)
        assert f"cannot run {helper}" in refused.output()


def test_the_engine_is_static_and_keeps_its_random_address(lab: Lab) -> None:
    headers = lab.run(["readelf", "--program-headers", lab.jdk / "lib/cracengine"])
    assert "type is DYN" in headers
    assert "INTERP" not in headers or platform.machine() != "x86_64"


def test_holds_every_licence(home: Path) -> None:
    assert_has_every_licence(home)
    for name in LIBRARIES:
        assert f"| {name} | " in (home / "SOURCE.md").read_text()


def test_the_manual_names_every_system_library(home: Path) -> None:
    binaries = [home / name for name in files.walk(home, skip={"source"}) if is_elf(home / name)]
    dynamic = process.output(["readelf", "--dynamic", *binaries])
    needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)) - {each.name for each in binaries}
    assert "libc.so.6" in needed
    manual = (config.CHECKOUT / "doc/building.md").read_text()
    # The version in a library's name depends on the system that built the JDK.
    assert [name for name in needed if f"`{name.partition('.so')[0]}.so" not in manual] == []
    paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.+)\]", dynamic)
    assert all(part.startswith("$ORIGIN") for path in paths for part in path.split(":"))


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
