# SPDX-License-Identifier: GPL-2.0-only
"""What `make test-upstream` selects, and how it keeps those tests from the machine."""

import os
import tempfile
from pathlib import Path

import pytest
from build_sandbox import put

from thaw import regression, unprivileged
from thaw.config import Config
from thaw.report import BuildError

_SURVEY = """
    id -u > uid
    grep CapEff /proc/self/status > capabilities
    ip -oneline link show up > links
    ip route show default > routes
    echo $PPID > parent
    touch /tmp/mark
    exit 3
"""


def test_choosing_parts(tmp_path):
    put(tmp_path / "test/upstream/parts/net.txt", "# Sockets.\ntest/a\n\ntest/b\n")
    put(tmp_path / "test/upstream/parts/gc.txt", "test/c\n")
    config = Config(tmp_path, work_dir=tmp_path)
    assert regression.choose(config, []) == {"gc": ["test/c"], "net": ["test/a", "test/b"]}
    assert regression.choose(config, ["gc", "test/d"]) == {"gc": ["test/c"], "chosen": ["test/d"]}
    with pytest.raises(BuildError, match="no part `nett`. The parts are: gc, net"):
        regression.choose(config, ["nett"])
    with pytest.raises(BuildError, match=r"no such tests.*\n  test/c"):
        regression.run_parts(config, {"gc": ["test/c"]}, tmp_path, tmp_path, [])


def test_an_isolated_command_has_only_loopback_and_no_privileges():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        home = Path(name)
        try:
            status = unprivileged.run_isolated(["sh", "-ec", _SURVEY], home)
        except BuildError as error:
            pytest.skip(str(error))
        assert status == 3
        assert int((home / "uid").read_text()) == (os.geteuid() or 65534)
        assert int((home / "capabilities").read_text().split()[1], 16) == 0
        assert [line.split()[1] for line in (home / "links").read_text().splitlines()] == ["lo:"]
        assert (home / "routes").read_text() == ""
        assert (home / "parent").read_text() == "1\n"
        assert (home / "tmp/mark").exists()


def test_a_home_that_the_private_tmp_would_hide_is_refused():
    with pytest.raises(BuildError, match="--with-work-dir"):
        unprivileged.run_isolated(["true"], Path("/tmp/work/results"))


def test_the_target_reports_an_unknown_part(box):
    put(box.checkout / "test/upstream/parts/net.txt", "test/a\n")
    assert "no part `nett`" in box.make("test-upstream", "TEST=nett", ok=False)
