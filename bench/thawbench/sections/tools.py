# SPDX-License-Identifier: GPL-2.0-only
"""Command-line tools from their images, beside their normal runs and JDK 25's AOT cache."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from thawbench import kernel_share, page_cache, report
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import procfs
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Command
from thawlab.unchanged import MAVEN_METHOD, TOOLS, install_maven, maven_project

_SOURCE = """import java.util.List;
class {name} {{ int sum(List<String> words) {{
  return words.stream().mapToInt(word -> word.length() + {number}).sum(); }} }}
"""
_RESTORED, _NORMAL, _AOT = "`jcrac run`", "Normal", "AOT cache"


@dataclass(frozen=True)
class _Tool:
    command: Command
    # The arguments and the files of the warm-up, and of the runs that are timed.
    warm_up: tuple[Command, dict[str, str]]
    timed: tuple[Command, dict[str, str]]
    limit: float
    options: tuple[str, ...] = ()


def _of_sources(command: Command, limit: float) -> _Tool:
    def sample(name: str) -> tuple[Command, dict[str, str]]:
        return [f"{name}.java"], {f"{name}.java": _SOURCE.format(name=name, number=len(name))}

    return _Tool(command, sample("Warm"), sample("Small"), limit)


def _one_line(lab: Lab, line: str = 'System.out.println("hello");') -> _Tool:
    source = lab.new_tree("source", {"Line.java": f"void main() throws Exception {{ {line} }}"})
    classes = lab.compile(source / "Line.java")
    lab.run(
        [lab.tool("jar"), "cfe", jar := classes / "line.jar", "Line", "-C", classes, "Line.class"]
    )
    return _Tool([lab.tool("java"), "-jar", jar], ([], {}), ([], {}), 0.25)


def _maven(lab: Lab) -> _Tool:
    mvn, *options = install_maven(lab)
    warm_up, timed = (([*options, "compile"], maven_project(name)) for name in ("warm", "small"))
    return _Tool([mvn], warm_up, timed, 0.3, (f"--method={MAVEN_METHOD}",))


def _within(lab: Lab, files: dict[str, str]) -> Command:
    """Returns the start of a command that runs in a new folder with these files."""
    return ["env", "-C", lab.new_tree("work", files), f"JAVA_HOME={lab.jdk}"]


def _measure(lab: Lab, plan: Plan, name: str, tool: _Tool) -> tuple[list[str], list[Target]]:
    report.progress(name)
    jcrac, image, aot = lab.tool("jcrac"), lab.new_path("image"), lab.new_path("aot")
    words, files = tool.warm_up
    build: Command = [jcrac, "build", image, "--tool", *tool.options, "--"]
    lab.run([*_within(lab, files), *build, *tool.command, *words])
    training = f"JAVA_TOOL_OPTIONS=-XX:AOTCacheOutput={aot}"
    lab.run([*_within(lab, files), training, *tool.command, *words])
    lab.run([*_within(lab, files), jcrac, "run", image, *words])
    os.sync()
    commands: dict[str, Command] = {
        _RESTORED: [jcrac, "run", image],
        _NORMAL: tool.command,
        _AOT: [f"JAVA_TOOL_OPTIONS=-XX:AOTCache={aot}", *tool.command],
    }
    times, (words, files) = defaultdict(list), tool.timed
    for side in interleave(plan.rounds, list(commands)):
        place = _within(lab, files)
        page_cache.load(image, aot)
        page_cache.touch_free_memory()
        process = lab.start([*place, *commands[side], *words])
        process.expect_exit()
        times[side].append(process.elapsed())
    row = [name, *(report.duration(times[side]) for side in commands)]
    return [*row, report.size([procfs.allocated_size(image)])], [
        Target(
            f"{name}: time to a normal run's",
            report.ratio(times[_RESTORED], times[_NORMAL]),
            tool.limit,
        ),
        Target(
            f"{name}: time to the AOT cache's", report.ratio(times[_RESTORED], times[_AOT]), 0.5
        ),
    ]


def _floor(lab: Lab, plan: Plan) -> None:
    """A twin of that program waits for its input, so that its copy can be looked at."""
    twin = _one_line(lab, 'System.out.println("hello"); System.in.read();')
    jcrac, image = lab.tool("jcrac"), Image(lab.new_path("image"), 0, 0)
    lab.run([*_within(lab, {}), jcrac, "build", image.folder, "--tool", "--", *twin.command])
    copy = lab.start(["bash", "-c", 'exec "$0" run "$1" < <(sleep 60)', jcrac, image.folder])
    copy.wait_for_output("hello")
    share = kernel_share.of_copy(lab, image, copy)
    floor = report.duration([share.time(with_exit=True) for _ in range(plan.rounds)])
    report.paragraph(f"One line: {share} {kernel_share.NAME}, until its exit: {floor}.")


def _look_up(lab: Lab, plan: Plan, tool: _Tool, folder: Path) -> None:
    sides = {"No variable": [], "`JDK_CRAC_TOOLS`, without its image": [f"JDK_CRAC_TOOLS={folder}"]}
    times = defaultdict(list)
    for side in interleave(plan.rounds * 10, list(sides)):
        process = lab.start(["env", *sides[side], *tool.command])
        process.expect_exit()
        times[side].append(process.elapsed())
    rows = ([side, report.figure(times[side], "ms", 1000, 1)] for side in sides)
    report.table(["A normal run of one line", "Time"], rows)


def run(lab: Lab, plan: Plan) -> None:
    tools = {
        "javac": _of_sources(TOOLS["javac"](lab), 0.25),
        "google-java-format": _of_sources(TOOLS["google-java-format"](lab), 0.06),
        "mvn -o compile": _maven(lab),
    }
    results = [_measure(lab, plan, name, tool) for name, tool in tools.items()]
    line = _one_line(lab)
    _look_up(lab, plan, line, lab.folder)
    results.append(_measure(lab, plan, "One line", line))
    _floor(lab, plan)
    report.paragraph(
        "Warmed on one small input, and run on another in a new folder, until the exit."
    )
    report.table(["Tool", _RESTORED, _NORMAL, _AOT, "Image"], (row for row, _ in results))
    report.targets(target for _, targets in results for target in targets)
