"""The error on new rows, taken apart into bias², variance and noise."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...data.synthetic import Synthetic
from .polynomials import fitted
from .repeats import batches, check_size, draw, noisy

_KEPT_CURVES = 30


class Decomposition(Struct, frozen=True, eq=False):
    """The errors are indexed by degree."""

    count: int
    grid: Floats
    truth: Floats
    curves: Floats  # (degrees, the first few samples, grid)
    average: Floats  # (degrees, grid), over all samples
    bias_squared: Floats
    variance: Floats
    noise: float
    measured: Floats  # by scoring each fit on new rows, with no use of the three parts

    @property
    def total(self) -> Floats:
        return self.bias_squared + self.variance + self.noise


def decomposition(source: Synthetic, max_degree: int, samples: int = 2000) -> Iterator[Decomposition]:
    """Every sample has the same evenly spaced x, and its own noise."""
    check_size(source, max_degree, source.rows)
    random, (grid, shares) = np.random.default_rng(source.seed), source.quadrature()
    truth, done, first = source.true_values(grid), 0, None
    sums, squares = np.zeros((2, max_degree + 1, len(grid)))
    measured = np.zeros(max_degree + 1)
    for count in batches(samples, (source.rows + len(grid)) * (max_degree + 1)):
        x = np.tile(np.linspace(source.low, source.high, source.rows), (count, 1))
        y, (new_x, new_y) = noisy(source, x, random), draw(source, count, random)
        errors, curves = fitted(np.hstack([new_x, x]), np.hstack([new_y, y]), max_degree, source.rows, grid)
        misses = curves - truth  # from the truth, so that the variance keeps its digits
        first = np.swapaxes(curves[:_KEPT_CURVES], 0, 1) if first is None else first
        measured += np.mean(errors**2, axis=2).sum(axis=0)
        done, sums, squares = done + count, sums + misses.sum(axis=0), squares + (misses**2).sum(axis=0)
        bias = sums / done
        parts = bias**2 @ shares, (squares / done - bias**2) @ shares, source.noise**2
        yield Decomposition(done, grid, truth, first, truth + bias, *parts, measured / done)
