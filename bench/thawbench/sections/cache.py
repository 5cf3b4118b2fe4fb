# SPDX-License-Identifier: GPL-2.0-only
"""-XX:CRaCCache on an unchanged Spring service: what a hit and a miss cost."""

import os
from collections import defaultdict
from pathlib import Path

from thawbench import page_cache, report
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawlab import web
from thawlab.lab import Lab
from thawlab.process import Command, Process
from thawlab.unchanged import SERVERS

_VARIANTS = 10
_HIT, _RESTORE = f"A hit among {_VARIANTS} variants", "The same image, by `CRaCRestoreFrom`"
_MISS, _NORMAL = "A miss, without a warm-up", "A normal start"
_WRITTEN = "The next start has an image."


def run(lab: Lab, plan: Plan) -> None:
    times, cache = defaultdict(list), lab.new_path("cache")
    with SERVERS["Spring Boot"](lab) as server:

        def start(side: str, variant: int, *flags: str) -> Process:
            name = f"SPRING_APPLICATION_NAME=shop{variant}"
            command: Command = ["env", name, lab.tool("java"), *flags, *server.command[1:]]
            page_cache.touch_free_memory()
            jvm = lab.start(command)
            web.first_response(jvm, server.port, server.path)
            times[side].append(jvm.elapsed())
            return jvm

        images: list[Path] = []
        for variant in range(_VARIANTS):
            jvm = start(_MISS, variant, f"-XX:CRaCCache={cache}")
            jvm.wait_for_output(_WRITTEN)
            jvm.terminate()
            (image,) = {each.parent for each in cache.glob("*/*/variant")} - set(images)
            images.append(image)
            # The first copy records the working set. Unused images would end the writing.
            jvm = start("", variant, f"-XX:CRaCCache={cache}")
            if variant == 0:
                jvm.wait_for("its training", lambda: list(images[0].glob("*/crac-working-set")))
            jvm.terminate()
            if variant < plan.rounds:
                start(_NORMAL, variant).terminate()
        os.sync()
        flags = {_HIT: f"-XX:CRaCCache={cache}", _RESTORE: f"-XX:CRaCRestoreFrom={images[0]}"}
        for side in interleave(plan.rounds, list(flags)):
            page_cache.load(images[0])
            start(side, 0, flags[side]).terminate()
    sides = (_HIT, _RESTORE, _MISS, _NORMAL)
    report.table(
        ["Start", "First response"], ([each, report.duration(times[each])] for each in sides)
    )
    report.targets(
        [
            Target("A hit, to a plain restore", report.ratio(times[_HIT], times[_RESTORE]), 1.1),
            Target("A miss, to a normal start", report.ratio(times[_MISS], times[_NORMAL]), 1.25),
        ]
    )
