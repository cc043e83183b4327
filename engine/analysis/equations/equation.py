"""A fitted model's equation, in a form and with enough digits to reproduce the fit."""

import math
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from ...base.problems import InputError
from ...base.wording import capitalised, listed
from ...data.formulas.calculus import walk
from ...data.formulas.syntax import Call, Formula
from ...data.sample import Variable
from ...models.losses.links import LinkName
from ...models.scales import ScaleName
from ...models.terms import Frame, Level
from ..inference.model import FittedModel
from .curves import CurveRounder
from .digits import MOST_DIGITS, Printed, Rounder, significant
from .probes import Probes, probes_of

Form = Literal["auto", "plain", "centred"]

READABLE_DIGITS = 7
DATE_UNIT = "days since 1970-01-01"
_CANCELS = f"the terms cancel by more than the {MOST_DIGITS} digits that a computer keeps"


class Equation(Struct, frozen=True, eq=False, dict=True):
    target: str
    variables: tuple[Variable, ...]
    rounder: Rounder
    scale: ScaleName | LinkName | None  # the terms add up to this function of the target
    spread: float  # what then turns them into the target's mean; see `Scale`
    power: float = 1.0  # on their sum, for log y whose scatter changes
    reason: str | None = None  # why it is centred, if that was not asked for

    @property
    def frame(self) -> Frame:
        return self.rounder.frame

    @property
    def form(self) -> Literal["plain", "centred"]:
        return "centred" if self.frame else "plain"

    @property
    def digits(self) -> int:
        return self.rounder.for_reading().digits

    @property
    def reproduces(self) -> bool:
        return self.rounder.for_reading().reproduces

    @property
    def terms(self) -> Printed:
        return self.rounder.for_reading().terms

    @cached_property
    def inputs(self) -> list[int]:
        """Those that appear in it, themselves or through their gaps."""
        factors = (factor for _, term in self.terms for factor in term)
        return sorted({self.source(i) for f in factors for i in (f.inputs if isinstance(f, Formula) else [f.input])})

    def source(self, index: int) -> int:
        """The input itself, for the variable that marks its gaps."""
        own = self.variables[index]
        return [variable.name for variable in self.variables].index(own.name) if own.marks_gaps else index

    @property
    def dates(self) -> list[int]:
        return [index for index in self.inputs if self.variables[index].kind == "date"]

    @property
    def cautions(self) -> tuple[str, ...]:
        if self.reproduces:
            return (self.reason,) if self.reason else ()
        return (f"This equation does not reproduce the fit: {_CANCELS}. Use Predict, or choose a simpler model.",)

    @property
    def scale_note(self) -> str | None:
        if self.scale == "logit":
            return "The logit is the log odds. For the chance itself, take 1 / (1 + exp(−this))."
        if self.scale == "log" and self.spread == self.power == 1:
            return f"For the mean of “{self.target}” itself, take exp of this."
        times = "" if self.power == 1 else f"{self.power:.{self.digits + 2}g} times "
        steps = f"take exp of {times}this and multiply by" if self.scale == "log" else "square this and add"
        return self.scale and f"For the mean of “{self.target}” itself, {steps} {self.spread:.{self.digits}g}."

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.cautions, *filter(None, [self.scale_note])]
        if dates := [f"“{self.variables[index].name}”" for index in self.dates]:
            notes.append(f"{listed(dates)} {'counts' if len(dates) == 1 else 'count'} {DATE_UNIT}.")
        if any(isinstance(factor, Level) for _, term in self.terms for factor in term):
            notes.append("A comparison in brackets is 1 where it holds, and otherwise 0.")
        trees = (factor.tree for _, term in self.terms for factor in term if isinstance(factor, Formula))
        if any(isinstance(node, Call) and node.function == "log" for tree in trees for node in walk(tree)):
            notes.append("log is the natural logarithm.")
        return tuple(notes)


def has_equation(model: FittedModel) -> bool:
    """One for all its rows. A fit by group has one for each of its `levels`."""
    predictor = model.predictor
    return bool(model.has_terms or predictor.term_count or (predictor.expression and not predictor.objection))


def equation_of(model: FittedModel, form: Form = "auto", refine: bool = True) -> Equation:
    """Plain powers give way to the centred form when they cannot reproduce the fit, even if they were asked for."""
    if not has_equation(model):
        raise InputError(f"{capitalised(model.name)} has no equation. Use Predict, or export the script.", "model")
    probes, scale, variables = probes_of(model), model.fit.preparation.scale, model.prepared.variables
    target = f"{model.target} per {model.per}" if model.per else model.target

    def written(frame: Frame, reason: str | None = None) -> Equation:
        if expression := model.predictor.expression:
            rounder: Rounder = CurveRounder(expression, probes)
        else:
            coefficients = model.predictor.expansion(frame, model.prepared if refine else None)
            assert coefficients is not None
            rounder = Rounder(coefficients, probes)
        if link := model.loss.link:
            return Equation(target, variables, rounder, link.name, 1.0, 1.0, reason)
        fit, name = model.fit, scale.name if scale else None
        return Equation(target, variables, rounder, name, fit.spread * fit.factor, fit.power, reason)

    plain = written({})
    if plain.reproduces and (form == "plain" or (form == "auto" and plain.digits <= READABLE_DIGITS)):
        return plain
    scalings = {index: _scaling(probes, index) for index in plain.rounder.powered}
    # An input of everyday size that is near zero already is left as it is.
    frame = {index: (centre, scale) for index, (centre, scale) in scalings.items() if centre or not 0.01 < scale < 100}
    if not frame:
        return plain
    if form == "centred":
        return written(frame)
    if not plain.reproduces:
        return written(frame, f"Centred, because plain powers cannot reproduce the fit: {_CANCELS}.")
    centred = written(frame, f"Centred, because plain powers would need {plain.digits} digits to reproduce the fit.")
    return centred if centred.digits < plain.digits - 1 else plain


def _scaling(probes: Probes, index: int) -> tuple[float, float]:
    """A round centre among the bulk of the rows, and a power of ten near their reach."""
    values = np.sort(probes.rows[:, index])
    first, middle, third = values[[len(values) // 4, len(values) // 2, len(values) * 3 // 4]].tolist()
    span = float(probes.high[index] - probes.low[index]) or 1.0
    centre = round(middle, -math.floor(math.log10((third - first or span) / 2)))
    return significant(centre, MOST_DIGITS) + 0.0, float(f"1e{math.floor(math.log10(span / 2))}")
