# SPDX-License-Identifier: GPL-2.0-only
"""The archive as a Debian package, which registers its commands with update-alternatives."""

import tempfile
from pathlib import Path

from thaw import dist, files, jdk, process, sysroot
from thaw.architecture import Architecture
from thaw.config import Config

# An image needs the very JDK that made it, so each release installs beside the earlier ones.
NAME = f"thaw-jdk-{jdk.VERSION}"
_CONTROL = """\
Package: {name}
Version: {version}
Architecture: {architecture}
Maintainer: Thaw JDK
Installed-Size: {kib}
Depends: libc6 (>= {glibc})
Recommends: libcurl4, libfontconfig1
Suggests: libasound2, libx11-6, libxext6, libxi6, libxrender1, libxtst6
Provides: {provides}
Section: java
Priority: optional
Description: OpenJDK 25 with checkpoint and restore (CRaC)
 Saves a warmed-up JVM as an image, and starts copies of it without privileges.
"""
_PROVIDES = [
    f"java{version}-{kind}"
    for version in ("", "8", "11", "17", "21", "25")
    for kind in ("runtime-headless", "sdk-headless")
]


def home(target: Architecture) -> str:
    return f"/usr/lib/jvm/{NAME}-{target.debian}"


def build(config: Config, target: Architecture, archive: Path, folder: Path) -> Path:
    """Writes the package and its checksum file into `folder`, and returns the first."""
    with tempfile.TemporaryDirectory(dir=config.work) as scratch:
        root = Path(scratch, "root")
        inside = root / home(target).lstrip("/")
        inside.mkdir(parents=True)
        process.output(["tar", "--strip-components=1", "-xf", archive, "-C", inside])
        files.link(root / f"usr/share/doc/{NAME}/copyright", Path(home(target), "SOURCE.md"))
        version = dist.release(inside)["JAVA_VERSION"]
        control = _CONTROL.format(
            name=NAME,
            version=version,
            architecture=target.debian,
            kib=sum((inside / name).lstat().st_size for name in files.walk(inside)) // 1024,
            glibc=sysroot.GLIBC,
            provides=", ".join(_PROVIDES),
        )
        files.write(root / "DEBIAN/control", control.encode())
        for name in ("postinst", "prerm"):
            script = (config.checkout / "make/deb" / name).read_text()
            files.write(
                root / "DEBIAN" / name, script.replace("@HOME@", home(target)).encode(), True
            )
        package = folder / f"{NAME}_{version}_{target.debian}.deb"
        time = str(int((inside / "release").stat().st_mtime))
        command = [
            "dpkg-deb",
            "--root-owner-group",
            "-Zxz",
            "-z2",
            "--build",
            str(root),
            str(package),
        ]
        environment = process.bare_environment(SOURCE_DATE_EPOCH=time)
        process.step(f"Writing {package.name}", command, config.log("deb"), folder, environment)
    dist.write_checksum(package)
    return package
