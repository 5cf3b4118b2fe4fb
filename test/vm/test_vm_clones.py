# SPDX-License-Identifier: GPL-2.0-only
"""One JVM with no option at all, in a real guest: held, snapshotted, and resumed in clones."""

import shutil
import time
from dataclasses import dataclass

import pytest

from thawvm import machine, system
from thawvm.app import App

CHEAP = ["threadLocal", "math", "random", "splittable", "algorithm"]
SECURE = ["secure", "drbg", "sha1prng", "uuid"]
CLONES = ["same-guid-1", "same-guid-2", "new-guid"]
DAY = 24 * 60 * 60
WARM_UP_ROUNDS = 5


@dataclass(frozen=True)
class Original:
    as_is: machine.Snapshot
    held: machine.Snapshot
    report: str
    state: dict[str, str]
    next_draw: dict[str, str]
    """What it drew right after the snapshot `as_is`."""


@dataclass(frozen=True)
class Clone:
    started: float
    state: dict[str, str]
    draw: dict[str, str]
    heap: dict[str, str]


def compile_generators(app):
    """Compiled code has no check for a restore until the first checkpoint discards it."""
    for _ in range(WARM_UP_ROUNDS):
        classes = app.ask("warm")
        code = app.jcmd("Compiler.codelist")
        missing = [name for name in CHEAP + SECURE if f"{classes[name]}.getAsLong" not in code]
        if not missing:
            return
    pytest.fail(f"these generators were never compiled: {missing}")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshots")
    with machine.boot(machine.Settings(system.build())) as guest:
        app = App(guest)
        app.start()
        app.ask("churn 140")
        compile_generators(app)
        as_is = guest.snapshot(folder / "as-is")
        next_draw = app.ask("draw")
        state = app.ask("state")
        report = app.hold()
        held = guest.snapshot(folder / "held")
    yield Original(as_is, held, report, state, next_draw)
    shutil.rmtree(folder)


def run_clone(snapshot, name):
    started = time.time()
    new_guid = name == "new-guid"
    with machine.clone(snapshot, new_guid) as guest:
        app = App(guest)
        arguments = [f"-Dclone={name}", f"env=CLONE={name.upper()}"]
        # The others get no help: no new GUID, no entropy, and not even the time.
        if new_guid:
            app.set_clock()
            guest.run(f"date -s @$(($(date +%s) + {DAY}))")
            arguments.append("entropy=from-the-host")
        app.resume(*arguments)
        return Clone(started, app.ask("state"), app.ask("draw"), app.ask("verify"))


@pytest.fixture(scope="module")
def clones(original):
    return {name: run_clone(original.held, name) for name in CLONES}


def test_the_jvm_has_no_privileges(original):
    assert original.state["user"] == "app"


def test_the_snapshot_shrinks(original):
    assert "Zeroed: heap" in original.report
    assert original.held.non_zero < 0.75 * original.as_is.non_zero


@pytest.mark.parametrize("name", CLONES)
def test_callbacks_run_once_and_see_the_new_settings(clones, name):
    assert clones[name].state["callbacks"] == f"before,after:{name}:{name.upper()}"


@pytest.mark.parametrize("name", CLONES)
def test_the_application_sees_the_new_settings(clones, name):
    state = clones[name].state
    assert (state["property"], state["variable"]) == (name, name.upper())


@pytest.mark.parametrize("name", CLONES)
def test_live_data_survives(clones, name):
    assert clones[name].heap == {"intact": "true"}


@pytest.mark.parametrize("generator", CHEAP + SECURE)
def test_no_generator_repeats(clones, generator):
    assert len({clone.draw[generator] for clone in clones.values()}) == len(CLONES)


def test_a_seeded_generator_keeps_its_sequence(clones):
    assert len({clone.draw["seeded"] for clone in clones.values()}) == 1


def test_generators_repeat_without_a_checkpoint(original):
    with machine.clone(original.as_is) as guest:
        draw = App(guest).ask("draw")
    for generator in [*CHEAP, "drbg", "sha1prng"]:
        assert draw[generator] == original.next_draw[generator], generator


def test_nano_time_never_goes_back(original, clones):
    for clone in clones.values():
        assert int(clone.state["nanos"]) > int(original.state["nanos"])


def test_both_clocks_follow_the_wall_clock_of_the_clone(original, clones):
    clone = clones["new-guid"]
    # The RTC and `date` each drop a fraction of a second.
    assert int(clone.state["millis"]) / 1e3 >= clone.started + DAY - 3
    assert (int(clone.state["nanos"]) - int(original.state["nanos"])) / 1e9 >= DAY - 3
