"""A curve's parameters and what is derived from them, with 95% intervals, and what the rows leave open."""

from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import Notice
from ...base.wording import listed, quoted, rounded
from ...data.formulas.calculus import derivative, inputs_in
from ...data.formulas.parser import parse_formulas
from ...data.formulas.syntax import evaluate
from ...data.table import date_text
from ...models.curves.fit import CurveFit
from ...models.curves.shapes import Quantity
from .model import FittedModel

# A loose one has an interval too wide to mean anything. An undetermined one has no value at all.
Standing = Literal["estimated", "fixed", "at a bound", "loose", "undetermined"]
_INHERITED: tuple[Standing, ...] = ("loose", "estimated", "at a bound", "fixed")  # a derived one takes the first
_STANDINGS = {
    "fixed": "fixed",
    "at a bound": "at its bound",
    "loose": "not pinned down",
    "undetermined": "undetermined",
}


class Parameter(Struct, frozen=True):
    """The error and the limits are NaN for one that was not estimated."""

    name: str
    value: float
    standard_error: float
    low: float
    high: float
    standing: Standing
    quantity: Quantity

    @property
    def is_derived(self) -> bool:
        return bool(self.quantity.formula)

    @property
    def caveat(self) -> str:
        return _STANDINGS.get(self.standing, "")

    @property
    def remark(self) -> str:
        return "; ".join(filter(None, [self.caveat, self.quantity.meaning]))


def curve_of(model: FittedModel) -> CurveFit | None:
    return fit if isinstance(fit := model.fit.predictor, CurveFit) else None


def parameters_of(model: FittedModel) -> tuple[Parameter, ...]:
    """The curve's own, in the order of its formula, then those derived by the delta method. Other models have none."""
    if (fit := curve_of(model)) is None:
        return ()
    found = [_own(model, fit, at) for at in range(len(fit.values))]
    values = dict(enumerate(fit.values))
    for name, quantity in fit.shape.quantities.items() if fit.shape else ():
        if not quantity.formula:
            continue
        tree = parse_formulas(quantity.formula, fit.form.names)[0].tree
        with np.errstate(all="ignore"):
            value = float(evaluate(tree, values))
            slopes = np.array([evaluate(derivative(tree, at), values) for at in values])
        standings = {found[at].standing for at in inputs_in(tree)}
        if np.isfinite(value) and (value > 0 or not quantity.positive) and "undetermined" not in standings:
            standing: Standing = next(s for s in _INHERITED if s in standings)
            found.append(_estimate(model, fit, name, value, slopes, standing, quantity))
    return tuple(found)


def _own(model: FittedModel, fit: CurveFit, at: int) -> Parameter:
    name, value = fit.form.names[at], float(fit.values[at])
    quantity = fit.shape.quantities[name] if fit.shape else Quantity("")
    if quantity.at_origin:
        variable = fit.sample.variables[0]
        origin = date_text(fit.origin) if variable.kind == "date" else f"{fit.origin:.15g}"
        quantity = replace(quantity, meaning=f"{quantity.meaning}, at x = {origin}")
    if at in fit.precision.undetermined:
        return Parameter(name, np.nan, np.nan, np.nan, np.nan, "undetermined", quantity)
    standing: Standing = "estimated" if at in fit.estimated else "at a bound" if at in fit.form.free else "fixed"
    found = _estimate(model, fit, name, value, np.eye(len(fit.values))[at], standing, quantity)
    # Moved alone across its interval, it would carry the curve right off the data: only the others hold it in place.
    margin = found.high - value
    wild = margin * fit.precision.effects[at] > np.ptp(fit.sample.y) and not quantity.at_origin
    extent = np.ptp(fit.sample.x[:, 0]) if quantity.unit == "place" else abs(value)
    return replace(found, standing="loose") if margin > extent and (wild or quantity.unit == "place") else found


def _estimate(
    model: FittedModel, fit: CurveFit, name: str, value: float, slopes: Floats, standing: Standing, quantity: Quantity
) -> Parameter:
    if standing in ("fixed", "at a bound"):
        return Parameter(name, value, np.nan, np.nan, np.nan, standing, quantity)
    with np.errstate(all="ignore"):
        error = float(np.hypot.reduce(slopes @ fit.precision.root, initial=0)) * model.residual_sd
    low, high = value - model.t_95 * error, value + model.t_95 * error
    return Parameter(name, value, error, low, high, "loose" if quantity.positive and low <= 0 else standing, quantity)


def parameter_notices(model: FittedModel) -> list[Notice]:
    if (fit := curve_of(model)) is None:
        return []
    notices = [Notice("undetermined-parameters", objection)] if (objection := fit.objection) else []
    own = [parameter for parameter in parameters_of(model) if not parameter.is_derived]
    if loose := [quoted(parameter.name) for parameter in own if parameter.standing == "loose"]:
        cause = f"These rows do not pin down {listed(loose)}: very different values fit about as well."
        remedy = "Fix a parameter at a known value, add rows where the curve bends or levels off, or try another curve."
        notices.append(Notice("loose-parameters", f"{cause} {remedy}"))
    if stopped := [f"{quoted(p.name)} at {rounded(p.value)}" for p in own if p.standing == "at a bound"]:
        cause = f"A bound stops {listed(stopped)}, and the rows would take it further."
        notices.append(Notice("parameter-at-bound", f"{cause} The intervals treat it as fixed there."))
    return notices
