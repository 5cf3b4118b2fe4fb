# SPDX-License-Identifier: GPL-2.0-only
"""Where the time of the example's restore goes, as -Xlog:crac tells it."""

import re
from collections import defaultdict
from statistics import median

from thawbench import page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawlab.crac import Crac
from thawlab.lab import Lab

_PHASE = re.compile(r"Restore: (.+?) +([\d.]+) ms,")
_ALL = "all, to the first response"


def run(lab: Lab, plan: Plan) -> None:
    load, crac = workload.example(lab), Crac(lab)
    untrained = load.checkpoint(crac)
    trained = crac.derive(untrained, "train", *load.training())
    packed = crac.derive(trained, "pack")
    sides = {"Untrained": untrained, "Trained": trained, "LZ4": packed}
    millis: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for side in interleave(plan.rounds, list(sides)):
        image = sides[side]
        page_cache.load(image.folder, lab.jdk, *load.files)
        page_cache.touch_free_memory()
        jvm = crac.restore(image, "-Xlog:crac", "-XX:CRaCEngineOptions=cache_limit=0")
        first_response = load.first_response(jvm)
        jvm.wait_for_output("Restore: application callbacks")
        for phase, time in [*_PHASE.findall(jvm.output()), (_ALL, 1000 * first_response)]:
            millis[phase][side].append(float(time))
        jvm.kill()

    report.paragraph("The example, in milliseconds.")
    report.table(
        ["Phase", *sides],
        (
            [phase, *(f"{median(times[side]):.1f}" for side in sides)]
            for phase, times in millis.items()
        ),
    )
