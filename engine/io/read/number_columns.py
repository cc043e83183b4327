"""Read a column of numbers under one decimal mark, and report what is doubtful about it."""

from collections.abc import Iterator

import numpy as np

from ...base.arrays import Floats
from ...base.problems import Notice
from ...data.read_as import DecimalMark
from ...data.table import Column
from .column_cells import Cells, Habit, Typed, finished
from .numbers import UNIT
from .wording import quoted


def number_column(cells: Cells, chosen: DecimalMark | None, habit: Habit) -> Typed:
    found = cells.spellings
    has_point, has_comma = ~np.isnan(found.point) & ~found.missing, ~np.isnan(found.comma) & ~found.missing
    only_point, only_comma = has_point & ~has_comma, has_comma & ~has_point
    either = has_point & has_comma & (found.point != found.comma)
    points, commas = np.count_nonzero(only_point), np.count_nonzero(only_comma)
    guessed = chosen is None and points == commas and bool(points or either.any())
    mark = chosen or ("." if points > commas else "," if commas > points else habit.decimal or ".")
    values, other, strays = (
        (found.point, found.comma, only_comma) if mark == "." else (found.comma, found.point, only_point)
    )
    notices = []
    if chosen is None and points and commas:
        values = np.where(strays, other, values)
        message = f"both decimal marks occur. These were read with the other one: {cells.examples(strays)}. Check them."
        notices.append(cells.notice("mixed-decimal-marks", message))
    settled = habit.sure_decimal or (habit.points_are_decimal and guessed and found.plain[either].all())
    if chosen is None and either.any() and ((points and commas) or (guessed and not settled)):
        first = np.argmax(either)
        message = (
            f"{cells.examples(either, 1)} was read as {values[first]:.12g}, but could mean {other[first]:.12g}. "
            "Set the decimal mark if that is wrong."
        )
        notices.append(cells.notice("ambiguous-number", message))
    values = finished(cells, values, "number", notices)
    notices += _doubts_about_numbers(cells, values)
    matters = points or commas or guessed
    column = Column(cells.name, "number", values, unit=_currency(cells, values))
    return Typed(column, tuple(notices), mark if matters else None, None, guessed)


def _currency(cells: Cells, values: Floats) -> str:
    """The one that every number but 0 carries. A percent sign is no unit: “higher by 2%” would read as a ratio."""
    rows = np.flatnonzero(np.nan_to_num(values))
    signs = cells.spellings.unit[rows]
    if not (len(rows) and signs[0] and np.all(signs == signs[0])):
        return ""
    return str(cells.text.slice(int(rows[0]), 1).str.extract(f"({UNIT})").item() or "").strip("%‰")


def _doubts_about_numbers(cells: Cells, values: Floats) -> Iterator[Notice]:
    read = ~np.isnan(values)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low == 1 and cells.spellings.no_value.any():
        nothing = cells.text.str.contains("^(?i:none|nil)$").to_numpy() & ~cells.spellings.missing
        if nothing.any() and np.all(values[read] % 1 == 0):
            message = (
                f"{cells.examples(nothing, 1)} was read as missing, but among these counts it could mean 0. "
                "If so, write 0 in the file."
            )
            yield cells.notice("ambiguous-missing-mark", message)
    if high >= 2**53:
        for place in np.flatnonzero(values >= 2**53)[:20]:
            if (text := cells.text[int(place)]).isdecimal() and len(text) < 400 and int(text) != int(values[place]):
                message = (
                    f"{quoted(text)} in row {cells.rows[place]} has more digits than a number holds, and was rounded. "
                    "If these are identifiers, set the column's kind to category."
                )
                yield cells.notice("rounded-numbers", message)
                break
    if (flagged := read & cells.spellings.flagged).any():
        message = (
            f"cells such as {cells.examples(flagged, 1)} were read as the number alone, without the flag or the ±."
        )
        yield cells.notice("flagged-numbers", message)
    units = cells.spellings.unit
    if (signed := read & (units > 0)).any():
        first = int(np.argmax(signed))
        others = signed & (units != units[first])
        # A bare 0.5 among percentages could mean 50%; a bare amount among dollars is plain enough.
        if (bare := read & ~signed & (values != 0)).any() and "%" in cells.batch.text[cells.start + first]:
            others |= bare
        if others.any():
            message = (
                f"{cells.examples(signed, 1)} and {cells.examples(others, 1)} differ in their signs. "
                "The signs were dropped and nothing was converted. Check that the values share one unit."
            )
            yield cells.notice("mixed-units", message)
