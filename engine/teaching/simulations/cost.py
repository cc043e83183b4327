"""What leave-one-out costs: by refitting, by the exact shortcut, and against k folds. All three are timed."""

from collections.abc import Callable, Iterator
from time import perf_counter

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools
from ...base.problems import InputError
from ...data.synthetic import Synthetic
from .repeats import MOST_DEGREE, basis, draw

FOLDS = 10
_REFITS_AT_ONCE = 50


class Cost(Struct, frozen=True):
    rows: int
    folds_seconds: float
    shortcut_seconds: float
    shortcut_mse: float
    refits: int = 0  # so far
    refit_seconds: float = 0.0
    refit_sse: float = 0.0

    @property
    def refit_mse(self) -> float:
        return self.refit_sse / self.refits


def timed_validation(source: Synthetic, degree: int) -> Iterator[Cost]:
    """Every fit is the same QR least squares, so the times differ only by how many there are."""
    if degree > MOST_DEGREE or source.rows < 4 * (degree + 1):
        raise InputError(f"Degree {degree} is too high to time on {source.rows:,} rows. Lower it.")
    (x,), (y,) = draw(source, 1, np.random.default_rng(source.seed))
    matrix, rows = basis(x, source.low, source.high, degree), np.arange(source.rows)

    def held_out_sse(held: Bools) -> float:
        q, r = np.linalg.qr(matrix[~held])
        return float(np.sum((y[held] - matrix[held] @ np.linalg.solve(r, y[~held] @ q)) ** 2))

    def by_folds() -> float:
        return sum(held_out_sse(rows % FOLDS == fold) for fold in range(FOLDS)) / source.rows

    def by_shortcut() -> float:
        q = np.linalg.qr(matrix).Q
        return float(np.mean(((y - q @ (y @ q)) / (1 - (q**2).sum(axis=1))) ** 2))

    # These are so brief that one interruption would multiply their time, so each takes its best of a few.
    folds_seconds, shortcut_seconds = (min(_seconds(method) for _ in range(5)) for method in (by_folds, by_shortcut))
    cost = Cost(source.rows, folds_seconds, shortcut_seconds, by_shortcut())
    for start in range(0, source.rows, _REFITS_AT_ONCE):
        started, left_out = perf_counter(), rows[start : start + _REFITS_AT_ONCE]
        sse = cost.refit_sse + sum(held_out_sse(rows == row) for row in left_out)
        seconds = cost.refit_seconds + perf_counter() - started
        cost = replace(cost, refits=start + len(left_out), refit_seconds=seconds, refit_sse=sse)
        yield cost


def _seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def duration(seconds: float) -> str:
    """In the largest unit of which there are at least two."""
    units = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("ms", 0.001))
    return f"{seconds / size:,.{1 if seconds / size < 100 else 0}f}".removesuffix(".0") + f" {name}"
