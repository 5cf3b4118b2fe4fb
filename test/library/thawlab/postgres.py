# SPDX-License-Identifier: GPL-2.0-only
"""A PostgreSQL server on loopback."""

import shutil
import signal
from pathlib import Path

from thawlab import web
from thawlab.errors import LabError
from thawlab.lab import Lab
from thawlab.process import Command


class Postgres:
    """A new cluster, which trusts the user `test`, unless it is given a password."""

    def __init__(self, lab: Lab, password: str | None = None) -> None:
        programs, data, port = _postgres_programs(), lab.new_folder("postgres"), web.free_port()
        access = ["--auth=trust"]
        if password:
            access = ["--auth=scram-sha-256", f"--pwfile={lab.write(f'password-{port}', password)}"]
        lab.run([programs / "initdb", "--no-sync", *access, "--username=test", data])
        # An empty -k leaves out the Unix socket, whose usual folder we may not write.
        options: Command = ["-D", data, "-h", web.HOST, "-p", str(port), "-k", "", "-F"]
        self._server = lab.start([programs / "postgres", *options])
        self._server.wait_for_output("ready to accept connections")
        self.url = f"jdbc:postgresql://{web.HOST}:{port}/postgres"

    def close(self) -> None:
        # Killed, it would leave its shared memory behind.
        self._server.terminate(signal.SIGINT)


def _postgres_programs() -> Path:
    # Debian keeps them off PATH.
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not initdb:
        raise LabError("PostgreSQL's initdb was not found. Install the package postgresql.")
    return Path(initdb).resolve().parent
