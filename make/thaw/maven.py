# SPDX-License-Identifier: GPL-2.0-only
"""Builds Maven projects and fetches artifacts, with everything kept in the work directory."""

import re
from pathlib import Path

from thaw import bootjdk, files, overlay, packages, process, workdir
from thaw.config import Config
from thaw.report import BuildError

_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>thaw</groupId>
<artifactId>jars</artifactId><version>1</version><dependencies>{}</dependencies></project>"""
_COORDINATES = re.compile(r"(\w[\w.-]*):(\w[\w.-]*):(\w[\w.+-]*)")


def build(config: Config, project: Path) -> Path:
    """Packages a copy of the project if its content changed, and returns the copy's `target`."""
    project = project.resolve()
    if not (project / "pom.xml").is_file():
        raise BuildError(f"{project} has no pom.xml. Name the folder of a Maven project.")
    names = [n for n in files.walk(project, skip={"target", ".git"}) if not overlay.is_litter(n)]
    sources = {name: (project / name).read_bytes() for name in names}
    identity = files.digest(repr(sources).encode()).encode()

    # Every clone has the same name for the same project, and so finds it built.
    inside = project.is_relative_to(config.checkout)
    label = project.relative_to(config.checkout) if inside else project
    readable = re.sub(r"[^\w-]", "_", project.name)
    copy = config.work / "projects" / f"{readable}-{files.digest(bytes(label))[:8]}"
    stamp = copy.with_suffix(".stamp")
    with workdir.lock(config, "maven"):
        if files.read(stamp) != identity or not (copy / "target").is_dir():
            stamp.unlink(missing_ok=True)
            files.remove_tree(copy)
            for name, content in sources.items():
                files.write(copy / name, content, files.is_executable(project / name))
            run(config, f"Building {label}", ["package"], copy)
            process.output(["chmod", "-R", "a+rX", copy])
            files.write(stamp, identity)
    return copy / "target"


def artifact(config: Config, coordinates: str) -> Path:
    """Returns the jar GROUP:ARTIFACT:VERSION."""
    group, name, version = _split(coordinates)
    jar = config.work.joinpath("maven", *group.split("."), name, version, f"{name}-{version}.jar")
    if not jar.exists():
        with workdir.lock(config, "maven"):
            goal = [f"{_PLUGIN}:get", f"-Dartifact={coordinates}", "-Dtransitive=false"]
            run(config, f"Fetching {coordinates}", goal, config.work)
    return jar


def class_path(config: Config, coordinates: list[str]) -> str:
    """Returns the jars of these artifacts and of all that they need."""
    dependencies = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        "</dependency>".format(*_split(each))
        for each in coordinates
    )
    folder = config.work / "projects" / f"class-path-{files.digest(dependencies.encode())[:12]}"
    result = folder / "class-path"
    with workdir.lock(config, "maven"):
        if not result.exists():
            files.write(folder / "pom.xml", _POM.format(dependencies).encode())
            goal = [f"{_PLUGIN}:build-classpath", f"-Dmdep.outputFile={result}"]
            run(config, f"Fetching {', '.join(coordinates)}", goal, folder)
    return result.read_text()


def prime(config: Config, distribution: Path, project: dict[str, str]) -> Path:
    """Returns the repository, with all that the Maven of that archive needs to test a project."""
    folder = config.work / "projects" / f"primer-{files.digest(repr(project).encode())[:12]}"
    with workdir.lock(config, "maven"):
        if not (folder / "target/surefire-reports").exists():
            for name, text in project.items():
                files.write(folder / name, text.encode())
            process.output(["tar", "--strip-components=1", "-xf", distribution, "-C", folder])
            run(config, "Fetching Maven's plugins", ["test"], folder, str(folder / "bin/mvn"))
    return config.work / "maven"


def _split(coordinates: str) -> tuple[str, ...]:
    if not (found := _COORDINATES.fullmatch(coordinates)):
        raise BuildError(f"'{coordinates}' names no artifact. Write GROUP:ARTIFACT:VERSION.")
    return found.groups()


def build_examples(config: Config) -> None:
    target = build(config, config.checkout / "examples/service")
    files.link(config.build / "service.jar", target / "service.jar")


def run(config: Config, title: str, arguments: list[str], cwd: Path, mvn: str = "mvn") -> None:
    packages.install(config, packages.MAVEN)
    command = [mvn, "-q", "-B", f"-Dmaven.repo.local={config.work}/maven", *arguments]
    environment = process.environment(JAVA_HOME=str(bootjdk.find(config)))
    process.step(title, command, config.log("maven"), cwd, environment)
