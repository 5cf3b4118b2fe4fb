# SPDX-License-Identifier: GPL-2.0-only
"""A fleet that shares its cache in a real S3 server."""

import socket

import pytest
from cache_site import WRITTEN

from thawlab import store, web


@pytest.fixture(scope="module")
def endpoint(module_lab):
    if not (program := store.install()):
        pytest.skip("SeaweedFS needs micromamba")
    return store.start(module_lab, program)


@pytest.fixture
def keys(lab):
    lab.run([lab.tool("jcrac"), "keygen", "fleet"])
    public = lab.folder / "fleet.pub"
    return (
        f"-XX:CRaCEngineOptions=key_file={lab.folder}/fleet.key,encrypt_to={public},trust={public}"
    )


def host(lab, port):
    """The words for a replica with a home of its own."""
    return [*store.variables(port), f"XDG_CACHE_HOME={lab.new_folder('host')}"]


def test_the_first_replica_publishes_and_the_others_restore(lab, site, endpoint, keys):
    site.cache = f"s3://{store.BUCKET}/{lab.folder.name}"
    assert "must be sealed and signed" in site.miss(under=host(lab, endpoint))
    assert WRITTEN in site.miss(keys, under=host(lab, endpoint))
    for _ in range(2):
        assert site.hit(keys, under=host(lab, endpoint)) == 0
    copy = site.start(keys, under=host(lab, endpoint))
    web.first_response(copy, site.port, "/")
    lab.jcmd(copy, "GC.heap_dump", "-all", str(dump := lab.new_path("dump"))).expect_exit()
    assert store.SECRET.encode() not in dump.read_bytes()
    copy.terminate()
    hola = [*host(lab, endpoint), "GREETING=hola"]
    assert WRITTEN in site.miss(keys, under=hola, greeting="hola")
    site.hit(keys, under=hola, greeting="hola")


def test_a_silent_store_means_a_normal_start(lab, site, keys):
    site.cache = "s3://bucket/app"
    with socket.create_server((web.HOST, 0)) as silent:
        verdict = site.miss(keys, under=host(lab, silent.getsockname()[1]))
    assert "It leaves no image" in verdict and "store" in verdict
