"""Columns that name periods, not moments: numbered weeks, local days, and totals listed among their parts."""

import re

import numpy as np
import polars as pl

from ...base.arrays import Bools, Floats
from ...data.table import Table, date_text
from .column_cells import Cells
from .dates import ORDERS, read_dates, week_starts

WEEK_NAME = re.compile(r"(?i).*(?:week|woche|semaine|semana|yyyyww|(?<![a-z])(?:wk|kw|yw)(?![a-z]))")
_YEAR_AND_WEEK = r"^((?:19|20)[0-9]{2})[-/_ ]?([0-5][0-9])$"
_MIDNIGHT = r"(?i)[t ]+(?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?am)\s*[a-z]{0,4}\s*(?:[-+][0-9:]+)?$"
_YEAR, _QUARTER = r"^[0-9]{4}$", r"(?i)q[1-4]"


def numbered_weeks(cells: Cells, dated: bool) -> Floats | None:
    """Each order's reading of a column such as 202352 or 2023-52.

    Its name must say that it holds weeks, or it must pass 12 under a date's name, or run from a week 52 into a week 1.
    """
    present = ~cells.spellings.missing
    if not present.any() or not re.match(_YEAR_AND_WEEK, cells.batch.text[cells.start + int(present.argmax())]):
        return None
    parts = cells.text.str.extract_groups(_YEAR_AND_WEEK).struct.unnest().cast(pl.Float64).to_numpy()
    years, weeks = parts[present].T
    if not np.all((weeks >= 1) & (weeks <= 53)):
        return None
    turns = np.isin(years[weeks >= 52] + 1, years[weeks == 1]).any()
    if not (WEEK_NAME.match(cells.name) or (dated and weeks.max() > 12) or turns):
        return None
    return np.tile(week_starts(*parts.T), (len(ORDERS), 1))


def local_days(cells: Cells) -> Floats | None:
    """Each order's reading of a column of midnights with an offset. In UTC, many would fall on the day before."""
    found = cells.spellings
    if not found.offset.any() or not cells.text.filter(found.is_value).str.contains(_MIDNIGHT).all():
        return None
    return read_dates(cells.text.str.replace(_MIDNIGHT, "")).days


def longer_periods(cells: Cells, days: Floats) -> Bools:
    """Years or quarters that are listed beside the shorter periods within them, as statistical offices do."""
    quarters, years = (cells.text.str.contains(pattern).to_numpy() for pattern in (_QUARTER, _YEAR))
    others = ~(np.isnan(days) | quarters | years)
    if np.isin(days[quarters], days[others]).any():
        return np.asarray(quarters | years)
    return np.asarray(years & np.isin(days, days[~years]))


def dated_headings(table: Table) -> dict[str, str]:
    """The ISO date of each column of numbers that is headed by one, in the order that spaces them most evenly."""
    names = [column.name for column in table.columns if column.kind == "number"]
    readings = read_dates(pl.Series(names, dtype=pl.String)).days
    days = min(readings, key=lambda each: (np.isnan(each).sum(), np.abs(np.diff(each[~np.isnan(each)], 2)).sum()))
    return {name: date_text(day) for name, day in zip(names, days.tolist(), strict=True) if day % 1 == 0}
