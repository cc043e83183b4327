"""Read a column again as another kind."""

import numpy as np
from msgspec.structs import replace

from ...base.problems import InputError
from ...base.wording import counted, listed
from ...data.table import Column, Kind
from .missing_codes import without_codes
from .wording import SHOWN, quoted

# These name rows of the list of different texts that is read here, so `as_kind` says them itself.
_LOST_CELLS = ("unreadable-cells", "infinite-cells")


def as_kind(column: Column, kind: Kind) -> tuple[Column, list[str]]:
    """Also a sentence for each thing that was guessed or lost. A cell that is no value of that kind becomes a gap."""
    if kind in (column.kind, "category"):
        return column.as_category() if kind == "category" else column, []
    if np.isnan(column.values).all() or column.kind == "date":  # a date is already a count of days
        return replace(column, kind=kind, levels=(), reference_from=None), []
    import polars as pl

    from .column_cells import Batch, Cells, Habit
    from .columns import type_column
    from .spellings import spell

    coded = column.as_category()
    texts = pl.Series(coded.levels, dtype=pl.String)
    codes = np.nan_to_num(coded.values, nan=-1).astype(int)
    first_rows = np.zeros(len(texts) + 1, int)
    first_rows[codes[::-1]] = np.arange(len(codes), 0, -1)
    cells = Cells(column.name, Batch(texts), 0, first_rows[:-1], spell(texts))
    typed = type_column(cells, kind, None, None, Habit())
    values = np.append(typed.column.values, np.nan)[codes]
    if np.isnan(values).all():
        raise InputError(f"No cell of {quoted(column.name)} reads as a {kind}. Keep it as a {column.kind}.")
    said = [notice.message for notice in typed.notices if notice.code not in _LOST_CELLS]
    if len(lost := codes[np.isnan(values) & (codes >= 0)]):
        distinct = np.unique(lost)
        examples = listed([quoted(coded.levels[code]) for code in distinct[:SHOWN]], total=len(distinct))
        said.append(f"Made a gap of {counted(len(lost), 'cell')} of {quoted(column.name)} with no {kind}: {examples}.")
    converted = replace(column, kind=kind, values=values, levels=(), reference_from=None)
    if column.read_kind == kind:  # its codes were judged when it was read
        return converted, said
    converted, about_codes = without_codes(converted)
    return converted, [*said, *(notice.message for notice in about_codes)]
