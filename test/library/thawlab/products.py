# SPDX-License-Identifier: GPL-2.0-only
"""Where the things that `make` builds are."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from thaw import bootjdk, config, maven
from thaw.report import BuildError
from thawlab.errors import LabError

CHECKOUT = config.CHECKOUT
T = TypeVar("T")


def jdk() -> Path:
    """Returns build/jdk, or the JDK that $THAW_JDK names."""
    if chosen := os.environ.get("THAW_JDK"):
        return Path(chosen).resolve()
    return _built("jdk", "make")


def boot_jdk() -> Path:
    return _ask_build(bootjdk.find)


def stock_criu() -> Path:
    return _built("criu-stock", "make criu-stock")


def service_jar() -> Path:
    return _built("service.jar", "make examples")


def maven_target(project: str) -> Path:
    """Builds a Maven project of the checkout, and returns its `target` folder."""
    return _ask_build(lambda settings: maven.build(settings, CHECKOUT / project))


def artifact(coordinates: str) -> Path:
    return _ask_build(lambda settings: maven.artifact(settings, coordinates))


def class_path(*coordinates: str) -> str:
    return _ask_build(lambda settings: maven.class_path(settings, list(coordinates)))


def maven_repository(distribution: Path, project: dict[str, str]) -> Path:
    return _ask_build(lambda settings: maven.prime(settings, distribution, project))


def _built(name: str, command: str) -> Path:
    link = CHECKOUT / "build" / name
    if not link.exists():
        raise LabError(f"{link} is missing. Run `{command}`.")
    # The link's target is readable by everyone, which the checkout need not be.
    return link.resolve()


def _ask_build(question: Callable[[config.Config], T]) -> T:
    try:
        return question(config.load(CHECKOUT))
    except BuildError as error:
        raise LabError(str(error)) from error
