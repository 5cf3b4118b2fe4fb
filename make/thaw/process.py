# SPDX-License-Identifier: GPL-2.0-only
"""Runs other programs: in a controlled environment, with progress, and with a useful failure."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from thaw.report import BuildError, say

Command = Sequence[str | Path]

_KEPT_FOR_COMPILERS = ("PATH", "HOME", "TMPDIR", "USER", "LOGNAME")
_DROPPED_ALWAYS = {
    *("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "CONF", "SPEC"),
    *("ARGS", "FILES", "MESSAGE", "PATCH", "TEST", "PYTHONPATH"),
    *("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"),
}
_OPENJDK_FAILURE_SUMMARY = "=== Output from failing command(s) repeated here ==="


def environment(**extra: str) -> dict[str, str]:
    """Returns the user's environment, less what steers make or a JVM."""
    return {k: v for k, v in os.environ.items() if k not in _DROPPED_ALWAYS} | extra


def bare_environment(**extra: str) -> dict[str, str]:
    """Returns a minimal environment: makefiles take any variable, such as ARCH, as an order."""
    kept = {name: os.environ[name] for name in _KEPT_FOR_COMPILERS if name in os.environ}
    return kept | {"LC_ALL": "C.UTF-8"} | extra


def show(command: Command) -> str:
    return shlex.join(map(str, command))


def output(command: Command, cwd: Path | None = None) -> str:
    """Runs a short command and returns its standard output."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env=environment(LC_ALL="C"),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode != 0:
        raise BuildError(f"`{show(command)}` failed:\n{result.stderr.strip()}")
    return result.stdout


def step(
    title: str,
    command: Command,
    log: Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    detail: Callable[[], str] | None = None,
) -> None:
    """Runs a long command into a log. Progress is `detail()`, else the log's last line."""
    say(title)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"+ {show(command)}\n")
    with (
        log.open("ab") as sink,
        subprocess.Popen(
            command,
            cwd=cwd,
            env=environment() if env is None else env,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=subprocess.STDOUT,
        ) as child,
    ):
        _watch(child, lambda: (detail and detail()) or _lines(log)[-1])
    if child.returncode != 0:
        raise BuildError(
            f"{title} failed with status {child.returncode}:\n{_cause(log)}\nFull log: {log}"
        )


def _watch(child: subprocess.Popen[bytes], detail: Callable[[], str]) -> None:
    terminal = sys.stderr.isatty()
    start = time.monotonic()
    while True:
        try:
            child.wait(1 if terminal else 30)
            break
        except subprocess.TimeoutExpired:
            minutes, seconds = divmod(int(time.monotonic() - start), 60)
            line = f"  {minutes}:{seconds:02} {detail()}"
            if terminal:
                width = shutil.get_terminal_size().columns - 1
                print(f"\r\033[K{line[:width]}", end="", file=sys.stderr, flush=True)
            else:
                say(line[:160])
    if terminal:
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def _lines(log: Path) -> list[str]:
    return log.read_text(errors="replace").strip().splitlines()


def _cause(log: Path) -> str:
    lines = _lines(log)
    if _OPENJDK_FAILURE_SUMMARY in lines:
        return "\n".join(lines[lines.index(_OPENJDK_FAILURE_SUMMARY) :][:80])
    return "\n".join(lines[-40:])
