"""A curve's parameters as they read in a sentence or a table."""

import math
from typing import NamedTuple

from ..base.wording import isolated, rounded
from ..data.phrases import digits_for, number_text, with_unit
from ..data.table import date_text
from .inference.model import FittedModel
from .inference.parameters import Parameter, curve_of, parameters_of
from .inference.summary import summary_of


class Worded(NamedTuple):
    name: str
    value: str
    interval: str
    standard_error: str
    remark: str


def worded_parameters(model: FittedModel, y_unit: str) -> list[Worded]:
    """One that the rows do not pin down gets words in place of its value."""
    return [_worded(model, parameter, y_unit) for parameter in parameters_of(model)]


def worded_terms(model: FittedModel, y_unit: str) -> list[Worded]:
    """A curve's parameters, or else the coefficients."""
    if curve_of(model):
        return worded_parameters(model, y_unit)
    summary, rows = summary_of(model), []
    for term, value, low, high in zip(summary.terms, summary.coefficients, summary.low, summary.high, strict=True):
        digits = max(3, digits_for(value, high - value) - 1)
        interval = f"{number_text(low, digits)} to {number_text(high, digits)}" * math.isfinite(low)
        rows.append(Worded("intercept" if term == "1" else term, number_text(value, digits), interval, "", ""))
    return rows


def formula_of(model: FittedModel) -> str:
    """A named shape's, in its parameters' names. Empty for any other model."""
    return fit.shape.formula if (fit := curve_of(model)) and fit.shape else ""


def finding(model: FittedModel, y_unit: str) -> str:
    """The quantity that people fit this shape for, in a sentence. Empty if it has none, or the rows leave it open."""
    if not ((fit := curve_of(model)) and fit.shape):
        return ""
    found = {parameter.name: parameter for parameter in parameters_of(model)}
    name = next((name for name in fit.shape.headline if name in found), None)
    if name is None or found[name].standing != "estimated":
        return ""
    words = _worded(model, found[name], y_unit)
    interval = f", with a 95% interval of {words.interval}" * bool(words.interval)
    return f"The {words.name} is {words.value}{interval}."


def unit_of(model: FittedModel, parameter: Parameter, y_unit: str) -> str:
    """Empty unless each column that it needs has a unit. A fit to a scale of y has none in y."""
    variable, kind = model.sample.variables[0], parameter.quantity.unit
    x, y = "day" if variable.kind == "date" else variable.unit, "" if model.fit.preparation.scale else y_unit
    length = "days" if variable.kind == "date" else x
    units = {"y": y, "place": length, "x": length, "1/x": x and f"per {x}", "y/x": x and y and f"{y} per {x}"}
    return units.get(kind, "")


def _worded(model: FittedModel, parameter: Parameter, y_unit: str) -> Worded:
    name, unit = parameter.quantity.label or isolated(parameter.name), unit_of(model, parameter, y_unit)
    if parameter.standing in ("loose", "undetermined"):
        return Worded(name, parameter.caveat, "", "", parameter.quantity.meaning)
    margin = parameter.high - parameter.value
    is_date = parameter.quantity.unit == "place" and model.sample.variables[0].kind == "date"

    def written(value: float) -> str:
        if is_date and abs(value) < 700_000:
            return date_text(round(value) if margin > 2 else round(value * 1440) / 1440).replace("T", " ")
        if math.isnan(margin):
            return f"{value:.6g}".replace("-", "−")
        return number_text(value, max(3, digits_for(parameter.value, margin) - 1))

    value = written(parameter.value) if is_date else with_unit(written(parameter.value), unit)
    if math.isnan(margin):
        return Worded(name, value, "", "", parameter.remark)
    interval = f"{written(parameter.low)} to {written(parameter.high)}"
    return Worded(name, value, interval, rounded(parameter.standard_error), parameter.remark)
