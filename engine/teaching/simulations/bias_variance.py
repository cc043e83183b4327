"""The error on new rows, taken apart into bias², variance and noise."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...data.synthetic import Synthetic
from .repeats import basis, batches, check_size, draw, errors, nested_weights, noisy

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
    on_grid, truth = basis(grid, source.low, source.high, max_degree), source.true_values(grid)
    done, first = 0, None
    sums, squares = np.zeros((2, max_degree + 1, len(grid)))
    measured = np.zeros(max_degree + 1)
    for count in batches(samples, (source.rows + len(grid)) * (max_degree + 1)):
        x = np.tile(np.linspace(source.low, source.high, source.rows), (count, 1))
        weights = nested_weights(basis(x, source.low, source.high, max_degree), noisy(source, x, random))
        misses = np.swapaxes(weights, 1, 2) @ on_grid.T - truth  # from the truth, so that the variance keeps its digits
        first = np.swapaxes(misses[:_KEPT_CURVES], 0, 1) + truth if first is None else first
        new_x, new_y = draw(source, count, random)
        measured += errors(basis(new_x, source.low, source.high, max_degree), new_y, weights).sum(axis=0)
        done, sums, squares = done + count, sums + misses.sum(axis=0), squares + (misses**2).sum(axis=0)
        bias = sums / done
        parts = bias**2 @ shares, (squares / done - bias**2) @ shares, source.noise**2
        yield Decomposition(done, grid, truth, first, truth + bias, *parts, measured / done)
