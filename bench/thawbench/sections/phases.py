# SPDX-License-Identifier: GPL-2.0-only
"""Where the time of the example's restore goes, as -Xlog:crac tells it."""

import re
from collections import defaultdict
from statistics import median

from thawbench import kernel_share, page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawlab import web
from thawlab.crac import WITHOUT_CACHE, Crac
from thawlab.lab import Lab
from thawlab.service import FIRST_REQUEST

_PHASE = re.compile(r"Restore: (.+?) +([\d.]+) ms,")
_ALL = "all, to the first response"


def run(lab: Lab, plan: Plan) -> None:
    load, crac = workload.example(lab), Crac(lab)
    untrained = load.checkpoint(crac)
    trained = crac.try_out(crac.derive(untrained, "train", *load.training()))
    packed = crac.derive(trained, "pack")
    requests = [f"--url=http://{web.HOST}:{load.port}{FIRST_REQUEST}", "--warm-seconds=10"]
    rehearsed = crac.build(*requests, "--rehearse", "--", *load.command)
    sides = {"Untrained": untrained, "Trained": trained, "Rehearsed": rehearsed, "LZ4": packed}
    load.await_free_port()
    page_cache.load(trained.folder)
    load.first_response(jvm := crac.restore(trained))
    share = kernel_share.of_copy(lab, trained, jvm)
    load.first_response(jvm := crac.restore(trained))
    request = report.duration([load.next_response(jvm) for _ in range(plan.rounds)])
    jvm.kill()
    millis: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for side in interleave(plan.rounds, list(sides)):
        image = sides[side]
        page_cache.load(image.folder, lab.jdk, *load.files)
        page_cache.touch_free_memory()
        jvm = crac.restore(image, "-Xlog:crac", *([WITHOUT_CACHE] if image is packed else []))
        first_response = load.first_response(jvm)
        jvm.wait_for_output("Restore: application callbacks")
        for phase, time in [*_PHASE.findall(jvm.output()), (_ALL, 1000 * first_response)]:
            millis[phase][side].append(float(time))
        jvm.kill()

    floor = report.duration([share.time() for _ in range(plan.rounds)])
    report.paragraph(f"The example, in milliseconds. {share} {kernel_share.NAME}: {floor}.")
    report.paragraph(f"{kernel_share.REQUEST}: {request}.")
    report.table(
        ["Phase", *sides],
        (
            [phase, *(f"{median(times[side]):.1f}" for side in sides)]
            for phase, times in millis.items()
        ),
    )
