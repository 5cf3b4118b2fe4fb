# SPDX-License-Identifier: GPL-2.0-only
"""lib/cracstore by itself, with a store in memory and images that need no JVM."""

import ctypes
import mmap
import random
import select
import socket
import struct
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from thawlab import web
from thawlab.fake_store import FakeStore
from thawlab.process import TIMEOUT
from thawlab.proxy import Proxy

FORMATS = Path(__file__).with_name("formats")
OWN = "JDK_CRAC_STORE_"
PREFIX = "a b+é"
MEMORY = "pages-1.img"
PAGE = 4096
# It leads to loopback, but is not one of the spellings that the product takes for that.
ELSEWHERE = f"[::ffff:{web.HOST}]"


def checksum(data):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    return xxh3(data, len(data))


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 4]) + data[offset + 1 :]


def plain_image(lab, pages=16, others=None, sums=checksum):
    """Its first four pages are read before a copy starts, so a head has them."""
    noise = random.Random(pages).randbytes
    parts = {"core-1.img": noise(700), "crac-marker": b"", MEMORY: noise(pages * PAGE)}
    parts |= others or {}
    generation = lab.new_folder("source") / lab.new_path("image").name
    generation /= f"crac-generation-{random.getrandbits(64):016x}"
    generation.mkdir(parents=True)
    lines = ["Thaw CRaC image 2", f"generation {generation.name}", "jdk Thaw", "cpu "]
    lines += [f"memory {MEMORY}", "pid 42", "created 1798156800", "channel 5", "free-fd 8"]
    lines += [f"span 0 {4 * PAGE:x} other read", f"span {4 * PAGE:x} {pages * PAGE:x} code map"]
    for name, content in parts.items():
        (generation / name).write_bytes(content)
        total = sums(content) if name == MEMORY else checksum(content)
        lines.append(f"part {len(content)} {total:x} 0 {name}")
    text = "".join(f"{line}\n" for line in lines).encode()
    manifest = generation.with_name("crac-manifest")
    manifest.write_bytes(text + b"checksum %016x\n" % checksum(text))
    return lab.copy_in(generation.parent)


def generation_of(image):
    (generation,) = image.glob("crac-generation-*")
    return generation


def parts_of(image):
    return {file.name: file.read_bytes() for file in generation_of(image).iterdir()}


def cache_entries(cache):
    return list(cache.glob("[!.]*"))


class Download:
    """Reads as the engine does. download.h and crac_protocol.h describe the other side."""

    _FAILED, _CAUSE, _BLOCKS = 4, 5, 2053
    _BLOCK, _PRESENT = 512, 2

    def __init__(self, command, variables, stack):
        self._channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        stack.enter_context(self._channel).settimeout(TIMEOUT)
        with theirs:
            ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
            self._helper = stack.enter_context(subprocess.Popen(command, env=variables, **ends))
        stack.callback(self._helper.kill)
        files = []
        while len(files) < 3:
            text, descriptors, _, _ = socket.recv_fds(self._channel, 4096, 1)
            if not descriptors:
                raise ConnectionAbortedError(text.decode())
            with open(descriptors[0], "rb") as file:
                files.append(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
            stack.enter_context(files[-1])
        manifest, self._file, self._progress = files
        self.places, start = {}, 0
        for words in map(str.split, manifest[:].decode().splitlines()):
            if words[0] == "part":
                self.places[words[4]] = range(start, start + int(words[1]))
                start += -(-int(words[1]) // PAGE) * PAGE

    @property
    def failure(self):
        cause = self._progress[self._CAUSE : self._BLOCKS].rstrip(b"\0").decode()
        return cause if self._progress[self._FAILED] else None

    def say_that_the_copy_runs(self):
        self._channel.send(struct.pack("<QQ", 0, 0))

    def peek(self, part, section=slice(None)):
        """Returns those bytes of a part if they are marked present."""
        place = self.places[part][section]
        first, end = place.start // self._BLOCK, -(-place.stop // self._BLOCK)
        if set(self._progress[self._BLOCKS + first : self._BLOCKS + end]) - {self._PRESENT}:
            return None
        return self._file[place.start : place.stop]

    def demand(self, part, section=slice(None)):
        place = self.places[part][section]
        self._channel.send(struct.pack("<QQ", place.start, len(place)))

    def read(self, part, section=slice(None)):
        """Returns None if the download fails first."""
        if self.peek(part, section) is None and self._helper.poll() is None:
            try:
                self.demand(part, section)
            except ConnectionError:
                self.wait()
        deadline = time.monotonic() + TIMEOUT
        while self.peek(part, section) is None and self._helper.poll() is None:
            assert time.monotonic() < deadline
            select.select([self._channel], [], [], 0.001)
        return self.peek(part, section)

    def wait(self):
        return self._helper.wait(TIMEOUT)

    def all_parts(self):
        assert (self.wait(), self.failure) == (0, None)
        return {name: self.peek(name) for name in self.places}


class Bucket:
    """A place in a store of its own."""

    def __init__(self, lab, stack):
        self.lab, self._stack = lab, stack
        self.store = FakeStore()
        self.proxy = self.serve(self.store)
        self.url, self.timeout = f"s3://bucket/{PREFIX}", 30
        self.variables = {f"{OWN}ENDPOINT_URL": f"http://{web.HOST}:{self.proxy.port}"}

    @classmethod
    @contextmanager
    def open(cls, lab):
        with ExitStack() as stack:
            yield cls(lab, stack)

    def serve(self, responder):
        return self._stack.enter_context(closing(Proxy(responder)))

    def _command(self, action, *arguments):
        return [self.lab.jdk / "lib/cracstore", action, self.url, str(self.timeout), *arguments]

    def start(self, action, *arguments):
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return self.lab.start(
            ["env", "--default-signal", *variables, *self._command(action, *arguments)]
        )

    def run(self, action, *arguments, status=0):
        (process := self.start(action, *arguments)).expect_exit(status)
        return process.output()

    def push(self, image, status=0):
        return self.run("push", image, status=status)

    def pull(self, *trusted):
        """Returns the parts that it brings."""
        self.run("pull", folder := self.lab.new_path("pulled"), *trusted)
        return parts_of(folder)

    def refused_pull(self, *trusted):
        """Returns the message of one that leaves nothing."""
        output = self.run("pull", folder := self.lab.new_path("pulled"), *trusted, status=1)
        assert not list(folder.glob("*"))
        return output

    def fetch(self, cache=None):
        arguments = [str(1 << 30), cache] if cache else ["0"]
        return Download(self._command("fetch", *arguments), self.variables, self._stack)

    def load(self, image):
        """Copies the files, as one does for a web server."""
        self.store.load(image, PREFIX)

    def stored(self, file):
        (found,) = (each for name, each in self.store.objects.items() if name.endswith(f"/{file}"))
        return found

    def generations(self):
        return {name.split("/")[1] for name in self.store.objects if name.count("/") == 2}
