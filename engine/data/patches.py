"""A table as its differences from another, so that one edited cell is not kept as a whole column."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from .table import Column, Table

_NO_ROWS, _NO_VALUES = np.empty(0, np.int64), np.empty(0)


class Patch(Struct, frozen=True, eq=False):
    """The other table's column at `source`, with `values` at `rows`. With no source, `values` are the whole column."""

    column: Column  # without its values
    source: int | None
    rows: Ints
    values: Floats

    def applied(self, base: Floats, length: int) -> Floats:
        if self.source is None:
            return self.values
        if len(base) == length and not len(self.rows):
            return base
        values = np.empty(length)
        values[: len(base)] = base[:length]
        values[self.rows] = self.values
        return values


def patches_of(table: Table, base: Table) -> tuple[Patch, ...]:
    shared = {id(column.values): place for place, column in enumerate(base.columns)}
    named = {column.name: place for place, column in enumerate(base.columns)}
    patches = []
    for column in table.columns:
        bare, values = replace(column, values=_NO_VALUES), column.values
        source, rows = shared.get(id(values)), _NO_ROWS
        if source is None and (source := named.get(column.name)) is not None:
            old = base.columns[source].values[: len(values)]
            changed = np.flatnonzero(old.view(np.int64) != values[: len(old)].view(np.int64))  # NaN equals NaN
            rows = np.concatenate([changed, np.arange(len(old), len(values))])
        whole = source is None or 2 * len(rows) > len(values)
        patches.append(Patch(bare, None, _NO_ROWS, values) if whole else Patch(bare, source, rows, values[rows]))
    return tuple(patches)


def patched(base: Table, patches: tuple[Patch, ...], rows: int) -> Table:
    return Table(
        tuple(
            replace(each.column, values=each.applied(base.columns[each.source or 0].values, rows)) for each in patches
        )
    )


def size_of(patches: tuple[Patch, ...]) -> int:
    return sum(each.rows.nbytes + each.values.nbytes for each in patches)
