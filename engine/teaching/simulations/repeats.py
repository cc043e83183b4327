"""Many samples from one generator, validated together as the groups of one table."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.polynomial.chebyshev import chebpts1, chebvander

from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.sample import Sample, Variable
from ...data.synthetic import Synthetic
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...validation.evaluate import evaluate
from ...validation.folds import NEVER_HELD_OUT, Folds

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


def misses(x: Floats, y: Floats, max_degree: int, folds: Folds, degrees: Sequence[int] | None = None) -> Floats:
    """Held-out errors of polynomials, (samples, degrees, rows). `folds` divides the rows of each sample alike."""
    samples, rows = y.shape
    variables = Variable("x"), Variable("sample", "category", tuple(map(str, range(samples))))
    sample = Sample(variables, np.array([x.ravel(), np.repeat(np.arange(samples), rows)]).T, y.ravel())
    recipe = Recipe(Polynomial(max_degree), grouping="separate")
    evaluation = evaluate(recipe, sample, Folds(np.tile(folds.labels, samples), folds.count))
    errors = [evaluation.held_out_residuals(degree) for degree in degrees or range(max_degree + 1)]
    return np.reshape(errors, (-1, samples, rows)).swapaxes(0, 1)


def holding_out(first: int, rows: int) -> Folds:
    return Folds(np.where(np.arange(rows) < first, 0, NEVER_HELD_OUT), 1)


def fitted(x: Floats, y: Floats, max_degree: int, held: int, grid: Floats) -> tuple[Floats, Floats]:
    """Fit every degree to all but the first `held` rows. Gives the errors on those, and the curves along the grid.

    A polynomial is fixed by a few of its values, so only those are predicted: as held-out rows with a y of 0.
    """
    nodes, (low, high) = chebpts1(max_degree + 1), (grid.min(), grid.max())
    probes = np.tile(low + (high - low) * (nodes + 1) / 2, (len(x), 1))
    x, y = np.hstack([probes, x]), np.hstack([np.zeros_like(probes), y])
    errors = misses(x, y, max_degree, holding_out(len(nodes) + held, x.shape[1]))
    along = np.linalg.solve(*(chebvander(u, max_degree).T for u in (nodes, (2 * grid - low - high) / (high - low))))
    return errors[..., len(nodes) : len(nodes) + held], errors[..., : len(nodes)] @ -along
