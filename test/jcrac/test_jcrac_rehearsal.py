# SPDX-License-Identifier: GPL-2.0-only
"""jcrac build takes the image from a copy that has run, where that is safe."""

import pytest
from jcrac_site import HERE

from thawlab import web

ENOUGH = "--warm-seconds=2"


@pytest.fixture(scope="module")
def classes(module_lab):
    return module_lab.compile(HERE / "Rehearsed.java", module_lab.copy_in(HERE / "Flawed.java"))


def server(site, habit, main="Rehearsed"):
    return ["java", "-cp", site.classes, main, str(site.port), habit]


def test_the_image_is_that_of_a_copy_and_knows_the_variables_of_its_script(lab, site):
    output = site.build(["env", "SETTING=script", *server(site, "none")], ENOUGH)
    assert "Rehearsed drew a random value" in output
    assert site.answer() == ["3", "0", "script"]

    restore = [lab.tool("java"), f"-XX:CRaCRestoreFrom={site.image}"]
    same = lab.start(["env", "SETTING=script", *restore])
    assert web.first_response(same, site.port, "/") == "3|0|script"
    refusal = lab.jcmd(same, "JDK.checkpoint")
    assert refusal.wait() == 1 and "-XX:CRaCCheckpointTo" in refusal.output()
    same.terminate()
    other = lab.start(["env", "SETTING=other", *restore])
    assert other.wait() == 1 and "SETTING" in other.output()


@pytest.mark.parametrize(("options", "answer"), [([], "2|0"), (["--rehearse"], "3|1")])
def test_a_callback_leaves_nothing_in_the_image_unless_that_is_allowed(site, options, answer):
    site.build(server(site, "callback"), ENOUGH, *options)
    assert "|".join(site.answer()[:2]) == answer


def test_the_first_image_stays_if_the_copy_cannot_be_saved(site):
    assert "The first image stays" in site.build(server(site, "child"), ENOUGH)
    assert site.answer()[0] == "2"


def test_a_copy_that_answers_otherwise_is_not_taken_for_the_original(site):
    output = site.build(server(site, "later on", "Flawed"), ENOUGH, status=1)
    assert f"of the rehearsal, {site.url} answered with status 204, where the original" in output
    assert not site.image.exists()
