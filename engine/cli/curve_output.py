"""A curve's parameters, as `foldlab analyze` prints them."""

from typing import Any

from ..analysis.inference.model import FittedModel
from ..analysis.inference.parameters import parameters_of
from ..base.wording import rounded

_KEYS = ("value", "standard_error", "low", "high", "standing")


def parameters_json(model: FittedModel) -> dict[str, dict[str, dict[str, Any]]]:
    """The keys `parameters` and `derived` of a model. They are empty unless it is a curve."""
    found: dict[str, dict[str, dict[str, Any]]] = {"parameters": {}, "derived": {}}
    for each in parameters_of(model):
        found["derived" if each.is_derived else "parameters"][each.name] = {key: getattr(each, key) for key in _KEYS}
    return found


def parameter_rows(model: FittedModel) -> list[list[str]]:
    rows = [
        [
            each.name,
            rounded(each.value, 7),
            rounded(each.standard_error),
            *(rounded(limit, 5) for limit in (each.low, each.high)),
            each.remark,
        ]
        for each in parameters_of(model)
    ]
    return [["Parameter", "Value", "SE", "95% from", "to", ""], *rows] if rows else []
