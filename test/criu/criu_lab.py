# SPDX-License-Identifier: GPL-2.0-only
"""Starts workload.c, dumps it with real CRIU, and restores it with that or the engine."""

import contextlib
import itertools
import os
import re
import select
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from thawlab.lab import NOBODY

BUILD = Path(__file__).resolve().parents[2] / "build"
PAGE = 4096
ZEROS = 0
CHANNEL = 199
"""The descriptor on which restore_dump.c leaves its message."""
TIMEOUT = 30
"""Only a test that fails waits this long."""


class Failed(Exception):
    """CRIU or the workload failed. The message has what they said."""


@dataclass(frozen=True)
class Region:
    """Pages of the workload's memory. A slice counts in pages."""

    start: int
    pages: int

    def __getitem__(self, part):
        first, last, _ = part.indices(self.pages)
        return Region(self.start + first * PAGE, last - first)

    def __str__(self):
        return f"{self.start} {self.pages}"

    @property
    def end(self):
        return self.start + self.pages * PAGE


@dataclass(frozen=True)
class Mapping:
    start: int
    end: int
    protection: str
    path: str
    kib: dict[str, int]
    flags: set[str]


class Workload:
    """A running workload.c. Any method that is not defined here is one of its commands."""

    def __init__(self, process, pid, log, prefix=""):
        self.process, self.pid, self.log, self.prefix = process, pid, log, prefix
        self.children = []
        self.leftover = None
        """What the engine's restorer has left in its memory."""

    def __getattr__(self, command):
        return lambda *arguments: self.ask(command, *arguments)

    def ask(self, *words):
        line = self.prefix + " ".join(map(str, words))
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{line}\n".encode())
        assert select.select([self.process.stdout], [], [], TIMEOUT)[0], f"`{line}` hangs"
        answer = self.process.stdout.readline().decode()
        if not answer:
            self.process.wait(TIMEOUT)
        if not re.fullmatch(r"-?\d+\n", answer):
            raise Failed(f"`{line}`: {answer or 'no answer'}\n{self.log.read_text()}")
        return int(answer)

    def map(self, pages, kind="private", *path, seed=None):
        region = Region(self.ask(f"map_{kind}", pages, *path), pages)
        if seed is not None:
            self.fill(region, seed)
        return region

    def fork(self):
        self.children.append(self.start_child())
        return self.child

    @property
    def child(self):
        return Workload(self.process, None, self.log, "child ")

    def mappings(self, region=None):
        """Returns those that overlap the region."""
        found = []
        for line in Path(f"/proc/{self.pid}/smaps").read_text().splitlines():
            if head := re.match(r"(\w+)-(\w+) (\S+) \S+ \S+ \S+ *(.*)", line):
                start, end = int(head[1], 16), int(head[2], 16)
                found.append(Mapping(start, end, head[3], head[4], {}, set()))
            elif line.startswith("VmFlags:"):
                found[-1].flags.update(line.split()[1:])
            elif size := re.fullmatch(r"(\w+): +(\d+) kB", line):
                found[-1].kib[size[1]] = int(size[2])
        return [m for m in found if not region or (m.start < region.end and region.start < m.end)]

    def pages_counted_as(self, field, region):
        return sum(m.kib[field] for m in self.mappings(region)) * 1024 // PAGE

    def pages_from_image(self, region):
        mapped = (m for m in self.mappings(region) if "/pages-" in m.path)
        return sum(min(m.end, region.end) - max(m.start, region.start) for m in mapped) // PAGE

    def maps_image_at(self, region):
        # CRIU's pipes cut memory into pieces at arbitrary places, and a short piece is copied.
        return self.pages_from_image(region) > region.pages * 3 // 4

    def protections(self, region):
        return {mapping.protection for mapping in self.mappings(region)}

    def descriptors(self):
        return {int(fd.name): os.readlink(fd) for fd in Path(f"/proc/{self.pid}/fd").iterdir()}


@dataclass
class Image:
    folder: Path
    pid: int = 0
    stdio: tuple[str, ...] = ()
    output: str = ""
    leftover: Region | None = None

    @property
    def page_files(self):
        return sorted(self.folder.glob("pages-*.img"))

    @property
    def pages(self):
        return sum(file.stat().st_size for file in self.page_files) // PAGE

    @property
    def holes(self):
        """The number of pages that take no room."""
        return self.pages - sum(map(_data_bytes, self.page_files)) // PAGE


def _data_bytes(path):
    total = end = 0
    # Seeking fails when no data is left.
    with path.open("rb") as file, contextlib.suppress(OSError):
        while True:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
            end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
            total += end - start
    return total


class Lab:
    """One test's processes and files. With `new_pids`, none of them has a privilege."""

    def __init__(self, folder, programs, new_pids):
        self.folder, self.programs, self.new_pids = folder, programs, new_pids
        self.user = {}
        if new_pids and os.geteuid() == 0:
            self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self.mode = ["--new-pids", *(f"--keep-fd={fd}" for fd in range(3))] if new_pids else []
        self._processes, self._orphans = [], []
        self._numbers = itertools.count()
        self._own(folder)

    def close(self):
        for process in self._processes:
            process.kill()
            with process:
                pass
        for pid in self._orphans:
            # The pid is ours for as long as it names a child that nobody has waited for.
            with contextlib.suppress(ChildProcessError):
                if os.waitpid(pid, os.WNOHANG)[0] == 0:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)

    def _own(self, path):
        if self.user:
            os.chown(path, NOBODY, NOBODY)
        return path

    def file(self, content, mode=0o644):
        path = self.folder / f"file-{next(self._numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        path.chmod(mode)
        return self._own(path)

    def ranges(self, policies):
        """Returns the option that gives each region its policy."""
        ordered = sorted(policies.items(), key=lambda item: item[0].start)
        lines = (f"{region.start:x}-{region.end:x} {policy}\n" for region, policy in ordered)
        return f"--memory-ranges={self.file(''.join(lines))}"

    def new_image(self):
        folder = self.folder / f"image-{next(self._numbers)}"
        folder.mkdir()
        return Image(self._own(folder))

    def spawn(self, command, stderr=None, **options):
        defaults = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        process = subprocess.Popen(
            list(map(str, command)),
            stderr=stderr or subprocess.STDOUT,
            cwd=self.folder,
            start_new_session=True,
            **(defaults | self.user | options),
        )
        self._processes.append(process)
        return process

    def command(self, action, image, *options, criu="criu"):
        return [self.programs / criu, action, "--no-default-config", "-D", image.folder, *options]

    def run(self, command, **options):
        process = self.spawn(command, **options)
        output = process.communicate(timeout=TIMEOUT)[0].decode()
        if process.returncode != 0:
            raise Failed(f"status {process.returncode}\n{output}")
        return output

    def serve(self, action, image, *options):
        """Starts one of CRIU's daemons, and returns when it is ready."""
        reader, writer = os.pipe()
        command = self.command(action, image, f"--status-fd={writer}", *options)
        daemon = self.spawn(command, pass_fds=[writer])
        os.close(writer)
        with open(reader, "rb") as status:
            assert status.read(1) == b"\0", daemon.stdout.read().decode()
        return daemon

    def start(self, wrapper=(), **options):
        process = self.spawn([*wrapper, self.programs / "workload"], subprocess.DEVNULL, **options)
        workload = Workload(process, process.pid, Path(os.devnull))
        workload.own_tid()
        return workload

    @contextlib.contextmanager
    def dumping(self, workload, image=None, ends=True):
        """Surrounds a dump: notes what a restore needs, and frees the pids afterwards."""
        image = image or self.new_image()
        image.pid, image.stdio = workload.pid, tuple(workload.descriptors()[fd] for fd in (0, 1))
        image.leftover = workload.leftover
        self._orphans += workload.children
        yield image
        if ends:
            if workload.process.pid == workload.pid:
                workload.process.wait(TIMEOUT)
            else:
                os.waitpid(workload.pid, 0)
            for pid in workload.children:
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, 0)

    def dump(self, workload, *options, image=None, action="dump", criu="criu", **spawn):
        ends = action == "dump" and "--leave-running" not in options
        with self.dumping(workload, image, ends) as image:
            options = ("--tree", workload.pid, *self.mode, *options)
            image.output = self.run(self.command(action, image, *options, criu=criu), **spawn)
        return image

    def restore(self, image, *options, criu="criu", wrapper=(), **spawn):
        """Returns the restored workload once it answers."""
        if self.new_pids:
            command = [*wrapper, *self._restorer_command(image, options)]
        else:
            inherited = (f"--inherit-fd=fd[{fd}]:{name}" for fd, name in enumerate(image.stdio))
            options = ("--restore-detached", *inherited, *options)
            command = [*wrapper, *self.command("restore", image, *options, criu=criu)]
        log = self.file("")
        with log.open("wb") as stderr:
            process = self.spawn(command, stderr, **spawn)
        if not self.new_pids:
            if process.wait(TIMEOUT) != 0:
                raise Failed(f"status {process.returncode}\n{log.read_text()}")
            self._orphans.insert(0, image.pid)
        workload = Workload(process, None, log)
        workload.pid = workload.own_tid()
        if self.new_pids:
            message = Path(f"/proc/{workload.pid}/fd/{CHANNEL}").read_text()
            bounds = re.search(r"restorer=(\w+) (\w+)", message)
            start, end = int(bounds[1], 16), int(bounds[2], 16)
            workload.leftover = Region(start, (end - start) // PAGE)
            workload.close_from(CHANNEL)
        return workload

    def _restorer_command(self, image, options):
        """It compiles a dump in place, so it gets links to the files, in a folder below them."""
        folder = image.folder / f"restore-{next(self._numbers)}"
        folder.mkdir()
        for file in image.folder.glob("*.img"):
            (folder / file.name).hardlink_to(file)
        ranges, kept = [], []
        for name, _, value in (str(option).partition("=") for option in options):
            if name == "--memory-ranges":
                lines = (re.split("[- ]", line) for line in Path(value).read_text().splitlines())
                ranges += [(int(a, 16), int(b, 16), f"other {policy}") for a, b, policy in lines]
            elif name == "--keep-fd":
                kept.append(value)
        if image.leftover:
            ranges.append((image.leftover.start, image.leftover.end, "restorer drop"))
        file = self.file("".join(f"{a:x} {b:x} {rest}\n" for a, b, rest in sorted(ranges)))
        return [self.programs / "restore-dump", self._own(folder), image.pid, file, *kept]

    def cycle(self, workload, *options):
        """Dumps and restores, with the same options."""
        return self.restore(self.dump(workload, *options), *options)

    def require(self, feature):
        try:
            self.run([self.programs / "criu", "check", "--feature", feature])
        except Failed:
            pytest.skip(f"the kernel lacks CRIU's feature {feature}")
