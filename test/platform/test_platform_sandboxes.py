# SPDX-License-Identifier: GPL-2.0-only
"""Mounts and users as service managers and directory services set them up."""

import pytest

from thawlab.lab import NOBODY, is_root

pytestmark = pytest.mark.skipif(not is_root(), reason="setting these up needs root")

AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}"]


def after(script, *arguments, then=()):
    """Root runs the script in a mount namespace of its own, and an ordinary user the command."""
    shell = ["sh", "-ec", f'{script}; shift {len(arguments)}; exec "$@"', "-", *arguments]
    return {
        "under": ["unshare", "--mount", *shell, *then, *AS_NOBODY, "--clear-groups"],
        "privileged": True,
    }


def test_a_proc_with_only_the_processes(host):
    how = after("mount -t proc -o subset=pid,hidepid=invisible proc /proc")
    host.checkpoint(**how)
    host.assert_copies_work(**how)


def test_a_user_with_thousands_of_groups(host):
    groups = ",".join(str(1_500_000_000 + number) for number in range(3000))
    how = {"under": [*AS_NOBODY, f"--groups={groups}"], "privileged": True}
    host.checkpoint(**how)
    host.assert_copies_work(**how)


def test_a_descriptor_from_another_mount_namespace(host):
    how = after("true")
    how["under"] = ["sh", "-c", 'exec "$@" 9</dev/null', "-", *how["under"]]
    host.checkpoint(**how)
    host.assert_copies_work()


def test_a_chroot_that_is_no_mount_point(lab, host, classes):
    root = lab.new_folder("root")
    script = """for path in /usr /etc /proc /dev /bin /lib /lib64 /tmp "$2" "$3" "$4"; do
        mkdir -p "$1$path"; mount --rbind "$path" "$1$path"
    done"""
    # Not the lab's whole folder, which has the root in it.
    host.image.mkdir()
    host.image.chmod(0o777)
    how = after(script, root, lab.jdk, classes, host.image, then=["chroot", root])
    host.checkpoint(**how)
    host.assert_works(**how)
    host.assert_works(**how)
