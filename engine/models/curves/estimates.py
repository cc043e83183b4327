"""A curve's parameters and what is derived from them, with 95% intervals, and what the rows leave open."""

from collections.abc import Collection
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.formulas.calculus import derivative, inputs_in
from ...data.formulas.parser import parse_formulas
from ...data.formulas.syntax import evaluate
from ...data.sample import Sample
from ...data.table import date_text
from ..predictor import Coefficient, Covariance, Standing, intervals
from .form import Form
from .shapes import Quantity, Shape

_INHERITED: tuple[Standing, ...] = ("loose", "estimated", "at a bound", "fixed")  # a derived one takes the first


class Optimum(Protocol):
    @property
    def form(self) -> Form: ...
    @property
    def shape(self) -> Shape | None: ...
    @property
    def values(self) -> Floats: ...
    @property
    def sample(self) -> Sample: ...
    @property
    def origin(self) -> float: ...
    @property
    def estimated(self) -> list[int]: ...


def estimates_of(
    fit: Optimum, root: Floats, effects: Floats, undetermined: Collection[int], covariance: Covariance
) -> list[Coefficient]:
    """The curve's own, in the order of its formula, then those derived by the delta method."""
    found = [_own(fit, at, root[at], effects[at], at in undetermined, covariance) for at in range(len(fit.values))]
    values = dict(enumerate(fit.values))
    for name, quantity in fit.shape.quantities.items() if fit.shape else ():
        if not quantity.formula:
            continue
        tree = parse_formulas(quantity.formula, fit.form.names)[0].tree
        standings = {found[at].standing for at in inputs_in(tree)}
        with np.errstate(all="ignore"):
            value = float(evaluate(tree, values))
            loading = np.array([evaluate(derivative(tree, at), values) for at in values]) @ root
        if np.isfinite(value) and (value > 0 or not quantity.positive) and "undetermined" not in standings:
            standing: Standing = next(s for s in _INHERITED if s in standings)
            found.append(_estimate(name, value, loading, standing, quantity, covariance))
    names = {each.name for each in found}
    headline = next((name for name in (fit.shape.headline if fit.shape else ()) if name in names), None)
    return [replace(each, headline=each.name == headline) for each in found]


def _own(
    fit: Optimum, at: int, loading: Floats, effect: float, undetermined: bool, covariance: Covariance
) -> Coefficient:
    name, value = fit.form.names[at], float(fit.values[at])
    quantity = fit.shape.quantities[name] if fit.shape else Quantity("")
    if quantity.at_origin:
        variable = fit.sample.variables[0]
        origin = date_text(fit.origin) if variable.kind == "date" else f"{fit.origin:.15g}"
        quantity = replace(quantity, meaning=f"{quantity.meaning}, at x = {origin}")
    if undetermined:
        return _estimate(name, np.nan, loading, "undetermined", quantity, covariance)
    standing: Standing = "estimated" if at in fit.estimated else "at a bound" if at in fit.form.free else "fixed"
    found = _estimate(name, value, loading, standing, quantity, covariance)
    # Moved alone across its interval, it would carry the curve right off the data: only the others hold it in place.
    margin = found.high - value
    wild = margin * effect > np.ptp(fit.sample.y) and not quantity.at_origin
    extent = np.ptp(fit.sample.x[:, 0]) if quantity.unit == "place" else abs(value)
    return replace(found, standing="loose") if margin > extent and (wild or quantity.unit == "place") else found


def _estimate(
    name: str, value: float, loading: Floats, standing: Standing, quantity: Quantity, covariance: Covariance
) -> Coefficient:
    found = Coefficient(
        name,
        value,
        standing=standing,
        label=quantity.label,
        meaning=quantity.meaning,
        unit=quantity.unit,
        derived=bool(quantity.formula),
    )
    if standing not in ("estimated", "loose"):
        return found
    error, low, high, _ = intervals(np.array([value]), loading[None], covariance)[0].tolist()
    standing = "loose" if quantity.positive and low <= 0 else standing
    return replace(found, standard_error=error, low=low, high=high, standing=standing)
