"""What every benchmark module's `measure()` yields, and how it is timed."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Literal

from msgspec import Struct


class Figure(Struct, frozen=True):
    """A measurement beside its baseline from the same run, in the same unit."""

    work: str
    value: float
    baseline: str
    baseline_value: float
    at_most: float | None = None  # the target for value / baseline_value
    at_least: float | None = None  # the target for baseline_value / value: "so many times faster"
    unit: Literal["s", "bytes"] = "s"

    @property
    def ratio(self) -> float:
        return self.value / self.baseline_value

    @property
    def met(self) -> bool | None:
        """None where there is no target."""
        if self.at_least is not None:
            return self.ratio * self.at_least <= 1
        return None if self.at_most is None else self.ratio <= self.at_most


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def best_seconds(
    *works: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The best time of each. They take turns, so that a busy spell on the machine slows them alike."""
    rounds = [[seconds(work, clock) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def peak_memory(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
