# SPDX-License-Identifier: GPL-2.0-only
"""A cache keeps itself, and never stops a start."""

import signal
import time
from contextlib import suppress

import pytest
from cache_site import WRITTEN, await_verdict, stop

from thawlab import procfs, web


@pytest.mark.parametrize(
    ("mode", "cause"), [(0o500, "Permission denied"), (0o770, "other users can write")]
)
def test_a_directory_that_cannot_serve_is_named(lab, site, mode, cause):
    site.cache = lab.new_folder("cache")
    site.cache.chmod(mode)
    assert cause in site.miss()
    assert list(site.cache.iterdir()) == []


def test_images_are_private_and_unused_once_others_can_write(site):
    site.miss()
    assert site.cache.stat().st_mode & 0o077 == 0
    site.cache.chmod(0o777)
    assert "other users can write" in site.miss()


def test_a_full_disk_leaves_nothing(site):
    assert "It leaves no image" in site.miss(under=["prlimit", "--fsize=1000000"])
    assert not list(site.cache.glob("*/*/*/pages*"))


def test_the_size_limit_removes_what_was_used_longest_ago(site):
    site.miss()
    (first,) = site.images()
    size = sum(part.stat().st_blocks * 512 for part in first.glob("*/*"))
    limit = f"-XX:CRaCCacheSize={size * 3 // 2}"
    assert WRITTEN in site.miss(limit, under=["env", "GREETING=hola"], greeting="hola")
    assert first not in site.images() and len(site.images()) == 1
    assert "no room" in site.miss("-XX:CRaCCacheSize=1m")


def test_the_files_that_two_generations_share_count_once(lab, site):
    def mib():
        return float(site.jcrac("list").splitlines()[-1].split()[0])

    site.miss()
    before, (generation,) = mib(), site.images()[0].glob("crac-generation-*")
    lab.run(["cp", "--archive", "--link", generation, generation.with_name("crac-generation-0")])
    assert mib() == pytest.approx(before, abs=0.2)


@pytest.mark.parametrize("part", ["crac-manifest", "*/crac-plan", "*/pages-1.img", "variant"])
def test_a_damaged_image_is_replaced(site, part):
    site.miss()
    next(site.images()[0].glob(part)).write_bytes(b"damaged")
    assert WRITTEN in site.miss()
    site.hit()


def test_an_image_expires(site):
    site.miss("-XX:CRaCMaxAge=1s")
    (old,) = site.images()
    time.sleep(2.1)
    assert "has expired" in site.miss("-XX:CRaCMaxAge=1s")
    assert not old.exists()


def test_an_image_whose_copy_dies_early_is_set_aside(site):
    site.miss()
    copy = site.start()
    web.first_response(copy, site.port, "/")
    with suppress(ConnectionError):
        web.request(site.port, "/crash")
    copy.expect_exit(70)
    assert "set aside" in site.miss()
    assert "set aside: a copy has failed" in site.jcrac("list")
    site.hit()


def test_a_program_whose_images_never_fit_is_given_up(lab, site):
    ledger = lab.write("ledger", "")
    for _ in range(3):
        assert WRITTEN in site.miss(f"-Dledger={ledger}")
        ledger.write_text(ledger.read_text() + "x")
    assert "were of no use" in site.miss(f"-Dledger={ledger}")
    assert ledger.read_text() == "+x+x+x+"


def helper(name):
    def find(site, server):
        return [pid for pid in procfs.descendants(server.pid) if procfs.name(pid) == name]

    return find


def written(pattern):
    return lambda site, server: list(site.cache.glob(pattern))


STEPS = {
    "lock": written("*/lock"),
    "warm-up": helper("jcrac"),
    "generation": written("*/*/crac-generation-*"),
    "dump": helper("criu"),
    "pages": written("*/*/*/pages-1.img"),
    "manifest": written("*/*/crac-manifest"),
}


@pytest.mark.parametrize("step", STEPS)
def test_a_start_that_is_killed_leaves_a_cache_that_works(site, step):
    flags = [f"-XX:CRaCWarmUp=http://localhost:{site.port}/"] if step == "warm-up" else []
    server = site.start(*flags)
    server.wait_for(step, lambda: STEPS[step](site, server))
    helpers = procfs.descendants(server.pid)
    server.terminate(signal.SIGKILL)
    watch = site.lab.start(["sleep", "600"])
    watch.wait_for("the end of its helpers", lambda: not any(map(procfs.is_alive, helpers)))

    again = site.start()
    if "normal" in web.first_response(again, site.port, "/"):
        again.wait_for_output(WRITTEN)
    stop(again)
    site.hit()
    assert len(list(site.cache.glob("*/*/crac-generation-*"))) == 1


@pytest.mark.slow
def test_a_jvm_that_listens_only_after_its_real_work_leaves_no_image(site):
    server = site.start("-XX:CRaCWarmUpTimeout=1", "-Dwork=12500")
    assert "has not listened within" in await_verdict(server) and site.images() == []
    assert web.request(site.port, "/").body == "hello normal 1"
