# SPDX-License-Identifier: GPL-2.0-only
"""What `make dist` writes: on older and newer C libraries, as a package, and as a base image."""

import json
import os
import shutil
from pathlib import Path

import engine_parts
import host_guest
import pytest
from host_cache import settings
from host_copies import checkpoint, checkpoint_and_three_copies, plain_and_packed, restore
from host_glibc import GLIBC_2_28, GLIBC_2_31, GLIBC_2_34, GLIBC_2_43
from host_namespace import Chroot, needs_mounts
from host_runtime import gather, portable_jdk, shipped

from thaw import deb, maven, process
from thaw.architecture import X86_64
from thawlab import web

HERE = Path(__file__).parent

pytestmark = [pytest.mark.hosts, needs_mounts]


def bare_site(lab, glibc, jdk):
    root = host_guest.make_tree(lab, glibc, jdk, bare=True) / "root"
    process.output(["chroot", root, "/bin/busybox", "--install", "-s", "/bin"])
    site = Chroot(lab, root)
    glibc.check(site)
    return site, root


@plain_and_packed
@pytest.mark.parametrize("glibc", [GLIBC_2_28, GLIBC_2_31, GLIBC_2_34, GLIBC_2_43], ids=str)
def test_copies_in_a_root_with_nothing_but_glibc(lab, portable_runtime, glibc, packed):
    checkpoint_and_three_copies(bare_site(lab, glibc, portable_runtime)[0], packed)


@pytest.mark.parametrize(("glibc", "obeys"), [(GLIBC_2_31, False), (GLIBC_2_34, True)], ids=str)
def test_an_image_needs_what_an_old_glibc_cannot_do_without(lab, portable_runtime, glibc, obeys):
    site, _ = bare_site(lab, glibc, portable_runtime)
    checkpoint(site, "image", "-XX:CPUFeatures=generic")
    needs = site.run(f"{site.jdk}/bin/jcrac inspect image").split()
    assert ("sse4.2" not in needs) == obeys
    assert "aes" not in needs
    restore(site, "image", 2)


def test_the_tools_on_the_oldest_glibc(lab, portable_runtime):
    site, _ = bare_site(lab, GLIBC_2_28, portable_runtime)
    jcrac = f"{site.jdk}/bin/jcrac"
    checkpoint(site, "image")
    site.run(f"{jcrac} pack image && {jcrac} verify image && {jcrac} keygen pair")
    site.run(f"{jcrac} seal image --to pair.pub && {jcrac} sign image --key pair.key")
    restore(site, "image", 2, "-XX:CRaCEngineOptions=key_file=pair.key,trust=pair.pub")
    assert "libcurl.so.4" in site.run(f"! {jcrac} pull http://127.0.0.1:1/image pulled 2>&1")


def test_an_export_has_what_an_old_glibc_loads_to_look_up_names(lab, portable_runtime):
    site, root = bare_site(lab, GLIBC_2_28, portable_runtime)
    (root / "bin/ldd").write_text('#!/bin/sh\nfor f; do /lib64/ld-*.so.2 --list "$f"; done\n')
    (root / "bin/ldd").chmod(0o755)
    checkpoint(site, "image")
    site.run(f"{site.jdk}/bin/jcrac export image context")
    exported = site.run("find context/layers")
    for name in ("libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2"):
        assert name in exported


def test_pictures_need_no_library_of_the_host(lab):
    site, root = bare_site(lab, GLIBC_2_28, portable_jdk(X86_64))
    shutil.copytree(lab.compile(HERE / "Pictures.java"), root / "pictures")
    process.output(["chmod", "-R", "a+rX", root / "pictures"])
    assert site.run(f"{site.jdk}/bin/java -cp /pictures Pictures") == "ink=false white=100"


def test_text_is_shaped_and_drawn(lab):
    classes = lab.compile(HERE / "Pictures.java")
    java = [portable_jdk(X86_64) / "bin/java", "-Djava.awt.headless=true", "-cp", classes]
    assert "ink=true white=100" in lab.run([*java, "Pictures", "AVAST"])


def test_the_package_registers_its_commands_and_takes_them_back(lab):
    classes = lab.compile(HERE / "Copy.java")
    root = gather(lab, {"app": classes, "thaw.deb": shipped("*_amd64.deb")})
    process.output(["tar", "-xf", engine_parts.base_image(), "-C", root])
    site = Chroot(lab, root)
    site.run_as_root("dpkg --install /thaw.deb")
    for name in ("java", "jcmd", "jcrac"):
        assert site.run(f"readlink -f /usr/bin/{name}") == f"{deb.home(X86_64)}/bin/{name}"
    site.jdk = "/usr"
    checkpoint_and_three_copies(site, packed=False)
    site.run_as_root(f"dpkg --remove {deb.NAME}")
    site.run(f"[ ! -L /usr/bin/java ] && [ ! -e {deb.home(X86_64)} ]")


def build_base_image(lab):
    """Returns the command of Buildah, which runs no daemon. Its store is a folder of the test."""
    store = lab.new_folder("store")
    buildah = ["buildah", f"--root={store}/root", f"--runroot={store}/run", "--storage-driver=vfs"]
    build = [*buildah, "build", "--isolation=chroot", "--pull=never"]
    recipe = lab.write("Containerfile", "FROM scratch\nADD base.tar /\n")
    context = gather(lab, {"base.tar": engine_parts.base_image(), "Containerfile": recipe})
    process.output([*build, "--tag=debian:12-slim", context])
    archive = shipped("*-x86_64.tar.gz")
    context = gather(lab, {archive.name: archive})
    process.output(
        [*build, "--tag=thaw", f"--file={settings().checkout}/examples/base/Containerfile", context]
    )
    return buildah


def test_the_base_image(lab):
    buildah = build_base_image(lab)
    container = process.output([*buildah, "from", "--pull=never", "thaw"]).strip()
    run = [*buildah, "run", "--isolation=chroot", container, "--"]
    assert "Thaw" in process.output([*run, "java", "-Xshare:on", "--version"])
    root = Path(process.output([*buildah, "mount", container]).strip())
    root.chmod(0o755)
    process.output(
        ["cp", "-r", gather(lab, {"app": lab.compile(HERE / "Copy.java")}) / "app", root]
    )
    checkpoint_and_three_copies(Chroot(lab, root), packed=False)


def test_jib_builds_on_the_base_image_and_the_second_start_is_restored(lab):
    buildah, examples = build_base_image(lab), lab.new_folder("examples")
    for name in ("hello", "jib"):
        shutil.copytree(settings().checkout / "examples" / name, examples / name)
    process.output([*buildah, "push", "thaw", f"docker-archive:{examples}/base.tar"])
    goals = ["compile", "jib:buildTar", f"-Dbase=tar://{examples}/base.tar"]
    goals += ["-Djib.disableUpdateChecks", "-Djib.useOnlyProjectCache"]
    # Maven itself runs on the system's JDK, which trusts the system's certificates.
    goals += ["-Dmaven.compiler.fork", f"-Dmaven.compiler.executable={lab.tool('javac')}"]
    maven.run(settings(), "Building with Jib", goals, examples / "jib")
    container = process.output(
        [*buildah, "from", "--quiet", f"docker-archive:{examples}/jib/target/jib-image.tar"]
    ).strip()
    facts = json.loads(process.output([*buildah, "inspect", container]))
    cache = lab.new_folder("cache")
    os.chown(cache, 10001, 10001)
    run = [*buildah, "run", "--isolation=chroot", f"--volume={cache}:/cache", container, "--"]
    command = [*run, *facts["OCIv1"]["config"]["Entrypoint"], str(web.free_port())]
    for line in ("The next start has an image.", "Restored in "):
        server = lab.start(command, privileged=True)
        server.wait_for_output(line)
        server.kill()
