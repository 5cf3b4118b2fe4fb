# SPDX-License-Identifier: GPL-2.0-only
"""What the guest with the container engines is made of. It can reach no registry."""

import shutil

import host_debian
from host_cache import cached, settings

from thaw import process

USER = "app"
_ENGINES = """
    apparmor containerd containernetworking-plugins crun curl docker.io iproute2 iptables kmod
    mount openssl podman procps runc runsc slirp4netns uidmap
""".split()
_KUBERNETES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"]
_PROGRAMS = "etcd kube-apiserver kube-controller-manager kube-scheduler kubectl kubelet".split()
# mmdebstrap copies these from the host.
_FORGET_HOST = "echo guest >/etc/hostname; : >/etc/resolv.conf"


def system_disk(name="engines", packages=_ENGINES):
    """Returns a disk with Debian 12, the packages as it configures them, and a user."""
    script = f"{_FORGET_HOST}; useradd --create-home --uid 1000 {USER}"
    return host_debian.install(name, "bookworm", "ext2", packages, script)


def base_image():
    """Returns a tar to stand in for debian:12-slim. It has curl, so apt needs no source."""
    script = f"{_FORGET_HOST}; : >/etc/apt/sources.list"
    return host_debian.install("base-image", "bookworm", "tar", ["curl"], script)


def kubernetes():
    """Returns a folder with the programs of a cluster, or None without micromamba."""
    if not shutil.which("micromamba"):
        return None

    def write(folder):
        prefix = folder.with_name("prefix")
        command = ["micromamba", "create", "--yes", "--no-rc", f"--root-prefix={folder.parent}"]
        command += [f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"]
        process.step("Fetching Kubernetes", [*command, *_KUBERNETES], settings().log("hosts-conda"))
        folder.mkdir()
        for name in _PROGRAMS:
            shutil.copy(prefix / "bin" / name, folder)

    return cached("kubernetes", [_KUBERNETES, _PROGRAMS], write)
