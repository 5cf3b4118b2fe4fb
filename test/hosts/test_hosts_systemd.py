# SPDX-License-Identifier: GPL-2.0-only
"""examples/systemd, as it is, under the real systemd."""

import shlex

import engine_guest
import engine_parts
import pytest
from host_glibc import GLIBC_2_36
from host_kernels import LINUX_6_1
from host_runtime import gather, make_disk

from thawlab.products import CHECKOUT

URL = "http://127.0.0.1:8080/0"
SHELL_UNIT = "[Service]\nExecStart=/bin/bash /mnt/shell.sh\n"

pytestmark = pytest.mark.containers


@pytest.fixture
def guest(lab, runtime):
    GLIBC_2_36.require()
    parts = {
        "opt/thaw-jdk": runtime,
        "opt/app": lab.compile(CHECKOUT / "test/serve/Counter.java"),
        "examples/systemd": CHECKOUT / "examples/systemd",
        "opt/app/app.jar": engine_guest.shop_jar(lab),
        "examples/cache": CHECKOUT / "examples/cache",
        "shell.sh": CHECKOUT / "test/hosts/engines/shell.sh",
        "shell.service": lab.write("shell.service", SHELL_UNIT),
    }
    payload = make_disk(lab, "ext4", "1G", gather(lab, parts))
    system = engine_parts.system_disk("systemd", ["curl", "systemd"])
    disks = (system, make_disk(lab, "ext4", "1G"))
    with LINUX_6_1.boot(lab, payload, scratch_disks=disks) as guest:
        guest.run("mkdir /debian && mount -t ext4 /dev/vdb /debian")
        guest.run("cp /disk/shell.service /debian/etc/systemd/system")
        # The system's disk has little room to spare.
        guest.run("mount -t ext4 /dev/vdc /debian/srv && cp -a /disk/opt /debian/var /debian/srv")
        guest.run("for top in opt var; do mount --bind /debian/srv/$top /debian/$top; done")
        engine_guest.switch_root(guest, "/lib/systemd/systemd --unit=shell.service")
        yield guest


def build_image(guest):
    command = f"jcrac build image --url {URL} --warm-seconds 1 -- java Counter 8080 selector"
    options = "JAVA_TOOL_OPTIONS=-Dsun.tools.attach.attachTimeout=600000"
    script = f"cd /opt/app && PATH=/opt/thaw-jdk/bin {options} {command}"
    guest.run(f"chown app /opt/app && su app -c {shlex.quote(script)}")


def ask(guest):
    """Returns the count of requests, and the copy's pid."""
    return map(int, guest.run(f"curl --fail --silent --show-error {URL}").split()[:2])


def test_the_state_outlives_a_restart_and_a_stop(guest):
    build_image(guest)
    guest.run("cd /mnt && cp examples/systemd/app.* /etc/systemd/system")
    guest.run("systemctl enable --now app.socket app.service")
    count, pid = ask(guest)
    assert guest.run(f"stat --format=%U /proc/{pid}") == "app"

    # After a stop, the client's connection starts the service.
    for more, verb in enumerate(("restart", "stop"), 1):
        guest.run(f"systemctl {verb} app.service && test ! -e /proc/{pid}")
        later, pid = ask(guest)
        assert later == count + more

    log = guest.run("journalctl --sync && journalctl --unit=app.service --output=cat")
    assert log.count("has hibernated") == 2
    assert "Failed" not in log


def test_a_unit_with_a_cache_is_restored_at_its_restart(guest):
    guest.run("cp /mnt/examples/cache/shop.service /etc/systemd/system")
    # For emulation.
    guest.run("systemctl set-environment JAVA_TOOL_OPTIONS=-XX:CRaCWarmUpTimeout=600")
    log = "journalctl --sync; journalctl --unit=shop.service --output=cat"
    for kind in ("normal", "copy"):
        guest.run("systemctl restart shop.service")
        answer = guest.run(f"curl --silent --retry 600 --retry-delay 1 --retry-connrefused {URL}")
        assert answer.split()[1] == kind, guest.run(log)
        guest.run(f"until ({log}) | grep -q CRaCCache:; do sleep 1; done")
