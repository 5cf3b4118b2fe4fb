# SPDX-License-Identifier: GPL-2.0-only
"""SSSD's own library, on hosts whose caches have one user each, under different names."""

import struct
from pathlib import Path

import pytest
from clerk_site import AS_NOBODY, NOBODY

from thaw import config, debian, process, sysroot
from thawlab.lab import is_root

BARRIER, NO_NEXT, HEADER_SIZE, DATA_SIZE = 0xF0000001, 0xFFFFFFFF, 56, 400
HOST = """mount -t tmpfs none /var/lib && install -D "$0" /var/lib/sss/mc/passwd &&
mount --bind nsswitch.conf /etc/nsswitch.conf && exec "$@" """


def cache_with(name):
    """As SSSD's mmap_cache.h lays it out. With one bucket, each hash is 0."""
    table = HEADER_SIZE + DATA_SIZE
    sizes, places = (DATA_SIZE, 8, 4), (HEADER_SIZE, table + 8, table)
    header = struct.pack("=13I", BARRIER, 1, 1, 1, 0, *sizes, *places, 0, BARRIER)
    texts = f"{name}\0x\0\0/\0/bin/sh\0".encode()
    user = struct.pack("=4I", 16, NOBODY, NOBODY, len(texts)) + texts
    links = (NO_NEXT, NO_NEXT, 0, 0, 0)
    record = struct.pack("=2IQ6I", BARRIER, 40 + len(user), 1 << 40, *links, BARRIER) + user
    return (header.ljust(HEADER_SIZE, b"\0") + record).ljust(4096, b"\0")


@pytest.fixture
def library(lab):
    architecture = process.output(["dpkg", "--print-architecture"]).strip()
    settings, release = config.load(config.CHECKOUT), debian.Release(sysroot.SUITE, architecture)
    with debian.binary_packages(settings, ["libnss-sss"], release) as (package,):
        lab.run(["dpkg-deb", "--extract", lab.copy_in(package), "sssd"])
    return next((lab.folder / "sssd").rglob("libnss_sss.so.2")).parent


@pytest.mark.skipif(not is_root(), reason="mounting needs root")
def test_a_copy_finds_its_users_in_the_cache_of_its_own_host(lab, site, library):
    def on_host_with(name):
        (lab.folder / name).write_bytes(cache_with(name))
        return ["unshare", "--mount", "sh", "-c", HOST, name, *AS_NOBODY, "env", variable]

    lab.write("nsswitch.conf", "passwd: sss\nhosts: files\n")
    variable, ask = f"LD_LIBRARY_PATH={library}", f"user,{lab.folder}"
    site.privileged = True
    rules = lab.write("rules", "type: socket\naction: reopen\n")
    options = [f"-Djdk.crac.resource-policies={rules}"]
    original = site.start(options=options, under=on_host_with("builder"))
    assert original(ask) == "builder"
    assert "/var/lib/sss/mc/passwd" in Path(f"/proc/{original.process.pid}/maps").read_text()
    site.checkpoint(original, "resources=strict")
    for name in ("first", "second"):
        assert site.restore(under=on_host_with(name))(ask) == name
