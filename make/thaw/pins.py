# SPDX-License-Identifier: GPL-2.0-only
"""The upstream versions that the patches are written and tested against."""

from thaw.debian import Pin

JDK = Pin(
    package="openjdk-25",
    file="openjdk-25_25.0.5.1+2.orig.tar.xz",
    sha256="a2c962c5270baaace9bc214f69d98dd0125b69ccd475d0ecb2364d887b284409",
    successors="openjdk-25_*.orig.tar.*",
    elsewhere="Get OpenJDK's jdk25u at the tag jdk-25.0.5.1+2, "
    "and run ./configure --with-jdk-source=PATH.",
)
GOOGLETEST = Pin(
    package="openjdk-25",
    file="openjdk-25_25.0.5.1+2.orig-googletest.tar.xz",
    sha256="3fb8083be7e0062b97d78eaff64e886d2b8d353565c68de518deeb4e23468da2",
    successors="openjdk-25_*.orig-googletest.tar.*",
    elsewhere="Get GoogleTest at the tag v1.14.0, "
    "and run ./configure --with-googletest-source=PATH.",
)
CRIU = Pin(
    package="criu",
    file="criu_4.1.1.orig.tar.xz",
    sha256="f80a66cb3726bb2116266d4759ce3bcbfab7abdb6b6d430bf20dd41911717afe",
    successors="criu_*.orig.tar.*",
    elsewhere="Get CRIU at the tag v4.1.1, and run ./configure --with-criu-source=PATH.",
)
JTREG = Pin(
    package="jtreg8",
    file="jtreg8_8.3+1+ds1-2~deb13u1_all.deb",
    sha256="66c469f669d2eaea0b6fa1dec59fe0d2af31d778c4ee96fb9070479645a1b8b1",
    successors="jtreg8_*.deb",
    elsewhere="Build jtreg at the tag jtreg-8.3+1, and run ./configure --with-jtreg=DIR.",
)


def _library(package: str, version: str, suffix: str, sha256: str) -> Pin:
    file = f"{package}_{version}.orig.tar.{suffix}"
    elsewhere = "Put a copy of that file into the work directory's downloads/."
    return Pin(package, file, sha256, f"{package}_*.orig.tar.*", elsewhere)


# A portable build compiles these: Debian has no archive of them that a shared library can take in.
LIBRARIES = (
    _library(
        "harfbuzz",
        "10.2.0",
        "xz",
        "620e3468faec2ea8685d32c46a58469b850ef63040b3565cde05959825b48227",
    ),
    _library(
        "lcms2", "2.16", "gz", "d873d34ad8b9b4cea010631f1a6228d2087475e4dc5e763eb81acc23d9d45a51"
    ),
    _library(
        "libjpeg-turbo",
        "2.1.5",
        "gz",
        "254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c",
    ),
    _library(
        "libpng1.6",
        "1.6.48",
        "gz",
        "b17e99026055727e8cba99160c3a9a7f9af788e9f786daeadded5a42243f1dd0",
    ),
)
