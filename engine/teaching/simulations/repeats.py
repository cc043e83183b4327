"""Many samples from one generator, and what validating them reported."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.synthetic import Synthetic

MOST_ROWS = 1_000
MOST_DEGREE = 15
_CELLS_AT_ONCE = 150_000  # some 10 ms of work, which is how long a cancellation waits


class Repeats(Struct, frozen=True, eq=False):
    """`estimates[method, sample]` is the error that a method reported, and `truths` what it was trying to report."""

    methods: tuple[str, ...]
    estimates: Floats
    truths: Floats

    @property
    def count(self) -> int:
        return int(self.estimates.shape[1])

    def mean(self, method: int) -> float:
        return float(self.estimates[method].mean())

    def truth(self, method: int) -> float:
        return float(self.truths[method].mean())

    def bias(self, method: int) -> float:
        """As a share of the true error; positive is pessimistic."""
        return self.mean(method) / self.truth(method) - 1

    def spread(self, method: int) -> float:
        return float(self.estimates[method].std())

    def extended(self, estimates: Floats, truths: Floats) -> "Repeats":
        return Repeats(self.methods, np.hstack([self.estimates, estimates]), np.hstack([self.truths, truths]))

    @classmethod
    def none(cls, methods: tuple[str, ...]) -> "Repeats":
        return cls(methods, np.empty((len(methods), 0)), np.empty((len(methods), 0)))


def check_size(source: Synthetic, degree: int, fitting_rows: int) -> None:
    if source.rows > MOST_ROWS or degree > MOST_DEGREE:
        raise InputError(f"This simulation takes up to {MOST_ROWS:,} rows and degree {MOST_DEGREE}. Use less of each.")
    if fitting_rows <= degree:
        raise InputError(f"Degree {degree} cannot be fitted to {fitting_rows} rows. Lower the degree, or add rows.")
    if source.noise < 1e-6:
        raise InputError("This simulation needs noise. Raise it above 0.")


def batches(total: int, cells_each: int) -> Iterator[int]:
    """How many samples to take at a time."""
    size = max(1, _CELLS_AT_ONCE // cells_each)
    return (min(size, total - start) for start in range(0, total, size))


def noisy(source: Synthetic, x: Floats, random: np.random.Generator) -> Floats:
    return np.asarray(source.true_values(x.ravel()).reshape(x.shape) + source.noise * random.standard_normal(x.shape))


def draw(source: Synthetic, samples: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """x and y, each (samples, rows)."""
    x = random.uniform(source.low, source.high, (samples, source.rows))
    return x, noisy(source, x, random)
