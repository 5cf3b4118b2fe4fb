# SPDX-License-Identifier: GPL-2.0-only
"""jcrac build --tool, jcrac run and JDK_CRAC_TOOLS, on tools of our own."""

import json
import shutil

import pytest
from tool_site import HERE, ON_TERMINAL


def build_errand(site, ending, *options, status=0):
    tool, script = ["java", "-cp", site.classes, "Errand"], 'echo stale | OLD=old "$@"'
    return site.build(
        tool, [ending, "a b.txt"], {"input": "warm-up"}, *options, status=status, script=script
    )


@pytest.mark.parametrize("warm_up_ending", ["0", "return", "throw"])
def test_each_run_is_the_callers(site, warm_up_ending):
    assert f"[{warm_up_ending}, a b.txt] read s" in build_errand(site, warm_up_ending)
    shutil.rmtree(site.sample)
    script = 'echo fresh | CLASSPATH=/tmp NEW=new "$@"'
    run = site.compare(
        [warm_up_ending, "é *.txt", "x/y"], {"input": "mine"}, is_warm=True, script=script
    )
    assert (
        f"[{warm_up_ending}, é *.txt, x/y] read f in " in run.output
        and "mine with null new" in run.output
    )
    assert site.compare(["42", "--help"], {"input": ""}, is_warm=False).status == 42


def test_the_warm_up_can_be_repeated(site):
    counting = ["java", "-cp", site.classes, "Habits"]
    assert "run 3" in site.build(counting, ["count"], {}, "--runs=3", "--no-trial")
    assert "ended with status 3" in build_errand(site, "3")
    assert site.compare(["3"], {"input": ""}, is_warm=True).status == 3


def test_what_is_no_tool_is_named(site):
    assert "status 0 and no checkpoint" in build_errand(site, "halt", status=1)
    assert "status 1 and no checkpoint" in site.build(["java", "Missing"], [], {}, status=3)
    assert "not ended after 1 seconds" in site.build(
        ["sleep", "600"], [], {}, "--timeout=1", status=1
    )
    assert "has not called a.B.c" in build_errand(site, "0", "--method=a.B.c", status=3)


def test_a_property_of_the_warm_up_is_gone_and_options_need_a_check(site):
    site.build_habit(["property", "-Dskip", "A.txt"], {"A.txt": ""})
    assert site.compare(["property", "-Dskip", "B.txt"], {}, is_warm=True).output == "skip true\n"
    assert site.compare(["property", "B.txt"], {}, is_warm=False).output == "skip null\n"
    assert "now serves these options" in site.check(["property", "A.txt"], {})
    assert site.compare(["property", "B.txt"], {}, is_warm=True).output == "skip null\n"
    assert site.compare(["property", "B.txt"], {}, is_warm=True, typed=True).output == "skip null\n"


def test_a_file_that_the_tool_has_kept_is_compared(lab, site):
    rules, other = lab.write("rules.txt", "old"), lab.write("other.txt", "old")
    site.build_habit(["rules", rules])
    assert site.compare(["rules", rules], {}, is_warm=True).output == "old\n"
    assert f"has kept what it read from {rules}" in site.check(["rules", other], {}, status=1)
    other.write_text("other")
    assert site.compare(["rules", other], {}, is_warm=False).output == "other\n"
    rules.write_text("new")
    assert site.compare(["rules", rules], {}, is_warm=False).output == "new\n"
    told = site.run(site.sample, [site.jcrac, "run", site.image, "rules", rules], ON_TERMINAL)
    assert told.splitlines()[1:] == ["new"] and "normal run" in told and "rules.txt" in told


def test_a_tool_that_holds_its_directory_serves_only_that(site):
    assert "A run outside" in site.build_habit(
        ["home", "A.txt"], {"sub/A.txt": "first", "sub/B.txt": "second"}
    )
    assert site.compare(["home", "B.txt"], {"sub/B.txt": "mine"}, is_warm=False).output == "mine\n"
    run, has_restored = site.restores(site.sample, [site.jcrac, "run", site.image, "home", "B.txt"])
    assert has_restored and run.output() == "second\n"
    assert "a run in a copy could change" in site.check(["home", "-v", "A.txt"], {}, status=1)


def test_a_file_that_the_tool_has_kept_by_its_path_is_compared_in_its_directory(site):
    site.build_habit(["cache", "A.txt"], {"A.txt": "old"})
    assert site.compare(["cache", "A.txt"], {"A.txt": "mine"}, is_warm=True).output == "mine\n"
    (site.sample / "A.txt").write_text("new")
    assert site.run(site.sample, [site.jcrac, "run", site.image, "cache", "A.txt"]) == "new\n"


def test_a_subcommand_is_no_operand_although_a_directory_has_its_name(site):
    site.build_habit(["property", "A.txt"], {"A.txt": ""})
    for word in ("clean", "cleanAll", "a.b:c"):
        site.compare(["property", word], {"clean/file": ""}, is_warm=False)


def test_descriptors_are_the_callers(site):
    site.build_habit(["copy", "In.txt", "Out.txt"], {"In.txt": "warm"})
    script = '"$@" 3< <(echo piped) 4> mine'
    run = site.compare(["copy", "/dev/fd/3", "/dev/fd/4"], {}, is_warm=True, script=script)
    assert run.files == {"mine": b"piped\n"}
    assert (
        site.compare(
            ["copy", "In.txt", "/dev/fd/4"], {"In.txt": ""}, is_warm=True, script='"$@" 4>&1'
        ).status
        == 0
    )


@pytest.mark.parametrize("habit", ["delete", "hook", "pool"])
def test_a_run_ends_as_a_normal_one(site, habit):
    site.build_habit([habit, "Warm.txt"], {"Warm.txt": "sample"})
    assert (site.sample / "Warm.txt").exists() == (habit != "delete")
    run = site.compare([habit, "Mine.txt"], {"Warm.txt": "kept", "Mine.txt": ""}, is_warm=True)
    assert run.files == {
        "Warm.txt": b"kept",
        **({} if habit == "delete" else {"Mine.txt": habit.encode()}),
    }


def test_a_run_under_another_locale_opens_its_files(site):
    site.build_habit(["copy", "In.txt", "Out.txt"], {"In.txt": ""}, script='LANG=C "$@"')
    assert site.compare(["copy", "é.txt", "Out.txt"], {"é.txt": "é"}, is_warm=False).status == 0


def test_a_password_is_hidden_on_a_terminal(site):
    site.build_habit(["prompt"])
    output = site.compare(["prompt"], {}, is_warm=True, script=ON_TERMINAL).output
    assert "typed true" in output and "hunter2" not in output


def test_a_new_version_runs(lab, site):
    def release(name, text):
        source = site.folder({"Tool.java": f'void main() {{ IO.println("{text}"); }}'})
        site.run(source, ["javac", "Tool.java"])
        site.run(source, ["jar", "cf", name, "Tool.class"])

    first, second = lab.new_folder("v"), lab.new_folder("v")
    release(first / "b.jar", "one")
    release(second / "b.jar", "two")
    (current := lab.folder / "current").symlink_to(first)
    script = lab.write("tool", f'#!/bin/sh\nexec java -cp "$(readlink -f {current})/*" Tool "$@"\n')
    script.chmod(0o755)
    site.build([script], [], {})
    for typed in (False, True):
        assert site.compare([], {}, is_warm=True, typed=typed).output == "one\n"
    release(first / "a.jar", "joined")
    site.compare([], {}, is_warm=False)
    current.unlink()
    current.symlink_to(second)
    assert site.compare([], {}, is_warm=False).output == "two\n"


def test_a_recompiled_class_and_unusual_options_still_run(lab, site):
    site.classes = lab.compile(HERE / "Habits.java")
    site.build_habit(["property", "A.txt"])
    unusual = 'JAVA_TOOL_OPTIONS=-XX:+UseParallelGC "$@"'
    assert site.compare(["property", "A.txt"], {}, is_warm=False, script=unusual).status == 0
    source = lab.write(
        "Habits.java", (HERE / "Habits.java").read_text().replace('"skip "', '"pass "')
    )
    lab.run([lab.tool("javac"), "-d", site.classes, source])
    assert site.compare(["property", "A.txt"], {}, is_warm=False).output == "pass null\n"


@pytest.mark.parametrize(
    ("habit", "difference"),
    [("count", "'run 2', where a normal run has 'run 1'"), ("litter", "./later")],
)
def test_a_build_fails_if_a_restored_run_differs(site, habit, difference):
    assert difference in site.build_habit([habit], status=1)
    assert not site.image.exists()


def test_what_differs_between_normal_runs_does_not_count(site):
    site.tool = ["java", "-cp", site.classes, "Habits"]
    output = site.build(site.tool, ["clock"], {}, "--json", script='"$@" 2> /dev/null')
    assert json.loads(output)["proved"]
    assert "its output has 'run 2'" in site.check(["count"], {}, status=1)
    assert site.compare(["count"], {}, is_warm=False).output == "run 1\n"


def test_without_a_trial_only_the_same_words_are_served(site):
    site.tool = ["java", "-cp", site.classes, "Habits"]
    site.build(site.tool, ["property", "A.txt"], {}, "--no-trial")
    site.compare(["property", "A.txt"], {}, is_warm=True)
    site.compare(["property", "B.txt"], {}, is_warm=False)


def test_a_launcher_writes_nothing_to_the_tools(site):
    site.build_habit(["property", "A.txt"])
    before = {path: path.stat().st_mtime_ns for path in site.tools.rglob("*")}
    site.compare(["property", "A.txt"], {}, is_warm=True, typed=True)
    site.tool = ["java", "-cp", site.classes, "Errand"]
    site.compare(["0"], {"input": ""}, is_warm=False, typed=True)
    assert {path: path.stat().st_mtime_ns for path in site.tools.rglob("*")} == before


def test_a_sample_that_is_too_large_is_refused(site):
    script = 'truncate -s 1G large; "$@"'
    assert "small sample" in site.build_habit(["property", "A.txt"], status=1, script=script)
