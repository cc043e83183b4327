"""A curve's tidy table: its parameters, how well the rows pin each down, and what its shape derives from them."""

from collections.abc import Collection

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.sample import Sample
from ...data.table import date_text
from ..derived import derived, with_interval
from ..predictor import Coefficient, Covariance, Standing
from .form import Form
from .origin import shift_of
from .shape import Quantity, Shape


class Optimum(Struct, frozen=True, eq=False):
    form: Form
    shape: Shape | None
    values: Floats
    sample: Sample
    sizes: Floats  # of each parameter's starts, which tells what a large change in it is
    origin: float = 0.0  # x is counted from here


def estimates_of(
    fit: Optimum,
    standings: list[Standing],
    root: Floats,
    effects: Floats,
    shared: Collection[int],
    covariance: Covariance,
) -> list[Coefficient]:
    """The curve's own, in the order of its formula, then those that are derived."""
    own = [
        replace(_own(fit, at, standing, root[at], effects[at], covariance), shared=at in shared)
        for at, standing in enumerate(standings)
    ]
    if not (shape := fit.shape):
        return own
    others = (
        derived(_blank(name, quantity), quantity.formula, own, covariance)
        for name, quantity in shape.quantities.items()
        if quantity.formula
    )
    rows = own + [
        row for row in others if row.value > 0 or (row.value <= 0 and not shape.quantities[row.name].positive)
    ]
    names = {row.name for row in rows}
    headline = next((name for name in shape.headline if name in names), None)
    if any(row.name == "hill" and row.value > 0 for row in own):  # a dose that inhibits
        rows = [replace(row, label=row.label.replace("EC", "IC")) for row in rows]
    return [replace(row, headline=row.name == headline, beside=row.name in shape.beside) for row in rows]


def _blank(name: str, quantity: Quantity) -> Coefficient:
    words = {"label": quantity.label, "meaning": quantity.meaning, "unit": quantity.unit}
    return replace(Coefficient(name, np.nan, in_logs=quantity.positive), **words)


def _own(
    fit: Optimum, at: int, standing: Standing, loading: Floats, effect: float, covariance: Covariance
) -> Coefficient:
    form, sample, value, name = fit.form, fit.sample, float(fit.values[at]), fit.form.names[at]
    quantity, shift, x = fit.shape.quantities[name] if fit.shape else Quantity(""), shift_of(form), sample.x[:, 0]
    at_origin = shift is not None and at in shift.scaled
    if (at_origin and fit.shape) or (fit.origin and shift and at in shift.rules):
        origin = date_text(fit.origin) if sample.variables[0].kind == "date" else f"{fit.origin:.15g}"
        quantity = replace(quantity, meaning=", ".join(filter(None, [quantity.meaning, f"at x = {origin}"])))
    # Carried far back to x = 0, a size is the product of an exponential, and as unsure as that.
    is_carried = at_origin and np.abs(x - fit.origin).min() > np.ptp(x)
    is_positive = value > 0 and (quantity.positive or form.low[at] >= 0) and form.high[at] == np.inf
    blank = replace(_blank(name, quantity), value=value, standing=standing, in_logs=bool(is_carried or is_positive))
    row = with_interval(replace(blank, loading=loading), covariance)
    if is_carried:
        return replace(row, standing=standing)
    if standing != "estimated" or is_positive:
        return row
    # Moved alone across its interval, it would carry the curve right off the data: only the others hold it in place.
    margin = row.high - value
    wild = margin * effect > np.ptp(sample.y) and not at_origin
    extent = np.ptp(x) if quantity.unit == "place" else abs(value)
    is_loose = (margin > extent and (wild or quantity.unit == "place")) or (quantity.positive and row.low <= 0)
    return replace(row, standing="loose") if is_loose else row
