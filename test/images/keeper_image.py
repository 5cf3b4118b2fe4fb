# SPDX-License-Identifier: GPL-2.0-only
"""An image of Keeper.java, and what a user does with it."""

import ctypes
import json
from dataclasses import dataclass
from pathlib import Path

from thawlab.crac import CHECKPOINTED
from thawlab.lab import Lab
from thawlab.packed import damage_chunk


@dataclass
class Image:
    lab: Lab
    folder: Path
    restore_flags: tuple = ()

    @classmethod
    def make(cls, lab, classes, *flags, java=None):
        image = cls(lab, lab.new_path("image"))
        options = [f"-XX:CRaCCheckpointTo={image.folder}", "-Xmx128m", *flags]
        command = [java or lab.tool("java"), *options, "-cp", classes, "Keeper"]
        lab.start(command).expect_exit(CHECKPOINTED)
        return image

    def copy(self, *options):
        copy = Image(self.lab, self.lab.new_path("image"))
        self.lab.run(["cp", "-r", *options, self.folder, copy.folder])
        return copy

    def jcrac(self, command, *options, after=(), status=0):
        tool = self.lab.start([self.lab.tool("jcrac"), command, *options, self.folder, *after])
        tool.expect_exit(status)
        return tool.output()

    def inspect(self):
        return json.loads(self.jcrac("inspect", "--json"))

    def train(self, *command, status=0):
        after = ["-Dthen=check,wait", "--", *(command or ["true"])]
        return self.jcrac("train", after=after, status=status)

    def restore(self, *flags, under=()):
        command = [self.lab.tool("java"), f"-XX:CRaCRestoreFrom={self.folder}", *self.restore_flags]
        return self.lab.start([*under, *command, *flags])

    def output(self, *flags, status=0):
        copy = self.restore(*flags)
        copy.expect_exit(status)
        return copy.output()

    def assert_restores(self, *flags):
        assert self.output(*flags) == "CHECKED\n"

    @property
    def manifest(self):
        return self.folder / "crac-manifest"

    @property
    def generation(self):
        (generation,) = self.folder.glob("crac-generation-*")
        return generation

    @property
    def memory(self):
        (file,) = self.generation.glob(self._records("memory")[0][0] + "*")
        return file

    def longest_span(self, kind):
        spans = (range(int(s[0], 16), int(s[1], 16)) for s in self._records("span") if s[2] == kind)
        return max(spans, key=len)

    def damage_chunk(self, kind):
        """Flips a bit in the middle of the packed memory of that kind."""
        span = self.longest_span(kind)
        damage_chunk(self.memory, span[len(span) // 2])

    def edit_manifest(self, old, new):
        """Replaces some text, and puts the checksum right."""
        body = self.manifest.read_text().rpartition("checksum ")[0].replace(old, new, 1).encode()
        xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
        xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
        self.manifest.write_bytes(body + b"checksum %016x\n" % xxh3(body, len(body)))

    def _records(self, key):
        lines = map(str.split, self.manifest.read_text().splitlines())
        return [words[1:] for words in lines if words[0] == key]


class Keys:
    def __init__(self, lab, name):
        stem = lab.new_path(f"{name}'s pair")
        lab.run([lab.tool("jcrac"), "keygen", stem])
        self.secret, self.public = Path(f"{stem}.key"), Path(f"{stem}.pub")
        self.opens = f"-XX:CRaCEngineOptions=key_file={self.secret}"
        self.seals = f"-XX:CRaCEngineOptions=encrypt_to={self.public}"
        self.trusts = f"-XX:CRaCEngineOptions=trust={self.public}"
