# SPDX-License-Identifier: GPL-2.0-only
"""Tools as their makers ship them: on other inputs, in another directory, against normal runs."""

import re
import shutil

import pytest
from tool_site import Site

from thawlab import products
from thawlab.unchanged import MAVEN_METHOD, TOOLS, install_maven, maven_project

slow = pytest.mark.slow
WARM = {"Warm.java": "class Warm { int one() { return 1; } }\n"}
CHECKS = """<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker"><module name="TreeWalker"><module name="{}"/></module></module>
"""
PICOCLI = """
import java.nio.file.*;
import picocli.CommandLine;
@CommandLine.Command(name = "size")
public class Size implements java.util.concurrent.Callable<Integer> {
    @CommandLine.Option(names = "--twice") boolean twice;
    @CommandLine.Parameters Path file;
    public Integer call() throws Exception { return (int) Files.size(file) * (twice ? 2 : 1); }
    public static void main(String[] args) {
        System.exit(new CommandLine(new Size()).execute(args));
    }
}
"""
SPRING = """
package words;
import java.nio.file.*;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.*;
@org.springframework.boot.autoconfigure.SpringBootApplication
public class Words implements CommandLineRunner {
    @Value("${greeting:hello}") String greeting;
    public void run(String... args) throws Exception {
        IO.println(greeting + " " + Files.readString(Path.of(args[0])));
    }
    public static void main(String[] args) {
        SpringApplication application = new SpringApplication(Words.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setLogStartupInfo(false);
        application.run(args);
    }
}
"""


def without_notices(output):
    """The JVM gives these once in its life."""
    return re.sub(r"(?m)^WARNING: .*\n\n?", "", output)


@pytest.fixture
def site(lab):
    return Site(lab)


def compiled(site, name, source, jars):
    folder = site.folder({name: source})
    site.run(folder, ["javac", "-proc:none", "-cp", jars, "-d", "classes", name])
    return f"{folder}/classes:{jars}"


def test_javac(lab, site):
    site.build(["javac"], ["Warm.java"], WARM)
    for word in ("first", "second"):
        source = {"A.java": f'class A {{ String word = "{word}"; }}'}
        assert word.encode() in site.compare(["A.java"], source, is_warm=True).files["A.class"]
    broken = site.compare(["B.java"], {"B.java": "class B {"}, is_warm=True, typed=True)
    assert broken.status == 1 and "B.java:1: error" in broken.output
    user, script = {"U.java": "class U { Warm warm; }"}, f'CLASSPATH={site.sample} "$@"'
    assert site.compare(["U.java"], user, is_warm=True).status == 1
    assert site.compare(["U.java"], user, is_warm=True, script=script).status == 0


def test_google_java_format(lab, site):
    site.build(TOOLS["google-java-format"](lab), ["Warm.java"], WARM)
    mine, neat = {"Warm.java": "class Warm{int x;}"}, "class Warm {\n  int x;\n}\n"
    assert site.compare(["Warm.java"], mine, is_warm=True).output == neat
    site.compare(["-i", "Warm.java"], mine, is_warm=False)
    site.check(["-i", "Warm.java"], WARM)
    assert site.compare(["-i", "Warm.java"], mine, is_warm=True).files["Warm.java"] == neat.encode()
    assert (site.sample / "Warm.java").read_text() == WARM["Warm.java"]


@slow
def test_maven(lab, site):
    def clean(output):
        return re.sub(
            r"(?m)^.*(Total time|Finished at|Time elapsed).*\n", "", without_notices(output)
        )

    maven = install_maven(lab)
    skipping = [*maven[1:], "test", "-DskipTests"]
    site.build(maven[:1], skipping, maven_project("warm"), f"--method={MAVEN_METHOD}")
    failing = maven_project("mine", passes=False)
    keep = '"$@"; status=$?; rm -rf target/maven-status target/surefire*; exit $status'
    how = {"script": keep, "clean": clean, "typed": True}
    run = site.compare(skipping, failing, is_warm=True, **how)
    assert "Building mine" in run.output and "target/classes/Mine.class" in run.files
    assert site.compare(skipping[:-1], failing, is_warm=False, **how).status == 1
    site.check(skipping[:-1], maven_project("checked"))
    assert site.compare(skipping[:-1], failing, is_warm=True, **how).status == 1


@slow
def test_kotlinc(site):
    jars = products.class_path("org.jetbrains.kotlin:kotlin-compiler:2.4.21")
    library = products.artifact("org.jetbrains.kotlin:kotlin-stdlib:2.4.21")
    tool = ["java", "-cp", jars, "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"]
    options = ["-no-stdlib", "-no-reflect", "-cp", library]
    site.build(tool, [*options, "Warm.kt"], {"Warm.kt": "fun one() = 1"})
    shutil.rmtree(site.sample)
    # It keeps paths of its directory, so only runs there are restored.
    how = {"is_warm": True, "clean": without_notices, "folder": site.sample}
    site.compare([*options, "Mine.kt"], {"Mine.kt": ""}, is_warm=False, clean=without_notices)
    assert (
        "MineKt.class"
        in site.compare([*options, "Mine.kt"], {"Mine.kt": "fun two() = 2"}, **how).files
    )
    assert site.compare([*options, "Bad.kt"], {"Bad.kt": "fun ("}, **how).status == 1


@slow
def test_groovy(site):
    tool = [
        "java",
        "-cp",
        products.class_path("org.apache.groovy:groovy:5.1.3"),
        "groovy.ui.GroovyMain",
    ]
    show = "println(System.getProperty('flag'))"
    site.build(tool, ["-Dflag=warm", "Warm.groovy"], {"Warm.groovy": show})
    site.check(["Warm.groovy"], {"Warm.groovy": show})
    assert (
        site.compare(["Mine.groovy"], {"Mine.groovy": f"{show}; println(2)"}, is_warm=True).output
        == "null\n2\n"
    )


@slow
def test_clojure(site):
    tool = ["java", "-cp", products.class_path("org.clojure:clojure:1.12.7"), "clojure.main"]
    site.build(tool, ["warm.clj"], {"warm.clj": "(println @(future 1)) (System/exit 0)"})
    late = '(future (Thread/sleep 200) (spit "late" "done") (System/exit 5))'
    run = site.compare(["mine.clj"], {"mine.clj": late}, is_warm=True)
    assert (run.status, run.files["late"]) == (5, b"done")


@slow
def test_checkstyle(site):
    jars = products.class_path("com.puppycrawl.tools:checkstyle:12.3.1")
    tool = ["java", "-cp", jars, "com.puppycrawl.tools.checkstyle.Main"]
    site.build(
        tool, ["-c", "rules.xml", "Warm.java"], {**WARM, "rules.xml": CHECKS.format("TypeName")}
    )
    for rule, status in (("TypeName", 0), ("MagicNumber", 1)):
        files = {"A.java": "class A { int f() { return 42; } }", "rules.xml": CHECKS.format(rule)}
        assert site.compare(["-c", "rules.xml", "A.java"], files, is_warm=True).status == status


@slow
def test_a_picocli_tool(site):
    jars = compiled(site, "Size.java", PICOCLI, products.class_path("info.picocli:picocli:4.7.7"))
    site.build(["java", "-cp", jars, "Size"], ["--twice", "Warm.txt"], {"Warm.txt": ""})
    assert site.compare(["--twice", "A.txt"], {"A.txt": "abc"}, is_warm=True).status == 6
    assert site.compare(["A.txt"], {"A.txt": "abc"}, is_warm=False).status == 3


@slow
def test_a_spring_boot_tool(site):
    jars = products.class_path("org.springframework.boot:spring-boot-starter:4.2.0")
    tool = ["java", "-cp", compiled(site, "Words.java", SPRING, jars), "words.Words"]
    site.build(tool, ["Warm.txt"], {"Warm.txt": "warm"})
    assert site.compare(["A.txt"], {"A.txt": "mine"}, is_warm=True).output == "hello mine\n"
    files = {"A.txt": "mine", "application.properties": "greeting=hola"}
    assert site.compare(["A.txt"], files, is_warm=True).output == "hola mine\n"


def test_the_example_of_a_hook(lab, site):
    site.image = lab.folder / ".jcrac/format"
    options = ["--set-exit-if-changed", "--dry-run", "Sample.java"]
    site.build(TOOLS["google-java-format"](lab), options, {"Sample.java": "class Sample {}\n"})
    hook = lab.copy_in(products.CHECKOUT / "examples/pre-commit/pre-commit")
    site.variables.append(f"HOME={lab.folder}")
    project = site.folder({"a b/A.java": "class A{int x;}"})
    site.run(project, [], f"git init -q && install {hook} .git/hooks && git add .")
    commit = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-qm",
        "A",
    ]
    refused, has_restored = site.restores(project, commit)
    assert (refused.wait(), refused.output(), has_restored) == (1, "a b/A.java\n", True)
    (project / "a b/A.java").write_text("class A {}\n")
    site.run(project, [*commit, "--all"])
