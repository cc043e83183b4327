"""Computed columns. They stand last in a table, and each reads only the columns before it."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from .formulas.rows import columns_named, computed_column
from .table import Column, Table


def before(table: Table, name: str) -> Table:
    """The columns that the formula of `name` may read: all of them, for a new one."""
    names = list(table.by_name)
    return Table(table.columns[: names.index(name)]) if name in table.by_name else table


def recomputed(table: Table, changed: Collection[str] | None = None) -> Table:
    """With every computed column up to date, or those that read a `changed` column."""
    for column in table.computed:
        if changed is None or not reads(table, column.name).isdisjoint(changed):
            table = table.with_column(computed_like(column, before(table, column.name)))
    return table


def computed_like(column: Column, table: Table) -> Column:
    """A computed column's formula, on the rows of a table that has the columns it reads."""
    fresh = computed_column(column.name, column.formula, table)
    fresh = fresh.as_category() if column.read_kind else fresh
    if set(fresh.levels) == set(column.levels):  # a saved project keeps its order
        fresh = replace(fresh.with_levels(column.levels), reference_from=column.reference_from)
    else:
        fresh = fresh.in_order().with_reference_of(column)
    return column.with_cells_of(fresh)


def reads(table: Table, name: str) -> set[str]:
    """Every column that this one is computed from, directly or through others."""
    found, waiting = set[str](), [name]
    while waiting:
        column = table.column(waiting.pop())
        named = set(columns_named(column.formula, before(table, column.name))) if column.formula else set()
        waiting += named - found
        found |= named
    return found


def stored_sources(table: Table, names: Iterable[str]) -> list[str]:
    """These columns, with each computed one replaced by the columns of the file that it comes from."""
    wanted = {source for name in names for source in (name, *reads(table, name))}
    return [column.name for column in table.columns if column.name in wanted and not column.formula]


def computed_from(table: Table, name: str) -> list[str]:
    """The computed columns that read this one, directly or through others."""
    return [column.name for column in table.computed if name in reads(table, column.name)]
