# SPDX-License-Identifier: GPL-2.0-only
"""The scenario of every host: a checkpoint of Copy.java, and its copies.

A site is where it plays. It has a `jdk`, `classes`, a `folder` to write to, `run(script)` for an
ordinary user's shell, and `empty_tmp()`.
"""

import re
import uuid

import pytest

from thawlab.crac import CHECKPOINTED

# An emulated JVM should have little to do.
_SMALL = "-Xmx32m -XX:TieredStopAtLevel=1"
# A copy that hangs must not take its guest, and the other cases, with it.
_TIMEOUT = "timeout -s KILL 240"
_EXPECTED = {"intact": "true", "monotonic": "true", "reader": "AsynchronousCloseException"}

plain_and_packed = pytest.mark.parametrize("packed", [False, True], ids=["plain", "packed"])


def checkpoint(site, image, *flags, collector="Serial"):
    options = f"{_SMALL} -XX:+Use{collector}GC {' '.join(flags)} -XX:CRaCCheckpointTo={image}"
    options += f" -cp {site.classes} Copy"
    site.run(f"{_TIMEOUT} {site.jdk}/bin/java {options}; [ $? -eq {CHECKPOINTED} ]")


def restore(site, image, count, *flags):
    """Runs that many copies at the same time, and returns the facts of each."""
    names = [uuid.uuid4().hex for _ in range(count)]
    java = f"{_TIMEOUT} {site.jdk}/bin/java -XX:CRaCRestoreFrom={image} -Dgroup={','.join(names)}"
    java = " ".join([java, *flags])
    # A copy that fails early lets the others go on.
    one = f'{java} -Dname=$name; echo "status $?"; touch /tmp/$name'
    output = site.run(f"for name in {' '.join(names)}; do ({one}) & done; wait")
    assert re.findall(r"status (\d+)", output) == ["0"] * count, output
    copies = [dict(re.findall(r"(\w+)=([^,]+)", line)) for line in re.findall(r"{(.*?)}", output)]
    assert sorted(copy["name"] for copy in copies) == sorted(names), output
    for copy in copies:
        assert {name: copy[name] for name in _EXPECTED} == _EXPECTED
        assert copy["pid"] == copy["kernelPid"]
    return copies


def refusal(site, image):
    return site.run(
        f"{_TIMEOUT} {site.jdk}/bin/java -XX:CRaCRestoreFrom={image} 2>&1; [ $? -eq 1 ]"
    )


def three_copies(site, image):
    """Two at once, and then one that finds nothing of them or of the original in /tmp."""
    copies = restore(site, image, 2)
    site.empty_tmp()
    copies += restore(site, image, 1)
    assert len({copy["random"] for copy in copies}) == 3
    return copies


def checkpoint_and_three_copies(site, packed):
    assert site.run("id -u") != "0"
    assert site.run("grep CapEff /proc/self/status").split()[1] == "0" * 16
    image = f"{site.folder}/image-{uuid.uuid4().hex}"
    checkpoint(site, image, f"-XX:{'+' if packed else '-'}CRaCImageCompression")
    assert bool(site.run(f"find {image} -name '*.packed'")) == packed
    three_copies(site, image)
