"""A curve's parameters, as columns of the coefficient table."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.inference.parameters import parameters_of
from engine.analysis.parameter_words import unit_of
from engine.data.table import Column
from engine.io.export.csv_file import text_column

from ...widgets.sheet import Field

READING = "Each interval is the estimate ± t standard errors. They hold if the curve's shape is right."
_INTERVAL = "Intervals made this way hold the true value 95% of the time, if the shape is right."
_NUMBERS = {
    "value": ("Estimate", "Rounded here. To predict elsewhere, copy the equation.", 6),
    "standard_error": ("Std. error", "How much the estimate would vary between samples.", 3),
    "low": ("95% low", _INTERVAL, 5),
    "high": ("95% high", _INTERVAL, 5),
}


def parameter_fields(analysis: Analysis) -> list[Field]:
    """None for a model that is not a curve."""
    if not (found := parameters_of(analysis.model)):
        return []
    names = [each.quantity.label or each.name for each in found]
    fields = [Field(text_column("Parameter", names), "The curve's own, then what follows from them.")]
    for key, (title, tip, digits) in _NUMBERS.items():
        fields.append(Field(Column(title, "number", np.array([getattr(each, key) for each in found])), tip, digits))
    if any(units := [unit_of(analysis.model, each, analysis.unit) for each in found]):
        fields.append(Field(text_column("Unit", units)))
    return [*fields, Field(text_column("What it is", [each.remark for each in found]))]
