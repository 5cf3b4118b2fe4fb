# SPDX-License-Identifier: GPL-2.0-only
"""One bucket in memory, for what a real server cannot show: a clock to set, and keys that expire.

It is as strict as a bucket of Amazon's with Object Lock. Put it behind a `Proxy`.
"""

import base64
import hashlib
import hmac
import itertools
import re
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote
from xml.sax.saxutils import escape

from thawlab.proxy import Exchange

_AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)"
)
_PAGE = 4


@dataclass
class Key:
    secret: str
    token: str | None = None
    is_expired: bool = False


@dataclass
class Stored:
    content: bytes
    modified: int


class FakeStore:
    def __init__(self) -> None:
        # Without any, it takes requests that are not signed.
        self.keys: dict[str, Key] = {}
        self.signers: list[str] = []
        self.objects: dict[str, Stored] = {}
        self.uploads: dict[str, dict[int, bytes]] = {}
        # Each write takes a second.
        self.clock = 1_000_000_000
        self.keeps_versions = False
        self._numbers = itertools.count()
        self._lock = threading.Lock()

    def load(self, folder: Path, prefix: str) -> None:
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            self._store(f"{prefix}/{file.relative_to(folder)}", file.read_bytes())

    def __call__(self, exchange: Exchange) -> None:
        path, _, text = exchange.path.partition("?")
        query = dict(parse_qsl(text, keep_blank_values=True))
        headers = {name.lower(): value for name, value in exchange.headers.items()}
        name = unquote(path).split("/", 2)[2]
        with self._lock:
            if refusal := self._judge(exchange, unquote(path), query, headers):
                exchange.refuse(*refusal)
            elif "uploads" in query or "uploadId" in query:
                self._serve_upload(exchange, name, query)
            elif "list-type" in query:
                self._list(exchange, query)
            else:
                self._serve_object(exchange, name, headers.get("range"))

    def _judge(
        self, exchange: Exchange, path: str, query: dict[str, str], headers: dict[str, str]
    ) -> tuple[int, str] | None:
        if exchange.method == "PUT":
            digest = hashlib.md5(exchange.body, usedforsecurity=False).digest()
            if headers.get("content-md5") != base64.b64encode(digest).decode():
                return 400, "BadDigest" if "content-md5" in headers else "InvalidRequest"
        if not self.keys:
            return None
        if not (found := _AUTHORIZATION.fullmatch(headers.get("authorization", ""))):
            return 403, "AccessDenied"
        key_id, scope, signed, signature = found.groups()
        if not (key := self.keys.get(key_id)) or key.token != headers.get("x-amz-security-token"):
            return 403, "InvalidAccessKeyId"
        names = sorted({*signed.split(";"), "host", *(n for n in headers if n[:6] == "x-amz-")})
        canonical = [
            exchange.method,
            quote(path),
            "&".join(f"{name}={quote(query[name], safe='')}" for name in sorted(query)),
            "".join(f"{name}:{headers[name]}\n" for name in names),
            ";".join(names),
            hashlib.sha256(exchange.body).hexdigest(),
        ]
        request = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
        text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, request])
        result = f"AWS4{key.secret}".encode()
        for word in (*scope.split("/"), text):
            result = hmac.digest(result, word.encode(), "sha256")
        if result.hex() != signature:
            return 403, "SignatureDoesNotMatch"
        if key.is_expired:
            return 400, "ExpiredToken"
        self.signers.append(key_id)
        return None

    def _store(self, name: str, content: bytes) -> None:
        self.clock += 1
        self.objects[name] = Stored(content, self.clock)

    def _serve_object(self, exchange: Exchange, name: str, wanted: str | None) -> None:
        if exchange.method == "PUT":
            self._store(name, exchange.body)
            exchange.reply(200)
        elif exchange.method == "DELETE":
            self.objects.pop(name, None)
            exchange.reply(204, x_amz_delete_marker=str(self.keeps_versions).lower())
        elif name not in self.objects:
            exchange.refuse(404, "NoSuchKey")
        elif wanted is None:
            exchange.reply(200, self.objects[name].content)
        else:
            content = self.objects[name].content
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            if part := content[first : last + 1]:
                place = f"bytes {first}-{first + len(part) - 1}/{len(content)}"
                exchange.reply(206, part, Content_Range=place)
            else:
                exchange.refuse(416, "InvalidRange")

    def _serve_upload(self, exchange: Exchange, name: str, query: dict[str, str]) -> None:
        if "uploads" in query:
            self.uploads[new := f"up+load/{next(self._numbers)}="] = {}
            exchange.reply(200, f"<Result><UploadId>{new}</UploadId></Result>".encode())
        elif (upload := query["uploadId"]) not in self.uploads:
            exchange.refuse(404, "NoSuchUpload")
        elif exchange.method == "PUT":
            self.uploads[upload][int(query["partNumber"])] = exchange.body
            exchange.reply(200, ETag=f'"{query["partNumber"]}"')
        elif exchange.method == "DELETE":
            del self.uploads[upload]
            exchange.reply(204)
        else:
            parts = self.uploads.pop(upload)
            self._store(name, b"".join(parts[number] for number in sorted(parts)))
            exchange.reply(200, b"  <CompleteMultipartUploadResult/>")

    def _list(self, exchange: Exchange, query: dict[str, str]) -> None:
        after = query.get("continuation-token", "").removeprefix("+/=")
        names = [n for n in sorted(self.objects) if n.startswith(query["prefix"]) and n > after]
        text = ""
        for name in names[:_PAGE]:
            when = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(self.objects[name].modified))
            text += f"<Contents><Key>{escape(name)}</Key>"
            text += f"<LastModified>{when}</LastModified></Contents>"
        if len(names) > _PAGE:
            text += f"<NextContinuationToken>+/={escape(names[_PAGE - 1])}</NextContinuationToken>"
        exchange.reply(200, f"<ListBucketResult>{text}</ListBucketResult>".encode())
