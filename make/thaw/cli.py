# SPDX-License-Identifier: GPL-2.0-only
"""The command line: `python3 -m thaw COMMAND`, which the Makefile and `configure` call."""

import argparse
import os
import shlex
from pathlib import Path

from thaw import bench, edits, lint, maven, portable, suites, targets, workdir, zdtm
from thaw import config as configuration
from thaw.config import Config
from thaw.report import BuildError, say

_COMMANDS: dict[str, list[str]] = {
    "configure": [],
    "jdk": [],
    "fastdebug": [],
    "criu": [],
    "criu-stock": [],
    "examples": [],
    "dist": [],
    "assemble": [],
    "patches": ["--patch", "--message", "--files"],
    "discard-edits": ["--files"],
    "test": [],
    **{f"test-{suite}": ["--select"] for suite in suites.NAMES},
    "test-zdtm": [],
    "lint": [],
    "format": [],
    "bench": ["--args"],
    "bench-vm": ["--args"],
    "demo": [],
    "maven": ["folder"],
    "artifact": ["coordinates"],
}


def main(arguments: list[str]) -> int:
    # Tests run what is built as another user.
    os.umask(0o022)
    try:
        if arguments[:1] == ["configure"]:
            _configure(arguments[1:])
            return 0
        options = _parser().parse_args(arguments)
        config = portable.where_possible(configuration.load(configuration.CHECKOUT))
        workdir.prepare(config)
        return _run(config, options)
    except (BuildError, OSError) as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        say("Interrupted. The next run goes on from here.")
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m thaw", epilog="See `make help`.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, parameters in _COMMANDS.items():
        command = commands.add_parser(name)
        for parameter in parameters:
            command.add_argument(parameter, default="")
    return parser


def _configure(arguments: list[str]) -> None:
    config = configuration.parse(configuration.CHECKOUT, arguments)
    workdir.prepare(config)
    configuration.save(config)
    say(f"Configured, with the work directory {config.work}")


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise BuildError(f"Cannot split `{text}` into words: {error}. Check its quotes.") from error


def _run(config: Config, options: argparse.Namespace) -> int:
    match options.command:
        case "jdk":
            targets.build_for_target(config)
        case "fastdebug":
            targets.build_variant(config, "fastdebug")
        case "criu":
            targets.build_criu(config)
        case "criu-stock":
            targets.build_stock_criu(config)
        case "examples":
            maven.build_examples(config)
        case "dist":
            targets.build_archive(config, config.target)
        case "assemble":
            targets.assemble_trees(config)
        case "patches":
            with workdir.lock(config):
                edits.save(config, options.patch, options.message, _words(options.files))
        case "discard-edits":
            with workdir.lock(config):
                edits.discard(config, _words(options.files))
        case "test":
            return 0 if suites.run(config, suites.DEFAULT, []) else 1
        case command if (suite := command.removeprefix("test-")) in suites.NAMES:
            return 0 if suites.run(config, [suite], _words(options.select)) else 1
        case "test-zdtm":
            return 0 if zdtm.run(config) else 1
        case "lint":
            return 0 if lint.run(config) else 1
        case "format":
            lint.reformat(config)
        case "bench":
            return bench.benchmark(config, _words(options.args))
        case "bench-vm":
            return bench.virtual_machines(config, _words(options.args))
        case "demo":
            return bench.demo(config)
        case "maven":
            print(maven.build(config, Path(options.folder)))
        case "artifact":
            print(maven.artifact(config, options.coordinates))
    return 0
