"""A forecast and its record, as tables."""

from pathlib import Path

import numpy as np

from ...analysis.outlook import Outlook
from ...base.progress import Progress, unreported
from ...base.wording import capitalised, rounded
from ...data.table import Column
from .csv_file import beside, save_csv


def forecast_columns(outlook: Outlook) -> list[Column]:
    found = {"Forecast": outlook.values, "95% low": outlook.low, "95% high": outlook.high}
    return [outlook.time, *beside([outlook.time], [Column(name, "number", values) for name, values in found.items()])]


def record_columns(outlook: Outlook) -> list[Column]:
    record = outlook.record
    names = tuple(capitalised(entry.name.removeprefix("the ")) for entry in record)
    return [
        Column("Method", "category", np.arange(len(record), dtype=float), names),
        Column("Typically off by", "number", np.array([entry.rmse for entry in record])),
        Column("Wins", "number", np.array([entry.wins for entry in record], float)),
    ]


def forecast_cells(outlook: Outlook) -> list[list[str]]:
    """The header, then a row for each step, with the digits that the interval deserves."""
    time, *others = forecast_columns(outlook)
    decimals = outlook.decimals

    def text(value: float) -> str:
        return rounded(value, 6) if decimals is None else f"{value:z,.{decimals}f}".replace("-", "−")

    cells = [map(outlook.time_text, time.values), *(map(text, column.values) for column in others)]
    return [[column.name for column in (time, *others)], *map(list, zip(*cells, strict=True))]


def record_cells(outlook: Outlook) -> list[list[str]]:
    names, errors, wins = columns = record_columns(outlook)
    cells = zip(names.levels, map(rounded, errors.values), map(wins.text, wins.values), strict=True)
    return [[column.name for column in columns], *map(list, cells)]


def write_forecast(path: Path, outlook: Outlook, progress: Progress = unreported) -> None:
    save_csv(path, forecast_columns(outlook), progress)
