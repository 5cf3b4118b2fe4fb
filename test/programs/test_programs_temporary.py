# SPDX-License-Identifier: GPL-2.0-only
"""Programs that unpack files into the temporary directory, and remove them when they end."""

import os
import zipfile

import pytest

from thawlab import web
from thawlab.crac import CHECKPOINTED
from thawlab.lab import is_root

STRANGER = 54321


def deploy(lab, program):
    war = lab.write("shop.war", "")
    with zipfile.ZipFile(war, "w") as archive:
        archive.writestr("WEB-INF/web.xml", "<web-app/>")
        for number in range(4):
            archive.writestr(f"pages/{number}.txt", f"page {number}")
    program.start("thaw.test.programs.WebArchive", war).expect_exit(CHECKPOINTED)


def serve(program):
    """Returns a copy, and a check of one page. Jetty caches those that it has served."""
    port = web.free_port()
    copy = program.restore(f"-Dport={port}")
    web.first_response(copy, port, "/pages/0.txt")

    def assert_serves(number):
        assert web.request(port, f"/pages/{number}.txt") == web.Response(200, f"page {number}")

    return copy, assert_serves


def test_jetty_serves_its_archive_in_every_copy(lab, program):
    deploy(lab, program)
    first, _ = serve(program)
    second, assert_serves = serve(program)
    first.terminate()
    assert_serves(1)
    second.terminate()
    assert list(program.temporary.iterdir()) == []

    assert "Trained" in program.jcrac("train", f"-Dport={web.free_port()}", "--", "true")
    program.empty_temporary()
    _, assert_serves = serve(program)
    assert_serves(2)


@pytest.mark.skipif(not is_root(), reason="acting as another user needs root")
def test_a_strangers_files_in_a_shared_directory_are_not_used(lab, program):
    program.temporary.chmod(0o1777)
    deploy(lab, program)
    (unpacked,) = program.temporary.iterdir()
    os.chown(unpacked, STRANGER, STRANGER)
    for page in unpacked.rglob("1.txt"):
        page.write_text("forged")
    copy, assert_serves = serve(program)
    assert_serves(1)
    copy.terminate()

    program.empty_temporary()
    unpacked.symlink_to(elsewhere := lab.new_folder("elsewhere"))
    os.lchown(unpacked, STRANGER, STRANGER)
    _, assert_serves = serve(program)
    assert_serves(2)
    assert list(elsewhere.iterdir()) == []


def test_sqlite_finds_its_library_in_every_copy(lab, program):
    original = program.start("thaw.test.programs.Queries", "jdbc:sqlite::memory:", "100000")
    original.wait_for_output("COUNTED")
    program.checkpoint(original)

    first = program.restore(f"-Duntil={(end := lab.new_path('end'))}")
    program.restore(f"-Duntil={lab.folder}").expect_exit()
    first.wait_for_output("COUNTED")
    end.touch()
    first.expect_exit()
    assert list(program.temporary.iterdir()) == []

    program.jcrac("train", "--", "true")
    program.empty_temporary()
    program.restore(f"-Duntil={lab.folder}").expect_exit()
