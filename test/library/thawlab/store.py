# SPDX-License-Identifier: GPL-2.0-only
"""SeaweedFS, a real S3 server, on loopback."""

import json
from functools import partial
from pathlib import Path

from thaw import conda, config, workdir
from thawlab import web
from thawlab.lab import Lab

_VERSION = "4.18"
KEY_ID, SECRET = "tester", "se/cret+of+the+tester"
# The second is open to requests without a signature.
BUCKET, OPEN_BUCKET = "images", "open"
_ALL = ["Admin", "Read", "Write", "List"]


def install() -> Path | None:
    """Returns the program, which comes from conda-forge, or None without micromamba."""
    settings = config.load(config.CHECKOUT)
    program = settings.work / f"seaweedfs-{_VERSION}"
    with workdir.lock(settings, "seaweedfs"):
        if not program.exists() and conda.is_available():
            with conda.package(settings, "seaweedfs", _VERSION) as prefix:
                (prefix / "bin/weed").rename(program)
    return program if program.exists() else None


def variables(port: int, secret: str | None = SECRET) -> list[str]:
    """Returns the words that give a command this endpoint."""
    settings = [f"ENDPOINT_URL=http://{web.HOST}:{port}"]
    if secret:
        settings += [f"ACCESS_KEY_ID={KEY_ID}", f"SECRET_ACCESS_KEY={secret}"]
    return ["env", *(f"JDK_CRAC_STORE_{setting}" for setting in settings)]


def start(lab: Lab, program: Path) -> int:
    """Returns its port, once it stores objects in both buckets."""
    port, data = web.free_port(), lab.new_folder("seaweedfs")
    tester = {"name": "tester", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}]}
    anonymous = {"name": "anonymous", "actions": [f"{action}:{OPEN_BUCKET}" for action in _ALL]}
    identities = json.dumps({"identities": [{**tester, "actions": _ALL}, anonymous]})
    options = [f"-ip={web.HOST}", f"-dir={data}", "-master.telemetry=false", "-master.peers=none"]
    options += ["-master.volumeSizeLimitMB=1024", "-volume.max=100", "-s3", "-s3.port.iceberg=0"]
    options += [f"-s3.port={port}", f"-s3.config={lab.write('identities.json', identities)}"]
    for name in ("master.port", "volume.port", "filer.port"):
        options += [f"-{name}={web.free_port()}", f"-{name}.grpc={web.free_port()}"]
    options += [f"-s3.port.grpc={web.free_port()}"]
    options += [f"-{name}.localSocket={data}/{name}" for name in ("filer", "s3")]
    server = lab.start([program, "server", *options])

    def puts(path: str, body: str) -> bool:
        curl = ["curl", "-fsS", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{KEY_ID}:{SECRET}"]
        curl += ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "-H", "Content-Type: text/plain"]
        url = f"http://{web.HOST}:{port}/{path}"
        if lab.start([*curl, "-X", "PUT", "--data-binary", body, url]).wait() == 0:
            return True
        lab.run(["sleep", "0.2"])
        return False

    for path, body in ((BUCKET, ""), (OPEN_BUCKET, ""), (f"{BUCKET}/probe", "x" * 10000)):
        server.wait_for(f"taking {path}", partial(puts, path, body))
    return port
