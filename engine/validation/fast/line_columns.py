"""A line for each number and an indicator for every level, shared by all folds.

A fold's own columns are these, rescaled, less those that its rows lack. So its fit can be written in these.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Bools, Floats, Ints
from ...data.sample import Sample
from ...linalg.gram import Centred, Span, span_of
from ...models.design import Design
from ...models.fit import Preparation
from ...models.ridge import Ridge
from ...models.steps import Filled, FillGaps

_LEAST_REACH = 1e-3  # of an input's range. A fold with less would lose digits in the shared scaling


class LineColumns(Struct, frozen=True, eq=False):
    preparation: Preparation
    sample: Sample  # as prepared
    design: Design
    matrix: Floats
    gram: Floats
    owners: Ints  # each column's input; -1 for the intercept
    is_number: Bools

    @classmethod
    def of(cls, preparation: Preparation, sample: Sample) -> "LineColumns":
        design = Ridge(1).design(sample)
        matrix = np.ascontiguousarray(design.matrix(sample.x))
        inputs = [owner for part in design.parts for _, owner in part.slots]
        owners = np.array([*inputs, -1])[design.layout.factors[:, 0]]
        return cls(preparation, sample, design, matrix, matrix.T @ matrix, owners, np.isin(owners, sample.numeric()))

    def refilled(self, raw: Sample, fitting: Bools) -> "LineColumns":
        """With the medians of the fitting rows in the gaps."""
        if not set(raw.gappy).intersection(raw.numeric()):
            return self
        (filled,) = self.preparation.transforms
        assert isinstance(filled, Filled)
        filled = replace(filled, fills=FillGaps().learn(raw.take(fitting)).fills)
        sample, matrix, gram = replace(self.sample, x=filled.apply(raw.x)), self.matrix.copy(), self.gram.copy()
        matrix[:, self.is_number] = numbers = self.design.parts[0].columns(sample.x, len(raw.numeric()))
        gram[self.is_number] = products = numbers.T @ matrix
        gram[:, self.is_number] = products.T
        preparation = replace(self.preparation, transforms=(filled,))
        return replace(self, preparation=preparation, sample=sample, matrix=matrix, gram=gram)


class FoldColumns(Centred):
    """On one fold's fitting rows."""

    def __init__(self, columns: LineColumns, fitting: Bools) -> None:
        super().__init__(columns.matrix, columns.gram, columns.sample.y, fitting)
        self.columns, self._is_level = columns, ~columns.is_number & (columns.owners >= 0)

    @cached_property
    def reaches(self) -> Floats:
        """The share of each number's range that these rows span; 1 for the other columns."""
        sample, reaches = self.columns.sample, np.ones(len(self.means))
        own = np.ptp(sample.x.T[sample.numeric()].compress(self.chosen, axis=1), axis=1)
        whole = np.ptp(sample.extremes[:, sample.numeric()], axis=0)
        reaches[self.columns.is_number] = own / np.where(whole > 0, whole, 1)
        return reaches

    def span(self, without: int = -1) -> Span | None:
        """Of the numbers that vary, but for one input, and the levels that occur, but for each category's first."""
        if ((self.reaches > 0) & (self.reaches < _LEAST_REACH)).any():
            return None
        owners, seen = self.columns.owners, np.flatnonzero(self._is_level & (self.means > 0))
        offered = self.columns.is_number & (self.reaches > 0) & (owners != without)
        offered[seen[1:]] = np.diff(owners[seen]) == 0
        return span_of(self, np.flatnonzero(offered))

    def coefficients(self, slopes: Floats, columns: Ints) -> Floats:
        """Of every column, from (candidates, columns). A level that these rows lack is predicted as the average one."""
        coefficients, owners = np.zeros((len(slopes), len(self.means))), self.columns.owners
        coefficients[:, columns] = slopes
        coefficients[:, 0] = self.offset - coefficients @ self.means
        unseen = self._is_level & (self.means == 0)
        coefficients[:, unseen] = coefficients * self.means @ (owners[:, None] == owners[unseen])
        return coefficients
