"""Find totals among the rows, as a spreadsheet's Subtotal command and many reports write them."""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.problems import Notice
from .grid import Grid
from .spellings import factorised, spell
from .survey import Survey
from .wording import quoted, row_list

LABEL_COLUMNS = 3
SUMMED_COLUMNS = 6
_ROUNDING = 0.001
MENTIONS_TOTAL = r"(?i)\b(?:totals?|gesamt|insgesamt|summe|ergebnis)\b"
ENDS_WITH_TOTAL = r"(?i)\b(?:totals?|gesamt|insgesamt|summe):?$"


def find_totals(grid: Grid, data: Ints, head: Survey, marks: tuple[str, ...]) -> tuple[Bools, list[Notice]]:
    """The rows that are labelled as totals and add up. Those that only have the label are kept, with a warning."""
    mentioned, named = np.zeros((2, len(data)), bool)
    example = ""
    leading = np.flatnonzero(head.filled.any(axis=0))[:LABEL_COLUMNS]
    for column in leading[~head.value_columns[leading]]:
        cells = grid.take(data, np.array([column]))
        found = cells.str.contains(MENTIONS_TOTAL).to_numpy()
        if found.any() and 2 * np.count_nonzero(found) <= len(data):  # any more, and it is an ordinary level
            mentioned |= found
            ending = cells.str.contains(ENDS_WITH_TOTAL).to_numpy()
            example = example or (cells[int(ending.argmax())] if ending.any() else "")
            named |= ending
    summed = np.zeros(len(data), bool)
    if mentioned.any() and not mentioned.all():
        places, votes = np.flatnonzero(mentioned), np.zeros(np.count_nonzero(mentioned), int)
        keys = [factorised(grid.take(data, np.array([column])))[1] for column in leading]
        for column in np.flatnonzero(head.value_columns)[:SUMMED_COLUMNS]:
            found_cells = spell(grid.take(data, np.array([column])), marks)
            numbers = np.where(found_cells.missing, np.nan, found_cells.numbers)
            votes += _adds_up(numbers, places, named[places], keys)
        # One sum can be chance, so a label such as "Total Recall" needs two, where there are two columns.
        summed[places] = votes >= np.where(named[places], 1, 1 + (head.value_columns.sum() > 1))
    if not (doubtful := named & ~summed).any():
        return summed, []
    message = (
        f"Labels such as {quoted(example)} mark {row_list(data[doubtful] + 1)} as totals, but the numbers do not add "
        "up, so they were read as data. If they summarise other rows, exclude them."
    )
    return summed, [Notice("possible-totals", message)]


def _adds_up(numbers: Floats, places: Ints, named: Bools, keys: list[Ints]) -> Bools:
    """Whether each is the sum of the run of rows above it, of the run below it, or of all other rows.

    A named one may also be that of the rows that share a key with it, such as its month, and may have been rounded.
    """
    totals = numbers[places]
    others = np.where(np.abs(numbers) < 1e290, numbers, 0)
    others[places] = 0
    runs, counts = (np.add.reduceat(np.append(0, v), np.append(0, places + 1)) for v in (others, others != 0))
    sums, sizes = (np.stack([v[:-1], v[1:], np.full(len(places), v.sum())]) for v in (runs, counts))
    matches = np.isclose(totals, sums, rtol=1e-9, atol=0) & (sizes >= np.where(named, 1, 2))
    sums = np.vstack([sums, *(np.bincount(key, others)[key[places]] for key in keys)])
    sizes = np.vstack([sizes, *(np.bincount(key, others != 0)[key[places]] for key in keys)])
    nearly = np.isclose(totals, sums, rtol=_ROUNDING, atol=0) & (sizes >= 2) & named
    return np.asarray((matches.any(axis=0) | nearly.any(axis=0)) & (totals != 0))
