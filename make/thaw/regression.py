# SPDX-License-Identifier: GPL-2.0-only
"""`make test-upstream`: OpenJDK's own tests of the areas that our patches touch."""

import time
from pathlib import Path

from thaw import bootjdk, files, jdk, jtreg, packages, workdir
from thaw import tree as trees
from thaw.config import Config
from thaw.report import BuildError, listing, say
from thaw.tally import Tally

_ON_BOOT_JDK = "--boot-jdk"
_SUITES = ("test/jdk", "test/hotspot/jtreg")
_OPTIONS = (
    # As in upstream's make/RunTests.gmk.
    *("-automatic", "-ignore:quiet", "-timeoutFactor:4", "-vmoption:-XX:MaxRAMPercentage=12.5"),
    # Native parts of tests come with upstream's test image, which is not built.
    "-keywords:!native & !headful & !external-dep",
    "-verbose:summary",
)


def run(config: Config, selection: list[str]) -> Tally:
    """`selection` holds names of parts, paths in the JDK's tree, and options."""
    options = [word for word in selection if word.startswith("-")]
    chosen = choose(config, [word for word in selection if word not in options])
    packages.install(config, [*packages.RUN, "iproute2"])
    tested, results = jdk.image(config), config.work / "results/upstream"
    if _ON_BOOT_JDK in options:
        options.remove(_ON_BOOT_JDK)
        tested, results = bootjdk.find(config), results.with_name("upstream-boot-jdk")
    with workdir.lock(config, "upstream-tests"):
        return run_parts(config, chosen, tested, results, options)


def choose(config: Config, words: list[str]) -> dict[str, list[str]]:
    """Returns the paths of each part that is named, or of all. Paths form the part `chosen`."""
    known = {
        file.stem: [line for line in file.read_text().splitlines() if line and line[0] != "#"]
        for file in sorted((config.checkout / "test/upstream/parts").glob("*.txt"))
    }
    paths = [word for word in words if "/" in word]
    names = [word for word in words if word not in paths]
    if unknown := [name for name in names if name not in known]:
        raise BuildError(f"There is no part `{unknown[0]}`. The parts are: {', '.join(known)}.")
    chosen = {name: known[name] for name in names} | ({"chosen": paths} if paths else {})
    return chosen or known


def run_parts(
    config: Config, parts: dict[str, list[str]], tested: Path, results: Path, options: list[str]
) -> Tally:
    root = trees.jdk(config).root
    paths = [path for part in parts.values() for path in part]
    if missing := [path for path in paths if not (root / path.partition("#")[0]).exists()]:
        raise BuildError(f"{root} has no such tests. Correct or drop them:{listing(missing)}")
    total, rows = Tally(), []
    for name, tests in parts.items():
        say(f"-- {name}")
        start = time.monotonic()
        arguments = [f"-jdk:{tested}", *_OPTIONS, *_exclusions(config, results)]
        arguments += [f"-dir:{root}", *options, *tests]
        status, texts = jtreg.execute(config, tested, arguments, results / name, isolated=True)
        tally = jtreg.count(texts).checked(name, status)
        rows.append(f"{name:<16}{(time.monotonic() - start) / 60:5.1f} min  {tally}")
        total += tally
    say(listing(rows, limit=len(rows)))
    if total.failed:
        say(f"Each test's full output is in a .jtr file below {results}")
        say(f"Add {_ON_BOOT_JDK} to TEST to see whether a test fails without our patches too.")
    return total


def _exclusions(config: Config, results: Path) -> list[str]:
    lists = [trees.jdk(config).root / suite / "ProblemList.txt" for suite in _SUITES]
    for name in ("other-hosts.txt", "not-ours.txt"):
        # The user who runs the tests may be unable to read the checkout.
        files.write(results / name, (config.checkout / "test/upstream" / name).read_bytes())
        lists.append(results / name)
    return [f"-exclude:{path}" for path in lists]
