"""Rows of inputs and target, ready to fit."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..base.arrays import Bools, Floats, Ints
from ..base.problems import InputError
from ..base.progress import batches, pulse
from ..base.wording import listed
from .table import Column, Kind, Table, titled

# Standard errors take fourth powers of y, which must stay inside double precision.
LARGEST_VALUE = 1e50


class Variable(Struct, frozen=True):
    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    unit: str = ""
    fill: float | None = None  # what stands in its gaps, where the fitting rows had some: a median, or a level
    marks_gaps: bool = False  # a category that only says whether the number of the same name was missing

    @property
    def title(self) -> str:
        return titled(self.name, self.unit)

    @classmethod
    def of(cls, column: Column) -> "Variable":
        return cls(column.name, column.kind, column.levels, column.unit)


class Sample(Struct, frozen=True, eq=False, dict=True):
    """An input is NaN in a gap. `groups` and `times` are for a family that validates inside the rows it is given."""

    variables: tuple[Variable, ...]
    x: Floats  # (rows, variables)
    y: Floats  # (rows,)
    weights: Floats | None = None  # positive, and proportional to 1 / variance; None counts every row alike
    groups: NDArray[Any] | None = None  # rows with the same value must stay together
    times: Floats | None = None  # later rows must never be used to predict earlier ones
    x_errors: Floats | None = None  # the SD of the one number in x, where the weights are 1 / y's own variance

    def __len__(self) -> int:
        return len(self.y)

    @classmethod
    def of_pairs(cls, x: Floats, y: Floats) -> "Sample":
        return cls((Variable("x"),), x[:, None], y)

    @classmethod
    def of_table(cls, table: Table, inputs: Sequence[str], target: str, rows: Ints) -> "Sample":
        columns = [table.column(name) for name in inputs]
        x = np.empty((len(rows), len(columns)), order="F")
        for index, column in enumerate(columns):
            pulse()
            x[:, index] = column.values[rows]
        return cls(tuple(map(Variable.of, columns)), x, table.column(target).values[rows])

    def take(self, rows: Ints | Bools) -> "Sample":
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        x = np.empty((len(self.variables), len(indices)))
        for columns in batches(len(x), len(indices)):
            x[columns] = self.x.T[columns].take(indices, axis=1)
        optional = self.weights, self.groups, self.times, self.x_errors
        others = (None if values is None else values[indices] for values in optional)
        return Sample(self.variables, x.T, self.y[indices], *others)

    def without(self, row: int) -> "Sample":
        return self.take(np.arange(len(self)) != row)

    @cached_property
    def extremes(self) -> Floats:
        """(2, variables): the lowest values, then the highest."""
        extremes = np.empty((2, len(self.variables)))
        for columns in batches(len(self.variables), len(self)):
            extremes[:, columns] = np.fmin.reduce(self.x[:, columns]), np.fmax.reduce(self.x[:, columns])
        return extremes

    @cached_property
    def gappy(self) -> list[int]:
        """Which inputs have gaps."""
        return [int(index) for index in np.flatnonzero(np.isnan(self.x.min(axis=0)))]

    @cached_property
    def typical(self) -> Floats:
        """The median of each number or date, and the commonest level of each category. An empty input gets 0."""
        values = np.empty(len(self.variables))
        numeric = self.numeric()
        for columns in batches(len(numeric), len(self)):
            ordered = np.sort(self.x.T[numeric[columns]])  # gaps go last. It is quicker than numpy's median
            present = np.count_nonzero(ordered == ordered, axis=1, keepdims=True)
            middles = np.take_along_axis(ordered, np.hstack([present - 1, present]) // 2, axis=1)
            values[numeric[columns]] = np.where(present[:, 0], middles.mean(axis=1), 0)
        for index in self.categorical():
            values[index] = np.bincount(self.present(index).astype(int), minlength=1).argmax()
        return values

    def levels_seen(self, index: int) -> Ints:
        """The codes of a category that these rows have."""
        return np.flatnonzero(np.bincount(self.present(index).astype(int)))

    def present(self, index: int) -> Floats:
        """An input's values, without its gaps."""
        values = self.x[:, index]
        return values[~np.isnan(values)] if index in self.gappy else values

    @cached_property
    def total_weight(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    @cached_property
    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def weighed(self, values: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Values (..., rows), each times its row's weight."""
        return values if self.weights is None else values * self.weights[rows]

    def mean(self, values: Floats) -> float:
        return float(self.weighed(values).sum() / self.total_weight)

    def numeric(self) -> list[int]:
        """Which inputs are numbers or dates."""
        return [index for index, variable in enumerate(self.variables) if variable.kind != "category"]

    def categorical(self) -> list[int]:
        return [index for index, variable in enumerate(self.variables) if variable.kind == "category"]


def check_sample(sample: Sample, target: str) -> list[str]:
    """Refuse values that cannot be fitted. Returns the names of the inputs that never vary."""
    names = [*(variable.name for variable in sample.variables), target]
    low, high = np.column_stack([sample.extremes, [sample.y.min(), sample.y.max()]])
    sizes = np.maximum(-low, high)
    for index in np.flatnonzero((sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE))):
        cause = f"“{names[index]}” has values of size {sizes[index]:.0e}, outside the 1e-50 to 1e50 that can be fitted."
        raise InputError(f"{cause} Change its units, or mark such values as missing.")
    level = np.flatnonzero(~(low < high)[:-1])
    constant = [names[index] for index in level if np.isnan(low[index]) or index not in sample.gappy]
    if len(constant) == len(sample.variables):
        named = listed([f"“{name}”" for name in constant])
        cause = f"{named} {'is' if len(constant) == 1 else 'are'} constant: every row to be fitted has the same value."
        raise InputError(f"{cause} Choose an x that varies.")
    return constant
