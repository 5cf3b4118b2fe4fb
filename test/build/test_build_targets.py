# SPDX-License-Identifier: GPL-2.0-only
"""`configure`, and the targets that run upstream's builds, here on stand-ins."""

import fcntl
import shutil
import subprocess

import pytest
from build_sandbox import edit, put

from thaw import process


def test_a_second_build_repeats_nothing(box):
    box.make()
    bundled = box.jdk / "make/data/crac/criu"
    written = bundled.stat().st_mtime_ns
    box.make()
    assert (box.checkout / "build/jdk").resolve() == box.work / "out/jdk-release/images/jdk"
    assert (box.work / "out/jdk-release/calls").read_text() == "configure\n"
    assert (box.work / "trees/criu-calls").read_text() == "make\n"
    assert bundled.stat().st_mtime_ns == written


def test_other_arguments_reconfigure(box):
    box.make()
    (box.sources / "boot").rename(box.sources / "other")
    (box.sources / "boot").symlink_to("other")
    box.configure()
    box.make()
    assert (box.work / "out/jdk-release/calls").read_text() == "configure\n" * 2


@pytest.mark.parametrize(("version", "fatal"), [("12", True), ("14", False)])
def test_warnings_are_errors_only_with_the_tested_compiler(box, tmp_path, version, fatal):
    others = f'exec {shutil.which("gcc")} "$@"'
    put(tmp_path / "bin/gcc", f'#!/bin/sh\n[ "$1" = -dumpversion ] || {others}\necho {version}\n')
    (tmp_path / "bin/gcc").chmod(0o755)
    box.run("make", PATH=f"{tmp_path}/bin:{process.environment()['PATH']}")
    arguments = (box.work / "out/jdk-release/spec.gmk").read_text()
    assert f"--{'enable' if fatal else 'disable'}-warnings-as-errors" in arguments
    assert ("WERROR=0" not in (box.work / "logs/criu.log").read_text()) == fatal


def test_fastdebug_is_the_release_with_another_vm(box):
    box.make()
    put(box.checkout / "build/jdk/lib/server/libjvm.so", "the release's")
    put(box.checkout / "build/jdk/bin/java", "#!/bin/sh\n")
    (box.checkout / "build/jdk/bin/java").chmod(0o755)
    box.make("fastdebug")
    arguments = (box.checkout / "build/jdk-fastdebug/lib/server/libjvm.so").read_text()
    assert "--with-debug-level=fastdebug" in arguments
    assert "--with-gtest" not in arguments


def test_the_environment_does_not_steer_openjdk(box):
    box.run("make", "TEST=leak", CONF="leak", JAVA_TOOL_OPTIONS="leak", CFLAGS="leak")
    assert "leak" not in (box.work / "out/jdk-release/environment").read_text()


def test_everyone_can_read_the_work_directory(box):
    box.make()
    paths = [box.work, *(path for path in box.work.rglob("*") if not path.is_symlink())]
    assert [path for path in paths if not path.stat().st_mode & 0o004] == []


def test_stock_criu_has_only_the_kernel_patches(box):
    main = box.criu / "criu/main.c"
    box.patch("criu-patches/0001-kernel-new.patch", main, "return 0;", "return 1;")
    box.patch("criu-patches/0002-feature.patch", main, "return 1;", "return 2;")
    box.make("criu", "criu-stock")
    assert subprocess.run([box.checkout / "build/criu-stock"]).returncode == 1
    assert subprocess.run([box.jdk / "make/data/crac/criu"]).returncode == 2


def test_criu_may_need_only_libc(box):
    link = "\tgcc criu/main.c $(LDFLAGS) -luuid -o criu/criu"
    edit(box.criu / "Makefile", link, link.replace("$(LDFLAGS)", ""))
    assert "needs libuuid.so" in box.make("criu", ok=False)


def test_a_failure_shows_its_cause_and_its_log(box):
    put(box.criu / "criu/main.c", "#error the cause\n")
    output = box.make("criu", ok=False)
    assert "error: #error the cause" in output
    assert f"Full log: {box.work}/logs/criu.log" in output


def test_a_failed_build_is_a_failed_test_run(box):
    put(box.criu / "criu/main.c", "#error\n")
    assert "\n0 passed, 1 failed, 0 skipped\n" in box.make("test", ok=False)


def test_one_build_at_a_time(box):
    with (box.work / "locks/build").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        environment = process.environment(THAW_WORK_DIR=str(box.work))
        with subprocess.Popen(
            ["make", "assemble"], cwd=box.checkout, env=environment, stderr=subprocess.PIPE
        ) as second:
            first_line = second.stderr.readline()
            fcntl.flock(lock, fcntl.LOCK_UN)
            second.communicate()
    assert first_line.startswith(b"Waiting")
    assert second.returncode == 0


def test_bad_options(box):
    assert "has a space" in box.configure(f"--with-work-dir={box.work}/a b", ok=False)
    assert "does not exist" in box.configure("--with-jdk-source=missing", ok=False)
    box.configure(f"--with-boot-jdk={box.sources}")
    assert "is not a JDK 24 or 25" in box.make(ok=False)


def test_clean_keeps_the_work_directory(box):
    box.make("clean")
    assert not (box.checkout / "build").exists()
    assert (box.jdk / "README.md").exists()


def test_maven_runs_only_when_the_content_changed(box, tmp_path):
    put(tmp_path / "bin/mvn", f"#!/bin/sh\nmkdir target\necho run >> '{tmp_path}/runs'\n")
    (tmp_path / "bin/mvn").chmod(0o755)
    path = f"{tmp_path}/bin:{process.environment()['PATH']}"
    for content in ("first", "first", "second"):
        put(box.checkout / "app/pom.xml", content)
        output = box.run("python3", "-m", "thaw", "maven", "app", PYTHONPATH="make", PATH=path)
        assert output.splitlines()[-1].startswith(f"{box.work}/projects/app-")
    assert (tmp_path / "runs").read_text() == "run\n" * 2
    assert not (box.checkout / "app/target").exists()
