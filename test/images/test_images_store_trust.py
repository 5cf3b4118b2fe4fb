# SPDX-License-Identifier: GPL-2.0-only
"""A pull that trusts only certain keys, and the places that demand it."""

from urllib.parse import quote, urlsplit

import pytest
from store_helper import (
    ELSEWHERE,
    FORMATS,
    MEMORY,
    OWN,
    PAGE,
    PREFIX,
    Bucket,
    flipped,
    generation_of,
    parts_of,
    plain_image,
)

from thawlab import web


@pytest.fixture
def bucket(lab):
    with Bucket.open(lab) as bucket:
        yield bucket


@pytest.fixture
def signed(lab, signer):
    lab.run([lab.tool("jcrac"), "sign", "--key", signer.secret, image := plain_image(lab)])
    return image


def test_any_of_the_trusted_keys_may_have_signed(bucket, signed, signer, keys):
    bucket.push(signed)
    assert bucket.pull(keys.public, signer.public) == parts_of(signed)


def test_nothing_but_the_signature_is_taken_from_a_stranger(bucket, signed, keys):
    bucket.load(signed)
    assert "which is not trusted" in bucket.refused_pull(keys.public)
    assert not any(each.path.endswith(".img") for each in bucket.proxy.log)


def test_an_image_without_a_signature_leaves_the_earlier_one(bucket, signed, signer):
    bucket.load(plain_image(bucket.lab, pages=5))
    before = parts_of(signed)
    assert "it is not signed" in bucket.run("pull", signed, signer.public, status=1)
    assert parts_of(signed) == before


def test_a_signature_does_not_pass_for_another_manifest(bucket, signed, signer):
    signature = {"crac-signature": parts_of(signed)["crac-signature"]}
    bucket.load(plain_image(bucket.lab, pages=5, others=signature))
    assert "its manifest is not as it was signed" in bucket.refused_pull(signer.public)


def test_every_block_is_compared_with_the_signature(bucket, signer):
    """With no checksum in the manifest, and those of the blocks made anew, only that can tell."""
    image = plain_image(bucket.lab, sums=lambda content: 0)
    bucket.lab.run([bucket.lab.tool("jcrac"), "sign", "--key", signer.secret, image])
    memory = generation_of(image) / MEMORY
    memory.write_bytes(flipped(memory.read_bytes(), 15 * PAGE))
    bucket.push(image)
    assert f"block 15 of {MEMORY} is not as it was signed" in bucket.refused_pull(signer.public)


def test_a_sealed_image_is_checked_without_its_secret(bucket):
    bucket.load(sample := bucket.lab.copy_in(FORMATS / "3-sealed"))
    assert bucket.pull(sample / "sample.pub") == parts_of(sample)


def test_a_key_that_cannot_be_read_stops_the_pull(bucket):
    assert "missing.pub" in bucket.refused_pull("missing.pub")
    assert not bucket.proxy.log


@pytest.mark.parametrize("as_endpoint", [False, True])
def test_plain_http_beyond_loopback_demands_trust(bucket, signed, signer, as_endpoint):
    bucket.load(signed)
    server = f"http://{ELSEWHERE}:{bucket.proxy.port}"
    if as_endpoint:
        bucket.variables[f"{OWN}ENDPOINT_URL"] = server
    else:
        bucket.url = f"{server}/bucket/{quote(PREFIX)}"
    assert "pull it with --trust" in bucket.refused_pull()
    assert not bucket.proxy.log
    # The proxy is the store itself, so this needs no IPv6.
    bucket.variables["http_proxy"] = f"http://{web.HOST}:{bucket.proxy.port}"
    bucket.proxy.before = lambda each: setattr(each, "path", urlsplit(each.path).path)
    assert bucket.pull(signer.public) == parts_of(signed)


def test_so_does_a_restore(lab, bucket, signed):
    bucket.load(signed)
    url = f"http://{ELSEWHERE}:{bucket.proxy.port}/bucket/{quote(PREFIX)}"
    copy = lab.start([lab.tool("java"), f"-XX:CRaCRestoreFrom={url}"])
    copy.expect_exit(1)
    assert "trust=PUBLIC_KEY" in copy.output()
    assert not bucket.proxy.log
