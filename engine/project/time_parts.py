"""A forecast's time where the table holds it in parts: a year and a month, a date and an hour, UTC and an offset."""

import re
from itertools import pairwise, product

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.problems import InputError
from ..base.wording import listed, quoted
from ..data.computed import recomputed, stored_sources
from ..data.formulas.row_tokens import name_in_formula
from ..data.formulas.rows import computed_column
from ..data.months import MONTHS, month_numbers
from ..data.table import SECONDS_PER_DAY, Column, Table, date_text
from .column_names import calendar_part
from .columns import with_computed
from .project import Project

_RANGES = {"year": (1500, 2200), "quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 31), "hour": (0, 24)}
_MOST_TRIED = 200_000


def with_whole_time(project: Project, time: Column) -> tuple[Project, str]:
    """Also the name of the column to forecast along: a computed one, if `time` is only a part of the time."""
    parts = _parts(project)
    if time.kind == "date":
        name, formula = _with_hour(time, parts) or _on_the_local_clock(project, time)
    elif time in parts.values() and "year" in parts:
        name, formula = _of_parts(project.table, parts)
    else:
        return project, time.name
    if not formula or (name in project.table.by_name and project.table.column(name).formula != formula):
        return project, time.name
    return with_computed(project, name, formula), name


def _parts(project: Project) -> dict[str, Column]:
    """By name, where the values bear it out. Names of months or quarters need no heading."""
    found: dict[str, Column] = {}
    for column in project.table.columns[:200]:
        if column.levels and all(level.casefold() in MONTHS for level in column.levels):
            is_quarter = len(column.levels) <= 4 and re.match("[qQ]", column.levels[0])
            found.setdefault("quarter" if is_quarter else "month", column)
        elif column.kind == "number" and column.name != project.target and (part := calendar_part(column.name)):
            values, (low, high) = column.values[~np.isnan(column.values)], _RANGES[part]
            is_whole = part == "hour" or not np.any(values % 1)
            if len(values) and is_whole and low <= values.min() and values.max() <= high:
                found.setdefault(part, column)
    if "day" in found and ("month" not in found or np.nanmax(found["day"].values) <= 7):  # a day of the week
        del found["day"]
    return found


def _of_parts(table: Table, parts: dict[str, Column]) -> tuple[str, str]:
    named = {part: name_in_formula(column.name) for part, column in parts.items()}
    year = named["year"]
    if "week" in parts and "day" not in parts:  # ISO 8601: the first week holds 4 January
        used, formula = ["week"], f"date({year}, 1, 4) - weekday(date({year}, 1, 4)) + 7 * {named['week']} - 6"
    elif "month" in parts:
        used, month = [part for part in ("month", "day") if part in parts], named["month"]
        if first := _first_fiscal_month(parts["year"].values, month_numbers(parts["month"])):
            year = f"{year} + if(month(date(2000, {month})) < {first}, 1, 0)"
        formula = f"date({', '.join([year, *(named[part] for part in used)])})"
    elif "quarter" in parts:
        quarter = named["quarter"] if parts["quarter"].levels else f"3 * {named['quarter']} - 2"
        used, formula = ["quarter"], f"date({year}, {quarter})"
    else:
        return "", ""
    name = listed([parts[part].name for part in ("year", *used)])
    if "day" in used and (hourly := _with_hour(computed_column(name, formula, table), parts)):
        return hourly[0], f"{formula} + {named['hour']} / 24"
    return name, formula


def _first_fiscal_month(years: Floats, months: Floats) -> int | None:
    """Where the year's number goes up in the same month each time, and that is not January."""
    turns = np.flatnonzero((np.diff(years) == 1) & (np.diff(months) == 1)) + 1
    is_fiscal = len(turns) == np.count_nonzero(np.diff(years) == 1) and len(np.unique(months[turns])) == 1
    return int(months[turns[0]]) if is_fiscal else None


def _with_hour(date: Column, parts: dict[str, Column]) -> tuple[str, str] | None:
    """Only where most days have a row at each of the hours, unlike receipts."""
    if "hour" not in parts or date.has_times:
        return None
    hour = parts["hour"]
    days, hours, moments = (len(np.unique(each)) for each in (date.values, hour.values, date.values + hour.values / 25))
    if hours < 2 or moments < 0.8 * days * hours:
        return None
    return f"{date.name} and {hour.name}", f"{name_in_formula(date.name)} + {name_in_formula(hour.name)} / 24"


def _on_the_local_clock(project: Project, time: Column) -> tuple[str, str]:
    """People keep to their own clock, so in UTC their days would start at odd hours, and slip at a clock change."""
    if not (offsets := dict(project.source.read_as.offsets).get(time.heading or time.name)):
        return "", ""
    name = name_in_formula(time.name)
    changes = [
        f" + if({name} >= {date_text(since, True)}, {hours - before:g}, 0)"
        for (_, before), (since, hours) in pairwise(offsets)
    ]
    return f"local {time.name}", f"{name} + ({offsets[0][1]:g}{''.join(changes)}) / 24"


def cells_at(table: Table, name: str, time: float) -> dict[str, float]:
    """Those of a new row that give the column this time. A computed one's are found by trial."""
    if not table.column(name).formula:
        return {name: time}
    sources = [table.column(source) for source in stored_sources(table, [name])]
    choices = [_worth_trying(source, time) for source in sources]
    if np.prod([len(each) for each in choices], dtype=float) <= _MOST_TRIED:
        rows = np.array(list(product(*choices)))
        trial = table.take(np.zeros(len(rows), int))
        for source, values in zip(sources, rows.T, strict=True):
            trial = trial.with_column(replace(source, values=values))
        if (hits := np.abs(recomputed(trial).column(name).values - time) < 0.5 / SECONDS_PER_DAY).any():
            return dict(zip((source.name for source in sources), rows[hits.argmax()].tolist(), strict=True))
    cause = f"{quoted(name)} is computed, and no row could be made for that step."
    raise InputError(f"{cause} Add the row on the Data page, with no y.")


def _worth_trying(column: Column, time: float) -> Floats:
    if column.kind == "date":
        return time + np.arange(-56, 57) / 96 if column.has_times else np.floor(time) - np.arange(2)
    if calendar_part(column.name) == "year":
        return np.nanmax(column.values) + np.arange(10.0)
    return np.unique(column.values[~np.isnan(column.values)])
