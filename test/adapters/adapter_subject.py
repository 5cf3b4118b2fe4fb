# SPDX-License-Identifier: GPL-2.0-only
"""A program that uses a library and has a Desk, its image, and its copies."""

import copy
import json
from pathlib import Path

from thawlab import products, web
from thawlab.crac import CHECKPOINTED

HERE = Path(__file__).parent


def off(adapter):
    return f"-Djdk.crac.adapters.off={adapter}"


class Running:
    def __init__(self, process, port):
        self.process, self.port = process, port

    def ask(self, *words):
        """The words of its answer to an order, which must succeed at once."""
        response = web.request(self.port, "/" + "/".join(map(str, words)))
        if response.status != 200:
            raise self.process.failure(f"answered {response.body}")
        return response.body.split()


class Subject:
    def __init__(self, lab, names, *artifacts, spelling=None, options=()):
        """The first name is the main class. The spelling replaces one text in the sources."""
        self.lab, self.main = lab, names.split()[0]
        self.port, self.image = web.free_port(), lab.new_path("image")
        jars = products.class_path(*artifacts) if artifacts else ""
        sources, classes = lab.new_folder("sources"), lab.new_folder("classes")
        for name in ["Desk", *names.split()]:
            text = (HERE / "programs" / f"{name}.java").read_text()
            (sources / f"{name}.java").write_text(text.replace(*spelling) if spelling else text)
        # The libraries name jars and annotations that they do not need.
        options = [*options, "-Xlint:all,-path,-classfile", "-Werror", "-proc:none"]
        options.append("-J-XX:TieredStopAtLevel=1")
        lab.run([lab.tool("javac"), *options, "-cp", jars, "-d", classes, *sources.iterdir()])
        self.classes, self.class_path = classes, f"{classes}:{jars}"

    def again(self, lab):
        """The same program, for another test."""
        other = copy.copy(self)
        other.lab, other.port, other.image = lab, web.free_port(), lab.new_path("image")
        return other

    def start(self, *arguments, options=(), under=(), port=None):
        port = port or self.port
        options = [*options, f"-XX:CRaCCheckpointTo={self.image}", "-XX:CRaCResources=auto"]
        options += [f"-Djava.io.tmpdir={self.lab.temporary}", f"-Dport={port}", "-Xmx256m"]
        command = [*under, self.lab.tool("java"), *options, "-cp", self.class_path, self.main]
        process = self.lab.start([*command, *map(str, arguments)])
        web.first_response(process, port, "/")
        return Running(process, port)

    def save(self, original):
        self.lab.jcmd(original.process, "JDK.checkpoint").expect_exit()
        original.process.expect_exit(CHECKPOINTED)

    def refusal(self, original):
        jcmd = self.lab.jcmd(original.process, "JDK.checkpoint")
        jcmd.expect_exit(1)
        assert web.request(original.port, "/").body == "ready"
        return jcmd.output()

    def copy(self, *options, port=None):
        port = port or web.free_port()
        options = [
            f"-XX:CRaCRestoreFrom={self.image}",
            f"-XX:CRaCListen={self.port}={port}",
            *options,
        ]
        process = self.lab.start([self.lab.tool("java"), *options])
        web.first_response(process, port, "/")
        return Running(process, port)

    def ask_copies(self, *words):
        """The answers of two copies that run at once, and of a later one."""
        copies = [self.copy(), self.copy()]
        answers = [each.ask(*words) for each in copies]
        for each in copies:
            each.process.terminate()
        later = self.copy()
        answers.append(later.ask(*words))
        later.process.terminate()
        return answers

    def repeats(self, *words, arguments=(), options=()):
        """How many values the original, three copies, and the copies of a copy have in common."""
        original = self.start(*arguments, options=options)
        values = original.ask(*words)
        self.save(original)
        values += [value for answer in self.ask_copies(*words) for value in answer]
        # jcrac build ships such an image.
        rehearsal = self.copy(f"-XX:CRaCCheckpointTo={self.image}", port=self.port)
        values += rehearsal.ask(*words)
        self.save(rehearsal)
        values += [value for answer in self.ask_copies(*words) for value in answer]
        return len(values) - len(set(values))

    def inspect(self):
        return json.loads(self.lab.run([self.lab.tool("jcrac"), "inspect", "--json", self.image]))
