# SPDX-License-Identifier: GPL-2.0-only
"""Creates the work directory and arbitrates between its users."""

import fcntl
import re
from collections.abc import Iterator
from contextlib import contextmanager

from thaw import files
from thaw.config import Config
from thaw.report import BuildError, say

_WAY_OUT = "Choose another with ./configure --with-work-dir=DIR, or with THAW_WORK_DIR."


def prepare(config: Config) -> None:
    work = config.work
    if found := re.search(r"[^\w/.+@-]", str(work)):
        what = "a space" if found[0] == " " else f"the character {found[0]!r}"
        raise BuildError(
            f"The work directory '{work}' has {what} in its path, "
            f"which the makefiles of OpenJDK and CRIU cannot handle. {_WAY_OUT}"
        )
    try:
        (work / "locks").mkdir(parents=True, exist_ok=True)
        # Tests run the JDK as another user.
        mode = work.stat().st_mode
        if mode & 0o055 != 0o055:
            work.chmod(mode | 0o055)
        (work / "locks/build").touch()
    except OSError as error:
        raise BuildError(
            f"Cannot write the work directory {work}: {error.strerror}. {_WAY_OUT}"
        ) from error
    files.link(config.build / "work", work)


@contextmanager
def lock(config: Config, name: str = "build") -> Iterator[None]:
    """Holds one of the work directory's locks. Tools that tests call have locks of their own."""
    with (config.work / "locks" / name).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another run that holds {file.name}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
