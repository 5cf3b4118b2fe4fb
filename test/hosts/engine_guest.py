# SPDX-License-Identifier: GPL-2.0-only
"""Boots Debian with its container engines, and with the files of examples/container to build."""

from contextlib import contextmanager
from pathlib import Path

import engine_parts
from host_runtime import gather, make_disk

from thawlab import products
from thawlab.procfs import GIB

CONTEXT = "/mnt/context"
BASE_IMAGE = "/mnt/base.tar"
MEMORY = 4 * GIB
PROCESSORS = 2

_HERE = Path(__file__).parent


def shop_jar(lab, release=1):
    """A server for examples/cache, which knows nothing of checkpoints."""
    classes = lab.compile(products.CHECKOUT / "test/cache/Shop.java")
    (classes / f"release-{release}").touch()
    lab.run([lab.tool("jar"), "cfe", jar := lab.new_path("jar"), "Shop", "-C", classes, "."])
    return jar


def make_context(lab, runtime):
    """The example's own files, with a service that an emulator can afford."""
    jar, classes = lab.new_path("jar"), lab.compile(_HERE / "Service.java")
    lab.run([lab.tool("jar"), "cfe", jar, "Service", "-C", classes, "."])
    parts = {".": products.CHECKOUT / "examples/container", "jdk": runtime, "service.jar": jar}
    for release in (1, 2):
        parts[f"shop-{release}"] = products.CHECKOUT / "examples/cache"
        parts[f"shop-{release}/app.jar"] = shop_jar(lab, release)
    return gather(lab, parts | {"requests.txt": lab.write("requests", "GET /actuator/health\n")})


@contextmanager
def boot(lab, kernel, context):
    modules = kernel.modules()
    parts = {"context": context, "engines": _HERE / "engines", f"modules/{modules.name}": modules}
    parts["base.tar"] = engine_parts.base_image()
    if kubernetes := engine_parts.kubernetes():
        parts["kubernetes"] = kubernetes
    payload = make_disk(lab, "ext4", "2G", gather(lab, parts))
    disks = (engine_parts.system_disk(), make_disk(lab, "ext4", "8G"))
    hardware = {"memory": MEMORY, "processors": PROCESSORS, "timeout": 3600}
    with kernel.boot(lab, payload, scratch_disks=disks, **hardware) as guest:
        guest.run("mkdir /debian && mount -t ext4 /dev/vdb /debian")
        switch_root(guest, "/mnt/engines/init")
        kernel.check(guest.run("uname -r"))
        yield guest


def switch_root(guest, init):
    """Leaves the initrd for /debian, where /disk becomes /mnt."""
    # One command, since the guest's shell cannot start another without /dev.
    moves = {"disk": "mnt", "dev": "dev", "proc": "proc", "sys": "sys"}
    script = "".join(f"mount --move /{old} /debian/{new}; " for old, new in moves.items())
    guest.run(f"{script}exec /bin/busybox switch_root /debian {init}")
