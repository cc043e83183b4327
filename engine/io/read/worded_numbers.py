"""Columns whose every cell is a number with the same extra: a unit, as in "12 kg", or a fiscal year's second half."""

import re

import numpy as np
import polars as pl
from msgspec.structs import replace

from .column_cells import Batch, Cells
from .spellings import spell

MEASURE = r"^([-+−]?[0-9][0-9.,]*)\s*([°µμ\p{L}][\p{L}²³/ .]{0,9})?$"
# Statistical offices mark a figure as estimated, provisional, revised, or after a break.
LETTER_FLAG = r"^([-+−]?[0-9][0-9.,]*)(?: ?[eprEPR]| b| [bep]{2})$"
FISCAL_YEAR = r"^((?:18|19|20)[0-9]{2})[-/–](?:19|20)?([0-9]{2})$"
_STARTS_LIKE_ONE = re.compile(r"[-+−]?[0-9]")
FEWEST_DISTINCT = 3
# Ordinals, decades, times and multipliers are not units.
NOT_UNITS = re.compile("st|nd|rd|th|s|(?i:[ap]m)|k|K|M|B|bn|mn|thousand|million|billion")


def without_extra(cells: Cells, asked: bool) -> tuple[Cells, str, str] | None:
    """The bare numbers, with a notice's code and message. `asked` says that the user wants numbers."""
    found = cells.spellings
    present = ~(found.missing | found.no_value | found.error)
    # Most columns fail on their first cell, which spares a wide table several polars calls for each.
    first = cells.batch.text[cells.start + int(present.argmax())]
    numbers = np.count_nonzero(~np.isnan(np.fmax(found.point, found.comma)))
    if numbers >= np.count_nonzero(present) or not _STARTS_LIKE_ONE.match(first):
        return None
    if 2 * numbers < np.count_nonzero(present):
        extra = shared_extra(cells.text.filter(present), asked)
    else:
        lettered = cells.text.str.contains(LETTER_FLAG).any()
        extra = (LETTER_FLAG, "flagged-numbers", "the number alone, without the flag") if lettered else None
    if not extra:
        return None
    pattern, code, what = extra
    text = cells.text.str.replace(pattern, "${1}")
    bare = spell(text)
    bare = replace(bare, missing=bare.missing | found.missing)
    message = f"cells such as {cells.examples(present & ~found.plain, 1)} were read as {what}."
    return replace(cells, batch=Batch(text), start=0, spellings=bare), code, f"{message} If not, set the column's kind."


def shared_extra(texts: pl.Series, asked: bool = False) -> tuple[str, str, str] | None:
    """The pattern whose first group is the number, a notice's code, and how the cells are then read."""
    if _all_match(texts, FISCAL_YEAR):
        start, end = (texts.str.extract(FISCAL_YEAR, group).cast(pl.Int64).to_numpy() for group in (1, 2))
        if np.all((start + 1) % 100 == end) and (asked or np.ptp(start)):
            return FISCAL_YEAR, "fiscal-years", "the year in which they start"
    elif _all_match(texts, MEASURE):
        units = texts.str.extract(MEASURE, 2)
        distinct = units.drop_nulls().unique().to_list()
        usual = 2 * units.null_count() < len(texts) and (asked or texts.n_unique() >= FEWEST_DISTINCT)
        if len(distinct) == 1 and not NOT_UNITS.fullmatch(distinct[0]) and usual:
            return MEASURE, "units-in-cells", "numbers, without the unit"
    return None


def _all_match(texts: pl.Series, pattern: str) -> bool:
    """The first few cells rule out nearly every column."""
    return len(texts) > 0 and all(part.str.contains(pattern).all() for part in (texts.head(5), texts))
