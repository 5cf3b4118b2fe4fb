# SPDX-License-Identifier: GPL-2.0-only
"""Runs OpenJDK's own configure and make on the assembled tree."""

import shutil
import time
from pathlib import Path

from thaw import bootjdk, compiler, files, jdkversion, process, spec, toolchain, upstream
from thaw import tree as trees
from thaw.config import Config
from thaw.report import say

VERSION = "0.1.0"
# Debian's tarball omits the bundled copies.
_SYSTEM_LIBRARIES = ("zlib", "giflib", "libpng", "libjpeg", "lcms", "harfbuzz", "freetype")
WITHOUT_CRAC = "without-crac"

# These builds are not wanted for their speed, and compile much sooner with less optimization.
_MAKE_VARIABLES = {
    "fastdebug": (
        "C_O_FLAG_HIGHEST_JVM=-O1",
        "CXX_O_FLAG_HIGHEST_JVM=-O1",
        # A false alarm of gcc 12 at that level.
        "BUILD_LIBJVM_DISABLED_WARNINGS_gcc_memReporter.cpp=stringop-overread",
    ),
    WITHOUT_CRAC: ("C_O_FLAG_HIGHEST_JVM=-O0", "CXX_O_FLAG_HIGHEST_JVM=-O0"),
}


def output(config: Config, level: str = "release") -> Path:
    return config.work / "out" / f"jdk-{level}"


def image(config: Config, level: str = "release") -> Path:
    return output(config, level) / "images/jdk"


def configure_arguments(config: Config, level: str, boot_jdk: Path) -> list[str]:
    """A change here can recompile everything in every existing work directory."""
    upstream_build = jdkversion.build(config)
    return [
        f"--with-boot-jdk={boot_jdk}",
        *_level_arguments(level),
        "--with-native-debug-symbols=none",
        *([f"--with-gtest={config.work}/upstream/googletest"] if _has_gtest(config, level) else []),
        *(f"--with-{library}=system" for library in _SYSTEM_LIBRARIES),
        "--with-vendor-name=Thaw",
        f"--with-vendor-version-string=Thaw-{VERSION}",
        f"--with-version-pre={upstream_build.pre}",
        "--with-version-opt=",
        f"--with-version-build={upstream_build.number}",
        "--with-source-date=version",
        "--with-build-user=thaw",
        f"--{'enable' if compiler.warnings_are_errors() else 'disable'}-warnings-as-errors",
        *_portable_arguments(config),
    ]


def _level_arguments(level: str) -> list[str]:
    if level == WITHOUT_CRAC:
        return ["--with-jvm-features=-crac,-jfr,-jvmci"]
    return [f"--with-debug-level={level}"]


def _has_gtest(config: Config, level: str) -> bool:
    return level == "release" and not config.build_jdk


def _portable_arguments(config: Config) -> list[str]:
    if not config.portable:
        return []
    root = toolchain.sysroot(config)
    headers = root / "usr/include"
    arguments = [
        f"--with-sysroot={root}",
        f"CC={toolchain.tool(config, 'gcc')}",
        f"CXX={toolchain.tool(config, 'g++')}",
        f"--with-freetype-include={headers}/freetype2",
        f"--with-freetype-lib={root}/usr/lib64",
        f"HARFBUZZ_CFLAGS=-I{headers}/harfbuzz",
        "HARFBUZZ_LIBS=-lharfbuzz",
        f"LCMS_CFLAGS=-I{headers}",
        "LCMS_LIBS=-llcms2",
        f"PNG_CFLAGS=-I{headers}",
        "PNG_LIBS=-lpng16",
    ]
    if config.build_jdk:
        arguments.append(f"--openjdk-target={config.portable.triple}")
        arguments.append(f"--with-build-jdk={config.build_jdk}")
    return arguments


def _configure(config: Config, level: str) -> None:
    if _has_gtest(config, level):
        upstream.ensure(config, "googletest")
    folder = output(config, level)
    folder.mkdir(parents=True, exist_ok=True)
    arguments = configure_arguments(config, level, bootjdk.find(config))
    if spec.variable(folder, "CONFIGURE_COMMAND_LINE") != " ".join(arguments):
        if not (folder / "spec.gmk").exists():
            # configure refuses a folder that holds anything but a finished configuration.
            files.remove_tree(folder)
            folder.mkdir()
        process.step(
            f"Configuring the {level} JDK",
            ["bash", trees.jdk(config).root / "configure", *arguments],
            config.log(f"jdk-{level}-configure"),
            folder,
            process.bare_environment(),
        )


def _make(config: Config, level: str, target: str, title: str) -> None:
    _configure(config, level)
    folder = output(config, level)
    start = time.time()
    process.step(
        title,
        # CONF_CHECK: a patch or a rebase may change configure itself.
        ["make", "CONF_CHECK=auto", *_MAKE_VARIABLES.get(level, ()), target],
        config.log(f"jdk-{level}"),
        folder,
        process.bare_environment(),
        lambda: _hotspot_progress(folder, start),
    )


def build(config: Config) -> None:
    first = "" if image(config).exists() else " (the first time: 35 minutes on 2 cores)"
    _make(config, "release", "jdk-image", f"Building the release JDK{first}")
    cross = config.portable if config.build_jdk else None
    _link(config, f"jdk-{cross.name}" if cross else "jdk", image(config))


def build_variant(config: Config, level: str) -> Path:
    """Builds only HotSpot at that level, and returns a copy of the release JDK that has it."""
    _make(config, level, "hotspot-server-libs", f"Building the {level} HotSpot")
    home = image(config, level)
    files.remove_tree(home)
    shutil.copytree(image(config), home, symlinks=True, ignore=shutil.ignore_patterns("*.jsa"))
    library = output(config, level) / "support/modules_libs/java.base/server/libjvm.so"
    shutil.copy(library, home / "lib/server")
    process.output([home / "bin/java", "-Xshare:dump"])
    _link(config, f"jdk-{level}", home)
    return home


def _link(config: Config, name: str, home: Path) -> None:
    files.link(config.build / name, home)
    say(f"Built build/{name}")


def _hotspot_progress(folder: Path, start: float) -> str:
    """OpenJDK prints nothing while it compiles HotSpot, which is most of a full build."""
    times = []
    for path in folder.glob("hotspot/variant-server/libjvm/objs/*.o"):
        try:
            times.append(path.stat().st_mtime)
        except FileNotFoundError:
            continue
    if not times or max(times) < max(start, time.time() - 30):
        return ""
    return f"HotSpot: {sum(each > start for each in times)} files compiled, of about 1,200 in all"
