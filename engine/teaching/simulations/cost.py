"""What leave-one-out costs: by refitting, by the exact shortcut, and against k folds. All three are timed."""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.problems import InputError
from ...data.sample import Sample
from ...data.synthetic import Synthetic
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...validation.evaluate import evaluate
from ...validation.folds import NEVER_HELD_OUT, Folds
from .repeats import MOST_DEGREE, draw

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
    if degree > MOST_DEGREE or source.rows < 4 * (degree + 1):
        raise InputError(f"Degree {degree} is too high to time on {source.rows:,} rows. Lower it.")
    (x,), (y,) = draw(source, 1, np.random.default_rng(source.seed))
    recipe, sample, rows = Recipe(Polynomial(degree)), Sample.of_pairs(x, y), np.arange(source.rows)
    by_folds = partial(evaluate, recipe, sample, Folds(rows % FOLDS, FOLDS), accelerators=())
    by_shortcut = partial(evaluate, recipe, sample, Folds.leave_one_out(source.rows))
    # These are so brief that one interruption would multiply their time, so each takes its best of a few.
    folds_seconds, shortcut_seconds = (min(_seconds(method) for _ in range(3)) for method in (by_folds, by_shortcut))
    cost = Cost(source.rows, folds_seconds, shortcut_seconds, float(by_shortcut().sweep.cv_mse[degree]))
    for start in range(0, source.rows, _REFITS_AT_ONCE):
        started, count = perf_counter(), min(_REFITS_AT_ONCE, source.rows - start)
        left_out = Folds(np.where((rows >= start) & (rows < start + count), rows - start, NEVER_HELD_OUT), count)
        sse = cost.refit_sse + float(evaluate(recipe, sample, left_out, accelerators=()).sweep.cv_sse[degree])
        seconds = cost.refit_seconds + perf_counter() - started
        cost = replace(cost, refits=start + count, refit_seconds=seconds, refit_sse=sse)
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
