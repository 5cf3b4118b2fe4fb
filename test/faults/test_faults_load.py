# SPDX-License-Identifier: GPL-2.0-only
"""Checkpoints of a JVM that is busy, or has very many threads."""

from contextlib import closing

from fault_load import Load
from fault_site import EARLIER, KEEP_RUNNING

THREADS = 2000
LISTENER_ONLY = "type: socket\nlistening: true\naction: reopen\nwarn: false\n"


def test_no_request_is_lost_or_served_twice_across_checkpoints(site):
    server = site.start("later")
    with closing(Load(server.port, "/ticket")) as load:
        for _ in range(3):
            load.await_responses(server.process)
            site.checkpoint(server)
            server = site.restore(port=server.port)
        load.await_responses(server.process)
    load.assert_no_ticket_is_lost_or_repeated()
    server.process.terminate()
    site.assert_recovers("later")


def test_a_server_that_never_pauses_loses_no_request(site):
    """Whether a connection is open at the wrong moment is chance. Either outcome is harmless."""
    policy = f"-Djdk.crac.resource-policies={site.lab.write('policy', LISTENER_ONLY)}"
    server = site.start("later", KEEP_RUNNING, "-Dcareless=true", policy)
    image_of = EARLIER
    with closing(Load(server.port, "/ticket")) as load:
        for _ in range(3):
            load.await_responses(server.process)
            jcmd = site.request(server)
            if jcmd.wait() == 0:
                image_of = "later"
            else:
                assert "no checkpoint was taken" in jcmd.output()
        load.await_responses(server.process)
    load.assert_no_ticket_is_lost_or_repeated()
    site.assert_tidy()
    # A copy of this server listens on the port of its original.
    server.process.terminate()
    site.assert_nothing_runs()
    assert site.restore(port=server.port).name() == image_of


def test_two_thousand_threads_come_back(site):
    server = site.start("later", KEEP_RUNNING, f"-Dthreads={THREADS}")
    site.checkpoint(server, ends=False)
    assert server.get("/roll-call") == str(THREADS)
    server.process.terminate()
    copy = site.restore()
    assert copy.get("/roll-call") == str(THREADS)
    site.assert_recovers("later", copy)
