"""Predictions for new inputs, with 95% intervals."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, Floats
from ..base.problems import InputError, Notice
from ..base.wording import counted
from ..data.sample import Sample, Variable
from ..data.table import Column, Table
from .advice import unseen_notice
from .model import FittedModel


@dataclass(frozen=True, eq=False)
class Predictions:
    """NaN where an input is missing or a feature is undefined."""

    values: Floats
    fit_margin: Floats  # half the confidence interval, for the mean of y
    margin: Floats  # half the prediction interval, for one new y

    @property
    def low(self) -> Floats:
        return self.values - self.margin

    @property
    def high(self) -> Floats:
        return self.values + self.margin


def predict(model: FittedModel, x: Floats) -> Predictions:
    """`x` is (rows, inputs)."""
    values, leverage = model.fit.predict(x), model.fit.leverage(x)
    needed = x[:, model.inputs]
    values = np.where(np.isfinite(values) & ~np.isnan(needed).any(axis=1), values, np.nan)
    leverage = np.where(np.isfinite(leverage) & ~np.isnan(values), leverage, np.nan)
    scale = model.t_95 * model.noise_sd
    return Predictions(values, scale * np.sqrt(leverage), scale * np.sqrt(1 + leverage))


def extrapolated(model: FittedModel, x: Floats) -> Bools:
    """Rows with a number or date outside the range that was fitted."""
    numeric = model.numeric_inputs
    low, high = model.sample.extremes[:, numeric]
    return np.asarray(((x[:, numeric] < low) | (x[:, numeric] > high)).any(axis=1))


@dataclass(frozen=True, eq=False)
class TablePredictions:
    table: Table
    predictions: Predictions
    extrapolated: Bools
    notices: tuple[Notice, ...]


def predict_table(model: FittedModel, table: Table) -> TablePredictions:
    """One prediction for each row of a table that has the model's input columns."""
    x = np.empty((table.row_count, len(model.sample.variables)))
    notices = []
    for index, (variable, column) in enumerate(input_columns(model.sample, table)):
        x[:, index] = column.values
        if variable.kind == "category":
            fitted = np.unique(model.sample.x[:, index]).astype(int)
            known = {variable.levels[code].casefold(): code for code in fitted}
            known |= {variable.levels[code]: code for code in fitted}
            codes = np.array([known.get(level, known.get(level.casefold(), -1)) for level in column.levels])
            present = ~np.isnan(column.values)
            x[present, index] = codes[column.values[present].astype(int)]
            if unseen := np.unique(column.values[x[:, index] == -1]).tolist():
                notices.append(unseen_notice(variable.name, [column.text(code) for code in unseen]))
    predictions = predict(model, x)
    if failed := int(np.isnan(predictions.values).sum()):
        cause = f"There is no prediction for {counted(failed, 'row')}: an input is missing or a feature is undefined."
        notices.append(Notice("unpredicted-rows", f"{cause} Fill in or correct those inputs."))
    return TablePredictions(table, predictions, extrapolated(model, x), tuple(notices))


def input_columns(sample: Sample, table: Table) -> list[tuple[Variable, Column]]:
    """Each input with its column in another table, where its name may be in any letter case."""
    alike: dict[str, list[Column]] = {}
    for column in table.columns:
        alike.setdefault(column.name.casefold(), []).append(column)
    return [(own, _matching_column(table, own, alike.get(own.name.casefold(), []))) for own in sample.variables]


def _matching_column(table: Table, variable: Variable, alike: list[Column]) -> Column:
    column = alike[0] if len(alike) == 1 else table.column(variable.name)
    if column.kind != variable.kind and not np.isnan(column.values).all():
        cause = f"“{variable.name}” is a {column.kind} column here, but the model was fitted to a {variable.kind}."
        raise InputError(f"{cause} Write it as in the original table.")
    return column
