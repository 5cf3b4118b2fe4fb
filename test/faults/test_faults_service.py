# SPDX-License-Identifier: GPL-2.0-only
"""The example service, with Spring's own callbacks, under full request load."""

import time
from contextlib import closing

import pytest
from fault_load import Load

from thawlab.service import FIRST_REQUEST, Service

# Tomcat's Connector.pause() races with the requests that are under way, on any JDK.
WHILE_STOPPING = {400, 503}


@pytest.mark.slow
def test_the_example_service_is_checkpointed_under_load(lab, crac):
    service = Service(lab)
    folder = lab.new_path("image")
    jvm = service.start("-Xmx256m", *crac.flags(folder))
    service.first_response(jvm)
    stops = []
    with closing(Load(service.port, FIRST_REQUEST)) as load:
        for _ in range(2):
            load.await_responses(jvm)
            asked = time.monotonic()
            image = crac.checkpoint(jvm, folder)
            stops.append((asked, time.monotonic()))
            jvm = crac.restore(image, *crac.flags(folder))
        load.await_responses(jvm)
    for began, ended, response in load.timed:
        during_stop = any(began < gone and asked < ended for asked, gone in stops)
        assert response.status == 200 or (during_stop and response.status in WHILE_STOPPING)
    assert len({response.body for response in load.responses if response.status == 200}) == 1
