# SPDX-License-Identifier: GPL-2.0-only
"""How long a request to a store is tried. The time that passes is what these tests are about."""

import re
import threading
import time
from email.utils import formatdate

import pytest
from store_helper import MEMORY, PAGE, Bucket, parts_of, plain_image

from thawlab.process import TIMEOUT
from thawlab.procfs import MIB


@pytest.fixture
def bucket(lab):
    with Bucket.open(lab) as bucket:
        yield bucket


def test_the_deadline_ends_the_tries_and_no_count_does(bucket):
    bucket.timeout, times = 7, []

    def refuse(exchange):
        times.append(time.monotonic())
        exchange.refuse(503, "SlowDown")

    bucket.proxy.before = refuse
    assert re.search(r"tried \d+ times: the store answers 503 SlowDown", bucket.refused_pull())
    assert times[-1] - times[0] > 6.99 and 8 < len(times) < 20


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(bucket, as_date):
    bucket.load(image := plain_image(bucket.lab))
    allowed, times = [], []

    def refuse_once(exchange):
        times.append(now := time.time())
        if not allowed:
            allowed.append(int(now + 1.5) if as_date else now + 1)
            exchange.refuse(
                429, Retry_After=formatdate(allowed[0], usegmt=True) if as_date else "1"
            )

    bucket.proxy.before = refuse_once
    assert bucket.pull() == parts_of(image)
    assert times[1] >= allowed[0]


def test_a_pause_beyond_the_deadline_is_not_cut_short(bucket):
    bucket.timeout = 1
    bucket.proxy.before = lambda exchange: exchange.refuse(503, Retry_After="9" * 30)
    assert "it asks for a pause of" in bucket.refused_pull()
    assert len(bucket.proxy.log) == 1


@pytest.mark.parametrize("copy_runs", [False, True])
def test_an_outage_ends_a_restore_but_not_a_copy_that_runs(bucket, copy_runs):
    bucket.push(image := plain_image(bucket.lab, pages=300))
    bucket.timeout, end, has_begun = 1, time.monotonic() + (2.5 if copy_runs else TIMEOUT), []
    all_are_failing = threading.Event()

    def be_down(exchange):
        if exchange.path.endswith(MEMORY) and time.monotonic() < end:
            has_begun.append(exchange.headers["Range"])
            if len(set(has_begun)) >= 6:
                all_are_failing.set()
            exchange.refuse(503)

    bucket.proxy.before = be_down
    download = bucket.fetch()
    # More demands than there are threads for them must not hide the news.
    for number in range(10, 20):
        download.demand(MEMORY, slice(number * PAGE, None))
    assert all_are_failing.wait(TIMEOUT)
    if copy_runs:
        download.say_that_the_copy_runs()
        assert download.all_parts() == parts_of(image)
    else:
        assert download.wait() == 1 and "the store answers 503" in download.failure


def test_the_end_of_an_upload_may_be_slow(bucket):
    bucket.timeout, ends = 2, []

    def be_slow(exchange):
        if exchange.method == "POST" and "uploadId" in exchange.path:
            ends.append(exchange)
            exchange.silent_seconds = 3

    bucket.proxy.after = be_slow
    bucket.push(image := plain_image(bucket.lab, pages=9 * MIB // PAGE))
    assert len(ends) == 1
    assert bucket.stored(MEMORY).content == parts_of(image)[MEMORY]
