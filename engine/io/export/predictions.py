"""A table of new rows with their predictions, as CSV."""

from pathlib import Path

import numpy as np

from ...analysis.inference.prediction import TablePredictions
from ...base.progress import Progress, unreported
from ...data.read_as import NOT_READ, ReadAs
from ...data.table import Column
from .csv_file import beside, save_csv


def write_predictions(
    path: str | Path,
    predicted: TablePredictions,
    target: str,
    progress: Progress = unreported,
    read_as: ReadAs = NOT_READ,
) -> None:
    """The table's own columns, then the prediction, its 95% prediction interval and whether it extrapolates."""
    found, own = predicted.predictions, predicted.table.columns
    extrapolated = np.where(np.isnan(found.values), np.nan, predicted.extrapolated)
    added = [
        Column(predicted.heading(target), "number", found.values),
        Column("95% low", "number", found.low),
        Column("95% high", "number", found.high),
        *count_columns(predicted),
        Column("extrapolated", "category", extrapolated, ("no", "yes")),
    ]
    save_csv(path, [*own, *beside(own, added)], progress, read_as=read_as)


def count_columns(predicted: TablePredictions) -> list[Column]:
    if not (predicted.counts and predicted.response):
        return []
    name, counts = predicted.response.name, predicted.counts
    named = {f"expected {name}": counts.values, f"{name}, 95% low": counts.low, f"{name}, 95% high": counts.high}
    return [Column(heading, "number", values) for heading, values in named.items()]
