"""Rows of inputs and target, ready to fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.progress import batches, pulse
from .table import Column, Kind, Table


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: Column) -> "Variable":
        return cls(column.name, column.kind, column.levels)


@dataclass(frozen=True, eq=False)
class Sample:
    variables: tuple[Variable, ...]
    x: Floats  # (rows, variables)
    y: Floats  # (rows,)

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
        return Sample(self.variables, x.T, self.y[indices])

    @cached_property
    def extremes(self) -> Floats:
        """(2, variables): the lowest values, then the highest."""
        extremes = np.empty((2, len(self.variables)))
        for columns in batches(len(self.variables), len(self)):
            extremes[:, columns] = self.x[:, columns].min(axis=0), self.x[:, columns].max(axis=0)
        return extremes

    def numeric(self) -> list[int]:
        """Which inputs are numbers or dates."""
        return [index for index, variable in enumerate(self.variables) if variable.kind != "category"]

    def categorical(self) -> list[int]:
        return [index for index, variable in enumerate(self.variables) if variable.kind == "category"]
