"""A line for each number and an indicator for every level, shared by all folds.

A fold's own columns are these, rescaled, less those that its rows lack. So its fit can be written in these.
"""

from functools import cached_property, reduce

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats, Ints
from ...data.sample import Sample
from ...linalg.gram import Centred, Span, gram_of, span_of
from ...linalg.qr import r_factor_with_dependent
from ...models.design import Design
from ...models.fit import Preparation
from ...models.linear import LinearPath, from_r_factor
from ...models.ridge import Ridge
from ...models.steps import Filled, FillGaps
from ..folds import Folds
from ..refits import Fold

_LEAST_RANGE = 1e-3  # of an input's range. A fold with less would lose digits in the shared scaling
_LEAST_WEIGHT = 1e-2  # of the whole. A fold with less would lose digits in subtracting the others
_OFTEN = 8  # summing by value pays where values repeat so often


class LineColumns(Struct, frozen=True, eq=False, dict=True):
    preparation: Preparation
    sample: Sample  # as prepared
    design: Design
    matrix: Floats
    gram: Floats
    counts: Floats  # for an indicator, how many rows have its level
    owners: Ints  # each column's input; -1 for the intercept
    is_number: Bools
    held_out_grams: dict[Fold, Floats]  # where the folds share out the rows, these add up to the whole at no cost

    @classmethod
    def of(cls, preparation: Preparation, sample: Sample, folds: Folds) -> "LineColumns":
        design = Ridge(1).design(sample)
        matrix = np.ascontiguousarray(design.matrix(sample.x))
        inputs = [owner for part in design.parts for _, owner in part.slots]
        owners = np.array([*inputs, -1])[design.layout.factors[:, 0]]
        parts: dict[Fold, Floats] = {}
        if folds.labels.min() >= 0 and not folds.forward and folds.count * len(owners) <= 2 * len(sample):
            parts = {fold: _gram_on(matrix, sample, folds.held_out(fold)) for fold in range(folds.count)}
        gram = reduce(np.add, parts.values()) if parts else gram_of(matrix, sample.weights)
        return cls(
            preparation,
            sample,
            design,
            matrix,
            gram,
            matrix.sum(axis=0),
            owners,
            np.isin(owners, sample.numeric()),
            parts,
        )

    @cached_property
    def along(self) -> tuple[Floats, Ints, Floats | None]:
        """The first number's distinct values, each row's place among them and, if they are few, the sums at each."""
        values, places = np.unique(self.sample.x[:, self.sample.numeric()[0]], return_inverse=True)
        if _OFTEN * len(values) >= len(places):
            return values, places, None
        return values, places, _summed(self.sample.weighed(self.matrix.T).T, places)[1]

    def refilled(self, raw: Sample, fitting: Bools) -> "LineColumns":
        """With the medians of the fitting rows in the gaps."""
        if not set(raw.gappy).intersection(raw.numeric()):
            return self
        (filled,) = self.preparation.transforms
        assert isinstance(filled, Filled)
        filled = replace(filled, fills=FillGaps().learn(raw.take(fitting)).fills)
        sample, matrix, gram = replace(self.sample, x=filled.apply(raw.x)), self.matrix.copy(), self.gram.copy()
        matrix[:, self.is_number] = numbers = self.design.parts[0].columns(sample.x, len(raw.numeric()))
        gram[self.is_number] = products = sample.weighed(numbers.T) @ matrix
        gram[:, self.is_number] = products.T
        preparation = replace(self.preparation, transforms=(filled,))
        return replace(self, preparation=preparation, sample=sample, matrix=matrix, gram=gram, held_out_grams={})


class FoldColumns(Centred):
    """On one fold's fitting rows, whose Gram matrix is that of all rows less that of the others."""

    def __init__(self, columns: LineColumns, fold: Fold, fitting: Bools) -> None:
        self.columns, self._is_level = columns, ~columns.is_number & (columns.owners >= 0)
        sample, known, self._others = columns.sample, columns.held_out_grams.get(fold), columns.matrix[~fitting]
        gram = columns.gram - (_gram_on(columns.matrix, sample, ~fitting) if known is None else known)
        unseen = self._is_level & (self._others.sum(axis=0) == columns.counts)
        gram[unseen] = gram[:, unseen] = 0  # subtracting weights leaves rounding
        super().__init__(columns.matrix, gram, sample.y, sample.weighed(np.ones(len(sample))), fitting)

    @cached_property
    def ranges(self) -> Floats:
        """The share of each number's range that these rows span; 1 for the other columns."""
        sample, ranges = self.columns.sample, np.ones(len(self.means))
        own = np.ptp(sample.x.T[sample.numeric()].compress(self.chosen, axis=1), axis=1)
        whole = np.ptp(sample.extremes[:, sample.numeric()], axis=0)
        ranges[self.columns.is_number] = own / np.where(whole > 0, whole, 1)
        return ranges

    def span(self, without: int = -1) -> Span | None:
        """Of the numbers that vary, but for one input, and the levels that occur, but for each category's first."""
        is_light = self.total_weight < _LEAST_WEIGHT * self.columns.sample.total_weight
        if is_light or ((self.ranges > 0) & (self.ranges < _LEAST_RANGE)).any():
            return None
        owners, seen = self.columns.owners, np.flatnonzero(self._is_level & (self.means > 0))
        offered = self.columns.is_number & (self.ranges > 0) & (owners != without)
        offered[seen[1:]] = np.diff(owners[seen]) == 0
        return span_of(self, np.flatnonzero(offered))

    def along(self, columns: Ints) -> tuple[Floats, Ints, Floats | None]:
        """As for all rows, with the sums of these columns, centred."""
        values, places, sums = self.columns.along
        present = np.bincount(places[self.chosen], minlength=len(values)) > 0
        if sums is not None:
            sums = sums - np.bincount(places[self.chosen], self.weights, len(values))[:, None] * self.means
            rows = np.flatnonzero(~self.chosen)
            others, lost = _summed(self.columns.sample.weighed(self._others.T, rows).T, places[rows])
            sums[others] -= lost
            sums = sums[present].take(columns, axis=1)
        return values[present], (present.cumsum() - 1)[places[self.chosen]], sums

    def reduced(self, span: Span) -> "Reduced":
        is_number, root = self.columns.is_number, np.sqrt(self.total_weight)
        order = span.offered[np.argsort(~is_number[span.offered], kind="stable")]  # as a design's parts come
        pool = np.zeros((1 + len(span.kept), len(order) + 1))
        pool[0], pool[1:, :-1] = root * np.append(self.means[order], 1), span.of_columns(order)
        # A design standardises each number without the weights.
        numbers = self.matrix.take(order[is_number[order]], axis=1)[self.chosen]
        pool[0, : numbers.shape[1]] -= root * numbers.mean(axis=0)
        pool[:, : numbers.shape[1]] /= numbers.std(axis=0)
        return Reduced(pool, np.append(~np.isin(order, span.kept), False), self.offset, self.count, self.total_weight)

    def coefficients(self, fitted: Floats, columns: Ints) -> Floats:
        """Of every column, from (candidates, columns). A level that these rows lack is predicted as the average one."""
        coefficients, owners = np.zeros((len(fitted), len(self.means))), self.columns.owners
        coefficients[:, columns] = fitted
        coefficients[:, 0] = self.offset - coefficients @ self.means
        unseen = self._is_level & (self.means == 0)
        coefficients[:, unseen] = coefficients * self.means @ (owners[:, None] == owners[unseen])
        return coefficients


class Reduced(Struct, frozen=True, eq=False):
    """A family's own linear terms, and last its intercept, on a few rows that have the inner products of many.

    The first row is for their means, and the rest are the basis of their span.
    """

    pool: Floats
    dependent: Bools
    offset: float
    count: int
    total_weight: float

    def solve(self, design: Design, curve: Floats, y: Floats, candidates: int) -> LinearPath:
        """`curve` holds the design's first columns, on these rows and more. y has no row for its mean."""
        order, pool = design.layout.factors[:, 0], np.pad(self.pool, ((0, len(curve) - len(self.pool)), (0, 0)))
        columns = np.column_stack([np.hstack([curve, pool])[:, order], np.append(0, y)])
        dependent = np.append(np.zeros(curve.shape[1], bool), self.dependent)[order]
        r_factor = r_factor_with_dependent(columns, np.append(dependent, False))
        return from_r_factor(design, r_factor, self.offset, self.count, candidates, self.total_weight)


def _gram_on(matrix: Floats, sample: Sample, rows: Bools) -> Floats:
    return gram_of(matrix[rows], None if sample.weights is None else sample.weights[rows])


def _summed(matrix: Floats, places: Ints) -> tuple[Ints, Floats]:
    """The places that occur, and the sum of the rows at each."""
    order = np.argsort(places)
    found, starts = np.unique(places[order], return_index=True)
    return found, np.add.reduceat(matrix[order], starts)
