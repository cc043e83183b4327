"""Kernel ridge regression from a table's rows: encode them, learn the kernel, and solve at some penalties."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints
from ..encoding import Levels, Line, learn_levels, learn_lines, varying_numbers
from .covariance import Covariance, learn_covariance
from .posterior import Cells, Expansion, learn_cells, solve

MOST_KERNEL_ROWS, _MOST_KERNEL_NUMBERS, _MOST_KERNEL_LEVELS = 24_000, 100, 150
_LONG_TAILED = 0.75  # the skewness beyond which a number is logged
_HEAVIEST = 1e4  # times the median weight; a row with less noise than that would leave K + N singular
_ROWS_IN_A_BATCH = 500


@dataclass(frozen=True, eq=False)
class Field:
    """What is learned from the rows, whatever the penalty. Rows with the same inputs are pooled into one point."""

    inputs: tuple[Line | Levels, ...]
    covariance: Covariance
    cells: Cells
    x: Floats  # of the points, as in the table
    places: Ints  # each row's point
    y: Floats  # of the rows, standardised
    weights: Floats  # of the rows
    centre: float
    scale: float
    floor: float  # 0 where y is never negative

    @cached_property
    def totals(self) -> Floats:
        """Each point's weight."""
        return np.asarray(np.bincount(self.places, self.weights), float)

    @cached_property
    def means(self) -> Floats:
        return np.asarray(np.bincount(self.places, self.weights * self.y) / self.totals)

    @property
    def points(self) -> Floats:
        """Not kept, since levels make them many times the size of `x`."""
        return encoded(self.inputs, self.x)

    def noises(self, factor: float) -> Floats:
        return factor * self.covariance.noise / self.totals

    def surface(self, factor: float) -> "Surface":
        """The fit whose penalty is `factor` times the learned noise."""
        return Surface(self, factor, *solve(self.covariance, self.points, self.means, self.noises(factor), self.cells))

    def unscaled(self, standardised: Floats) -> Floats:
        return np.maximum(self.centre + self.scale * standardised, self.floor)


@dataclass(frozen=True, eq=False)
class Surface:
    field: Field
    factor: float
    expansions: list[Expansion]  # for each cell
    duals: Floats  # for each point

    def predict(self, x: Floats) -> Floats:
        field, found = self.field, np.empty(len(x))
        points = encoded(field.inputs, x)
        for rows, expansion in zip(field.cells.members(points), self.expansions, strict=True):
            if not len(rows):
                continue
            centres = encoded(field.inputs, field.x[expansion.centres])
            for start in range(0, len(rows), _ROWS_IN_A_BATCH):
                some = rows[start : start + _ROWS_IN_A_BATCH]
                found[some] = field.covariance.between(points[some], centres) @ expansion.duals
        return field.unscaled(found)

    @cached_property
    def fitted(self) -> Floats:
        """At each row, standardised. Kα = y - Nα, so it needs no kernel."""
        return np.asarray((self.field.means - self.field.noises(self.factor) * self.duals)[self.field.places])


def encoded(inputs: tuple[Line | Levels, ...], x: Floats) -> Floats:
    """(rows, inputs) -> (rows, columns)."""
    return np.vstack([each.columns(x) for each in inputs]).T


def learn_field(
    x: Floats, y: Floats, weights: Floats | None, categories: list[int], least_noise: float = 0.0
) -> Field | None:
    """`x` is (rows, inputs) with no gaps, and `categories` says which hold levels. None if no input varies."""
    weights = np.ones(len(y)) if weights is None else np.minimum(weights, _HEAVIEST * np.median(weights))
    floor = 0.0 if y.min() >= 0 else -np.inf
    if len(y) > MOST_KERNEL_ROWS:
        some = np.sort(np.random.RandomState(0).permutation(len(y))[:MOST_KERNEL_ROWS])
        x, y, weights = x[some], y[some], weights[some]
    weights, least_noise = weights / weights.mean(), least_noise / weights.mean()
    numbers = varying_numbers(x, y, weights, categories, _MOST_KERNEL_NUMBERS)
    lines = [learn_lines(x, index, _LONG_TAILED)[-1] for index in numbers]
    inputs: tuple[Line | Levels, ...] = (*lines, *learn_levels(x, categories, _MOST_KERNEL_LEVELS))
    if not inputs:
        return None
    centre = float(weights @ y) / len(y)
    scale = float(np.sqrt(weights @ (y - centre) ** 2 / len(y))) or 1.0
    points, target = encoded(inputs, x), (y - centre) / scale
    owners = np.repeat(np.arange(len(inputs)), [len(each.columns(x[:1])) for each in inputs])
    covariance = learn_covariance(points, owners, target, weights, least_noise / scale**2)
    firsts, places = _distinct(points)
    cells = learn_cells(points[firsts], covariance.metric)
    return Field(inputs, covariance, cells, x[firsts], places, target, weights, centre, scale, floor)


def _distinct(points: Floats) -> tuple[Ints, Ints]:
    """The first row of each distinct point, in the rows' order, and each row's place among them."""
    keys = (points.T * np.random.RandomState(0).normal(size=(points.shape[1], 1))).sum(axis=0)
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.unique(firsts[places], return_inverse=True)
