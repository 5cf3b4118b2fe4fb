# SPDX-License-Identifier: GPL-2.0-only
"""jcrac build --tool, and jcrac run."""

import shutil

import pytest

from thawlab.unchanged import TOOLS


def shell(site, folder, script, *arguments, status=0):
    """Runs a script in a folder, with jcrac as $0 and the image as $1."""
    jcrac = site.lab.tool("jcrac")
    process = site.lab.start(
        ["env", "-C", folder, "sh", "-c", script, jcrac, site.image, *arguments]
    )
    process.expect_exit(status)
    return process.output()


def build_errand(site, ending, *options, status=0):
    folder = site.lab.new_folder("built")
    (folder / "input").write_text("warm-up")
    command = [*options, "--", "java", "-cp", site.classes, "Errand", ending, "a b"]
    script = 'image=$1; shift; echo stale | OLD=old "$0" build "$image" --tool "$@"'
    output = shell(site, folder, script, *command, status=status)
    shutil.rmtree(folder)
    return output


@pytest.mark.parametrize("warm_up_ending", ["0", "return", "throw"])
def test_each_run_is_the_callers(lab, site, warm_up_ending):
    assert f"[{warm_up_ending}, a b] run 1 read s" in build_errand(site, warm_up_ending)
    script = 'image=$1; shift; echo fresh | CLASSPATH=/tmp NEW=new "$0" run "$image" "$@"'
    for ending, status in (("0", 0), ("42", 42), ("return", 0), ("throw", 1)):
        folder = lab.new_folder("used")
        (folder / "input").write_text("mine")
        output = shell(site, folder, script, ending, "--help", "", "@input", "é *", status=status)
        first, *rest = output.splitlines()
        arguments = f"[{ending}, --help, , @input, é *]"
        assert first == f"{arguments} run 2 read f in {folder} of mine with null new"
        assert (folder / "late").exists() == (ending == "return")
        thrown = 'Exception in thread "main" java.lang.IllegalStateException: thrown'
        assert rest[:1] == ([thrown] if ending == "throw" else [])


@pytest.mark.parametrize("ending", ["3", "return"])
def test_the_warm_up_can_be_repeated(lab, site, ending):
    assert ("ended with status 3" in build_errand(site, ending, "--runs=3")) == (ending == "3")
    lab.write("input", "")
    assert " run 4 " in shell(site, lab.folder, '"$0" run "$1" 0')


def test_what_is_no_tool_is_named(lab, site):
    assert "status 0 and no checkpoint" in build_errand(site, "halt", status=1)
    script = '"$0" build "$1" --tool -- java Missing'
    assert "status 1 and no checkpoint" in shell(site, lab.folder, script, status=1)
    script = '"$0" build "$1" --tool --timeout=1 -- sleep 600'
    assert "not ended after 1 seconds" in shell(site, lab.folder, script, status=1)
    site.build(site.server())
    assert "not built with --tool" in shell(site, lab.folder, '"$0" run "$1"', status=1)


def build_tool(site, name):
    source = site.lab.write("Warm.java", "class Warm { int one() { return 1; } }")
    site.jcrac("build", site.image, "--tool", "--", *TOOLS[name](site.lab), source).expect_exit()


def test_javac(lab, site):
    build_tool(site, "javac")
    for word in ("first", "second"):
        script = f"""echo 'class A {{ void main() {{ IO.println("{word}"); }} }}' > A.java
            "$0" run "$1" A.java && "$2" A"""
        assert shell(site, lab.new_folder("used"), script, lab.tool("java")) == f"{word}\n"
    script = 'echo "class B {" > B.java; "$0" run "$1" B.java'
    assert "B.java:1: error" in shell(site, lab.new_folder("used"), script, status=1)


def test_a_formatter_rewrites_the_callers_file(lab, site):
    build_tool(site, "google-java-format")
    before = (lab.folder / "Warm.java").read_text()
    script = """echo "class Warm{int x;}" | tee Warm.java | "$0" run "$1" -
        "$0" run "$1" -i Warm.java"""
    for _ in range(2):
        folder = lab.new_folder("used")
        assert shell(site, folder, script) == "class Warm {\n  int x;\n}\n"
        assert (folder / "Warm.java").read_text() == "class Warm {\n  int x;\n}\n"
    assert (lab.folder / "Warm.java").read_text() == before


@pytest.mark.parametrize("ending", ["", "System.exit(0);"])
def test_a_run_sets_up_no_logger_to_end(lab, ending):
    source = lab.new_folder("source") / "Brief.java"
    source.write_text(f"void main() {{ {ending} }}")
    jcrac, classes = lab.tool("jcrac"), lab.compile(source)
    lab.run([jcrac, "build", "brief", "--tool", "--", "java", "-cp", classes, "Brief"])
    output = lab.run(["env", "JAVA_TOOL_OPTIONS=-Xlog:class+load,crac", jcrac, "run", "brief"])
    assert "application callbacks" in output and "Logger" not in output
