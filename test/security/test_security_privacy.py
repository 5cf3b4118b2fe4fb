# SPDX-License-Identifier: GPL-2.0-only
"""An image holds secrets, so only its owner can read it until access is granted."""

import stat

import pytest
from security_witness import needs_root, seen_by

SECRET = "correct-horse-battery-staple"
NO_UMASK = ["sh", "-c", 'umask 0 && exec "$@"', "sh"]
STRANGER = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]


def open_to_others(paths):
    return [path for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]


def test_an_image_is_private_whatever_the_umask(witness):
    witness.checkpoint(f"-Dold={SECRET}", under=NO_UMASK)
    assert SECRET.encode() in next(witness.image.glob("*/pages-1.img")).read_bytes()
    assert open_to_others([witness.image, *witness.image.rglob("*")]) == []


def test_a_new_image_does_not_inherit_what_the_old_one_granted(witness):
    witness.checkpoint()
    witness.grant_to_all()
    witness.checkpoint(under=NO_UMASK)
    # The note for scripts stays, and has nothing of the JVM in it.
    assert open_to_others(witness.image.rglob("*")) == [witness.image / "core-crac.img"]


@needs_root
@pytest.mark.parametrize("directory", ["new", "public"])
def test_another_user_needs_to_be_granted_access(lab, witness, directory):
    lab.folder.chmod(0o755)
    if directory == "public":
        lab.run(["mkdir", "-m", "777", witness.image])
    witness.checkpoint(f"-Dold={SECRET}", under=NO_UMASK)

    refused = witness.restore(under=STRANGER, privileged=True)
    refused.expect_exit(1)
    assert "Permission denied" in refused.output()

    witness.grant_to_all()
    assert seen_by(witness.restore(under=STRANGER, privileged=True))["old-property"] == SECRET
