# SPDX-License-Identifier: GPL-2.0-only
"""The timers of Netty and Vert.x, in an image that is a week old."""

import pytest
from adapter_subject import HERE, Subject, off

pytestmark = pytest.mark.slow
SHADED = "io.grpc:grpc-netty-shaded:1.85.1"


def save_a_week_ago(subject, *options):
    lab = subject.lab
    clock = lab.new_path("week_ago")
    flags = ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    lab.run(["gcc", *flags, "-o", clock, lab.copy_in(HERE / "week_ago.c")])
    # By that clock, every file was written after it had been read.
    options = ["-XX:CRaCMayChange=*", *options]
    original = subject.start(options=options, under=["env", f"LD_PRELOAD={clock}"])
    assert original.ask("runs") == ["0"]
    subject.save(original)


@pytest.mark.parametrize(
    "artifact", ["io.netty:netty-common:4.1.0.Final", "io.netty:netty-common:4.2.21.Final", SHADED]
)
def test_netty_skips_what_it_has_missed(lab, artifact):
    spelling = ("import io.", "import io.grpc.netty.shaded.io.") if artifact == SHADED else None
    subject = Subject(lab, "Timers", artifact, spelling=spelling)
    save_a_week_ago(subject)
    assert subject.ask_copies("runs") == [["1"]] * 3
    # The timeout of one day has come, and the wheel has not computed for a second to find that out.
    assert subject.ask_copies("wheel") == [["1", "0"]] * 3


@pytest.mark.parametrize("version", ["4.0.3", "5.2.3"])
def test_a_job_of_vertx_runs_once(lab, version):
    subject = Subject(lab, "Periodic", f"io.vertx:vertx-core:{version}")
    save_a_week_ago(subject)
    assert subject.ask_copies("runs") == [["1"]] * 3
    save_a_week_ago(subject, off("netty"))
    assert subject.copy().ask("runs") == [str(7 * 24)]
