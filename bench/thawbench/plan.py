# SPDX-License-Identifier: GPL-2.0-only
"""How much a run measures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    # Of measurements that take about a second.
    rounds: int
    # Shrinks the heaps, to try the benchmark itself.
    small: bool

    @property
    def slow_rounds(self) -> int:
        """Of measurements that start the service, or move gigabytes."""
        return max(1, self.rounds // 4)

    @property
    def size_rounds(self) -> int:
        """Of slow measurements that yield only sizes, which vary little."""
        return max(1, self.rounds // 8)

    def mib(self, full_size: int) -> int:
        return full_size // 8 if self.small else full_size


def interleave(rounds: int, sides: Sequence[T]) -> Iterator[T]:
    """Yields every side once a round. The order alternates, so that drift favours none."""
    for number in range(rounds):
        yield from reversed(sides) if number % 2 else sides
