# SPDX-License-Identifier: GPL-2.0-only
"""The example service, with Spring's own callbacks, under full request load."""

from contextlib import closing

import pytest
from fault_load import Load

from thawbench.service import FIRST_REQUEST, Service


@pytest.mark.slow
def test_the_example_service_is_checkpointed_under_load(lab, crac):
    service = Service(lab)
    folder = lab.new_path("image")
    jvm = service.start("-Xmx256m", *crac.flags(folder))
    service.first_response(jvm)
    with closing(Load(service.port, FIRST_REQUEST)) as load:
        for _ in range(2):
            load.await_responses(jvm)
            jvm = crac.restore(crac.checkpoint(jvm, folder))
        load.await_responses(jvm)
    assert [response for response in load.responses if response.status != 200] == []
    assert len({response.body for response in load.responses}) == 1
