# SPDX-License-Identifier: GPL-2.0-only
"""Keeps the pristine trees in upstream/ equal to their sources."""

import os
from pathlib import Path

from thaw import debian, files, packages, pins, process, tree
from thaw.config import Config
from thaw.record import Record
from thaw.report import BuildError, say

_PINS = {"jdk": pins.JDK, "criu": pins.CRIU, "googletest": pins.GOOGLETEST}
_LANDMARKS = {
    "jdk": "make/conf/version-numbers.conf",
    "criu": "Makefile.versions",
    "googletest": "googletest/include/gtest/gtest.h",
}
# Debian's tarball omits the bundled PC/SC headers, and configure has no option for the system's.
_PCSC_HEADERS = "src/java.smartcardio/unix/native/libj2pcsc/MUSCLE"


def is_current(config: Config, name: str) -> bool:
    """A stamp identifies the source of upstream/NAME. A tree without one is the pinned version."""
    pristine = config.work / "upstream" / name
    stamp = files.read(pristine.with_suffix(".stamp")) or _PINS[name].sha256.encode()
    if _given_source(config, name) and _substitute_note(config, name).exists():
        return False
    return pristine.exists() and stamp == _identity(config, name)


def is_pinned(config: Config, name: str) -> bool:
    """Tells whether upstream/NAME holds the very tarball that the patches are written for."""
    pin = _PINS[name]
    stamp = files.read(config.work / "upstream" / f"{name}.stamp") or pin.sha256.encode()
    return stamp == pin.sha256.encode() and debian_file(config, name) == pin.file


def debian_file(config: Config, name: str) -> str:
    """Returns the name of the pinned tarball, or of the one that Debian had in its place."""
    return os.fsdecode(files.read(_substitute_note(config, name)) or _PINS[name].file)


def _substitute_note(config: Config, name: str) -> Path:
    # A substitute has the pin's stamp, so that later builds do not ask Debian again.
    return config.work / "upstream" / f"{name}.substitute"


def ensure(config: Config, name: str) -> None:
    pin, identity = _PINS[name], _identity(config, name)
    pristine = config.work / "upstream" / name
    stamp = pristine.with_suffix(".stamp")
    if is_current(config, name):
        files.write(stamp, identity)
        return

    packages.install(config, packages.SOURCES)
    source = _given_source(config, name) or debian.fetch(config, pin)
    fresh = pristine.with_suffix(".new")
    _unpack(config, source, fresh)
    if not (fresh / _LANDMARKS[name]).exists():
        files.remove_tree(fresh)
        raise BuildError(
            f"{source} is not the source of {name}: it has no {_LANDMARKS[name]}. {pin.elsewhere}"
        )
    if name == "jdk" and not os.path.lexists(fresh / _PCSC_HEADERS):
        files.link(fresh / _PCSC_HEADERS, Path("/usr/include/PCSC"))
    files.write(stamp, b"incomplete")
    if _given_source(config, name) or source.name == pin.file:
        _substitute_note(config, name).unlink(missing_ok=True)
    else:
        files.write(_substitute_note(config, name), os.fsencode(source.name))
    if pristine.exists():
        _sync(fresh, pristine, [t for t in tree.made_from(config, name) if t.root.exists()])
        files.remove_tree(fresh)
    else:
        fresh.rename(pristine)
    files.write(stamp, identity)


def _given_source(config: Config, name: str) -> Path | None:
    sources = {
        "jdk": config.jdk_source,
        "criu": config.criu_source,
        "googletest": config.googletest_source,
    }
    return sources[name]


def _identity(config: Config, name: str) -> bytes:
    if not (source := _given_source(config, name)):
        return _PINS[name].sha256.encode()
    if source.is_dir():
        return files.fingerprint(source, _source_files(source)).encode()
    if not source.exists():
        raise BuildError(f"The source {source} is gone. Run ./configure again.")
    return files.digest_of_file(source).encode()


def _source_files(folder: Path) -> list[str]:
    if (folder / ".git").exists():
        tracked = process.output(["git", "ls-files", "-z"], cwd=folder).split("\0")
        return [name for name in tracked if name and os.path.lexists(folder / name)]
    return list(files.walk(folder, skip={"build"}))


def _unpack(config: Config, source: Path, target: Path) -> None:
    files.remove_tree(target)
    target.mkdir(parents=True)
    if source.is_dir():
        say(f"Copying {source}")
        for name in _source_files(source):
            _copy(source / name, target / name)
    else:
        command = ["tar", "-x", "--strip-components=1", "--no-same-owner", "-f", str(source)]
        process.step(f"Unpacking {source.name}", command, config.log("unpack"), target)
        process.output(["chmod", "-R", "a+rX,u+w,go-w", target])


def _copy(source: Path, target: Path) -> None:
    if source.is_symlink():
        files.link(target, source.readlink())
    elif source.is_file():
        if target.is_symlink():
            target.unlink()
        files.write(target, source.read_bytes(), files.is_executable(source))


def _state(path: Path) -> Path | tuple[bytes | None, bool]:
    return path.readlink() if path.is_symlink() else (files.read(path), files.is_executable(path))


def _sync(fresh: Path, pristine: Path, trees: list[tree.Tree]) -> None:
    """Rewrites only the files that differ, so that a rebase recompiles only what it touches."""
    new_names = set(files.walk(fresh))
    names = sorted(new_names | set(files.walk(pristine)))
    changed = [name for name in names if _state(fresh / name) != _state(pristine / name)]
    say(f"{len(changed)} files of {pristine} change")
    links = {n for n in changed if (fresh / n).is_symlink() or (pristine / n).is_symlink()}

    # With the old content on record, the next assembly updates these files like any dropped
    # patch, and still tells hand edits apart.
    for assembled in trees:
        record = Record(assembled.record_folder)
        for name in changed:
            if name not in record and name not in links:
                record.put(name, files.read(pristine / name))
        record.save()

    # Removals come first, because a folder may take the place of a file.
    for name in sorted(changed, key=lambda name: name in new_names):
        for root in [pristine, *(assembled.root for assembled in trees if name in links)]:
            if name in new_names:
                _copy(fresh / name, root / name)
            else:
                files.remove(root, name)
