# SPDX-License-Identifier: GPL-2.0-only
"""The example from a sealed and signed image, and from an object store."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing

from thawbench import page_cache, report, workload
from thawbench.plan import Plan, interleave
from thawbench.report import Target
from thawbench.workload import Workload
from thawlab import store
from thawlab.crac import WITHOUT_CACHE, Crac
from thawlab.lab import Lab
from thawlab.method import Image
from thawlab.process import Process
from thawlab.proxy import Proxy

_GIGABIT = 1e9 / 8
_PLAIN, _SEALED = "LZ4", "LZ4, sealed and signed"
_PULLED, _DIRECT = "`jcrac pull`, then a restore", "A restore from the store"


def _compare(load: Workload, plan: Plan, sides: dict[str, Callable[[], Process]]) -> float | None:
    """Returns the second side's first response to the first's."""
    times = defaultdict[str, list[float]](list)
    for side in interleave(2 * plan.rounds, list(sides)):
        page_cache.touch_free_memory()
        times[side].append(load.first_response(copy := sides[side]()))
        copy.kill()
    report.table(
        ["Image", "First response"], ([side, report.duration(times[side])] for side in sides)
    )
    return report.ratio(*(times[side] for side in reversed(sides)))


def _sealed(load: Workload, plan: Plan, packed: Image) -> float | None:
    lab, crac = load.lab, Crac(load.lab)
    lab.run([lab.tool("jcrac"), "keygen", "pair"])
    sealed = crac.derive(crac.derive(packed, "seal", "--to=pair.pub"), "sign", "--key=pair.key")
    page_cache.load(packed.folder, sealed.folder, lab.jdk, *load.files)
    keys = "-XX:CRaCEngineOptions=key_file=pair.key,trust=pair.pub"
    return _compare(
        load,
        plan,
        {
            _PLAIN: lambda: crac.restore(packed, WITHOUT_CACHE),
            _SEALED: lambda: crac.restore(sealed, keys),
        },
    )


def _remote(load: Workload, plan: Plan, packed: Image) -> float | None:
    lab, program = load.lab, store.install()
    if program is None:
        return None
    with closing(Proxy(store.start(lab, program))) as proxy:
        url, variables = f"s3://{store.BUCKET}/example", store.variables(proxy.port)
        java, jcrac = lab.tool("java"), lab.tool("jcrac")
        report.paragraph(lab.run([*variables, jcrac, "push", packed.folder, url]).strip())
        proxy.bytes_per_second = _GIGABIT

        def pull() -> Process:
            script = '"$1" pull "$2" "$3" && exec "$4" "$5" "-XX:CRaCRestoreFrom=$3"'
            return lab.start(
                [
                    *variables,
                    "sh",
                    "-c",
                    script,
                    "sh",
                    jcrac,
                    url,
                    lab.new_path("pulled"),
                    java,
                    WITHOUT_CACHE,
                ]
            )

        def restore() -> Process:
            cache = f"-XX:CRaCEngineOptions=cache={lab.new_folder('cache')}"
            return lab.start([*variables, java, f"-XX:CRaCRestoreFrom={url}", cache])

        return _compare(load, plan, {_PULLED: pull, _DIRECT: restore})


def run(lab: Lab, plan: Plan) -> None:
    load, crac = workload.example(lab), Crac(lab)
    packed = crac.derive(crac.derive(load.checkpoint(crac), "train", *load.training()), "pack")
    report.targets(
        [
            Target("Sealed and signed, to plain LZ4", _sealed(load, plan, packed), 1.25),
            Target("From a store at 1 Gbit/s, to pulling first", _remote(load, plan, packed), 0.7),
        ]
    )
