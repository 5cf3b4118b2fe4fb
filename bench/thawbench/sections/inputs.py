# SPDX-License-Identifier: GPL-2.0-only
"""What it costs to record the inputs of the example's start, and to compare them."""

import json
import re
from collections import defaultdict
from statistics import median

from thawbench import page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawlab.crac import Crac
from thawlab.lab import Lab
from thawlab.service import HEAP, Service
from thawlab.surroundings import service_links

_PHASE = re.compile(r"Restore: inputs +([\d.]+) ms,")
_PLAIN, _RECORDING = "Without CRaC flags", "With `CRaCCheckpointTo`"
_SERVICES = 100


def run(lab: Lab, plan: Plan) -> None:
    comparing = _compare(lab, plan)
    starts = _start(lab, plan)
    report.table(
        ["Cold start", "First response"], ([s, report.duration(starts[s])] for s in starts)
    )
    report.targets(
        [
            report.Target("Comparing, in milliseconds", comparing, 1),
            report.Target("Recording", report.ratio(starts[_RECORDING], starts[_PLAIN]), 1.02),
        ]
    )


def _compare(lab: Lab, plan: Plan) -> float:
    load = workload.example(lab)
    image = load.checkpoint(Crac(lab))
    facts = json.loads(lab.run([lab.tool("jcrac"), "inspect", "--json", image.folder]))
    links = [v for i in range(_SERVICES) for v in service_links(f"SHOP_{i}", "192.0.2.1", 80)]
    sides = {"A terminal": [], f"A pod beside {_SERVICES} services": links}
    restore = [f"-XX:CRaCRestoreFrom={image.folder}", "-Xlog:crac"]
    millis: dict[str, list[float]] = defaultdict(list)
    for side in interleave(plan.rounds, list(sides)):
        page_cache.load(image.folder, lab.jdk, *load.files)
        page_cache.touch_free_memory()
        jvm = lab.start(["env", *sides[side], lab.tool("java"), *restore])
        load.first_response(jvm)
        millis[side] += map(float, _PHASE.findall(jvm.output()))
        jvm.kill()
    report.paragraph(f"The example's image has {len(facts['inputs'])} inputs.")
    rows = ([side, report.figure(millis[side], "ms", digits=2)] for side in sides)
    report.table(["Environment", "Comparing"], rows)
    return median(millis["A terminal"])


def _start(lab: Lab, plan: Plan) -> dict[str, list[float]]:
    service = Service(lab)
    sides = {_PLAIN: [], _RECORDING: Crac(lab).flags(lab.new_path("image"))}
    seconds = defaultdict(list)
    for side in interleave(plan.rounds, list(sides)):
        jvm = service.start(HEAP, *sides[side])
        seconds[side].append(service.first_response(jvm))
        jvm.kill()
    return seconds
