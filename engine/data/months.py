"""Months by name, and dates from their parts."""

import numpy as np

from ..base.arrays import Floats
from .table import Column

_NAMES = (
    "jan january januar janvier janv enero ene",
    "feb february februar février févr febrero",
    "mar march märz mär mrz mars marzo",
    "apr april avril avr abril abr",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet juil julio",
    "aug august août agosto ago",
    "sep sept september septembre septiembre",
    "oct october oktober okt octobre octubre",
    "nov november novembre noviembre",
    "dec december dezember dez décembre déc diciembre dic",
)
MONTHS = {name: float(month) for month, names in enumerate(_NAMES, 1) for name in names.split()}
MONTHS |= {f"q{quarter}": 3.0 * quarter - 2 for quarter in range(1, 5)}
MONTHS |= {f"m{month:02}": float(month) for month in range(1, 13)}


def month_numbers(column: Column) -> Floats:
    """Of numbers, or of names. A quarter such as Q2 is its first month."""
    if column.kind != "category":
        return column.values
    numbers = np.array([*(MONTHS.get(level.casefold(), np.nan) for level in column.levels), np.nan])
    return np.asarray(numbers[np.nan_to_num(column.values, nan=-1).astype(int)])


def days_of_parts(years: Floats, months: Floats, days: Floats) -> Floats:
    """Days since 1970, or NaN where the calendar has no such day."""
    valid = (years >= 1000) & (years <= 9999) & (months >= 1) & (months <= 12) & (days >= 1)
    valid &= (years == np.floor(years)) & (months == np.floor(months))
    starts = np.where(valid, (years - 1970) * 12 + months - 1, 0).astype(np.int64).astype("datetime64[M]")
    first, following = ((starts + later).astype("datetime64[D]").astype(float) for later in (0, 1))
    return np.where(valid & (first + days < following + 1), first + days - 1, np.nan)
