# SPDX-License-Identifier: GPL-2.0-only
"""What a push leaves in a bucket, and what it removes."""

import os
import signal
import threading

import pytest
from store_helper import FORMATS, PAGE, PREFIX, Bucket, generation_of, parts_of, plain_image

from thawlab.fake_store import Key
from thawlab.process import TIMEOUT
from thawlab.procfs import MIB

MINUTE, DAY = 60, 86400


@pytest.fixture
def bucket(lab):
    with Bucket.open(lab) as bucket:
        bucket.store.keys["id"] = Key("se/cr+et")
        bucket.variables |= {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "se/cr+et"}
        yield bucket


@pytest.fixture
def sealed(lab):
    return lab.copy_in(FORMATS / "3-sealed")


def push_after(bucket, seconds, image=None):
    """Returns the generation's name."""
    bucket.store.clock += seconds
    assert "Warning" not in bucket.push(image := image or plain_image(bucket.lab))
    return generation_of(image).name


def deny(bucket, is_denied):
    bucket.proxy.before = lambda each: is_denied(each) and each.refuse(403, "AccessDenied")


def test_every_length_of_a_body_gets_its_md5(bucket):
    others = {f"file-{length}.img": bytes(range(length)) for length in range(130)}
    bucket.push(image := plain_image(bucket.lab, others=others))
    assert {each.status for each in bucket.proxy.log if each.method == "PUT"} == {200}
    assert bucket.pull() == parts_of(image)


def test_only_the_manifest_is_kept_from_caches(bucket):
    bucket.push(plain_image(bucket.lab))
    bucket.pull()
    marked = [each for each in bucket.proxy.log if each.headers.get("Cache-Control") == "no-cache"]
    assert [each.method for each in marked] == ["GET", "PUT", "GET"]
    assert all(each.path.endswith("/crac-manifest") for each in marked)


def test_the_grace_counts_from_the_replacement(bucket):
    first = push_after(bucket, 0)
    second = push_after(bucket, 30 * DAY)
    third = push_after(bucket, 50 * MINUTE)
    assert bucket.generations() == {first, second, third}
    fourth = push_after(bucket, 20 * MINUTE)
    assert bucket.generations() == {second, third, fourth}
    fifth = push_after(bucket, DAY)
    assert bucket.generations() == {fourth, fifth}


def test_a_generation_whose_replacement_has_no_time_gets_a_whole_grace(bucket):
    bucket.load(FORMATS / "store-head-1")
    first = bucket.generations()
    bucket.store.clock += DAY
    bucket.load(FORMATS / "store-checksums-1")
    push_after(bucket, MINUTE)
    assert first < bucket.generations()
    push_after(bucket, 61 * MINUTE)
    assert not first & bucket.generations()


def test_an_image_that_is_pushed_again_gets_a_new_grace(bucket):
    first = push_after(bucket, 0, image := plain_image(bucket.lab))
    push_after(bucket, DAY)
    for seconds, pushed in ((MINUTE, image), (DAY, None), (MINUTE, None)):
        push_after(bucket, seconds, pushed)
    assert first in bucket.generations()


def test_a_sealed_image_leaves_no_plain_one(bucket, sealed):
    # A place below this one, and a sealed push that has only begun.
    others = {
        f"{PREFIX}/crac-generation-a/b/pages-1.img",
        f"{PREFIX}/crac-generation-c/crac-marker",
    }
    push_after(bucket, 0)
    push_after(bucket, 0)
    bucket.store.objects |= dict.fromkeys(others, bucket.stored("crac-manifest"))
    name = push_after(bucket, 0, sealed)
    assert bucket.generations() == {name, "crac-generation-c"}
    assert others < set(bucket.store.objects)
    assert bucket.pull() == parts_of(sealed)


def test_an_earlier_sealed_image_has_its_grace(bucket, sealed):
    bucket.store.load(generation_of(sealed), f"{PREFIX}/crac-generation-earlier")
    name = push_after(bucket, DAY, sealed)
    assert bucket.generations() == {name, "crac-generation-earlier"}


@pytest.mark.parametrize("denied", ["DELETE", "list-type"])
def test_a_plain_image_that_stays_beside_a_sealed_one_is_a_failure(bucket, sealed, denied):
    push_after(bucket, 0)
    deny(bucket, lambda each: denied in each.method + each.path)
    assert "an earlier one that is not sealed stays" in bucket.push(sealed, status=1)
    deny(bucket, lambda each: False)
    assert {push_after(bucket, 0, sealed)} == bucket.generations()


def test_plain_versions_that_a_bucket_keeps_are_named(bucket, sealed):
    plain = push_after(bucket, 0)
    bucket.store.keeps_versions = True
    assert f"keeps versions, so {PREFIX}/{plain}/ can still be read" in bucket.push(sealed)


def test_without_the_right_to_list_a_plain_push_only_warns(bucket):
    push_after(bucket, 0)
    deny(bucket, lambda each: "list-type" in each.path)
    assert "Warning: earlier images stay" in bucket.push(plain_image(bucket.lab))


@pytest.mark.parametrize(
    ("number", "moment"),
    [
        (signal.SIGINT, "partNumber=2"),
        (signal.SIGTERM, "uploads="),
        (signal.SIGHUP, "partNumber=1"),
    ],
)
def test_an_interrupted_push_aborts_its_upload(bucket, number, moment):
    reached, signalled = threading.Event(), threading.Event()

    def hold(exchange):
        if moment in exchange.path:
            reached.set()
            (signalled if moment == "uploads=" else bucket.proxy.closed).wait(TIMEOUT)

    bucket.proxy.after, bucket.timeout = hold, 1000
    push = bucket.start("push", plain_image(bucket.lab, pages=9 * MIB // PAGE))
    push.wait_for("reaching the upload", reached.is_set)
    assert bucket.store.uploads
    os.kill(push.pid, number)
    signalled.set()
    push.expect_exit(128 + number)
    assert not bucket.store.uploads and f"{PREFIX}/crac-manifest" not in bucket.store.objects
