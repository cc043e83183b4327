"""A formula made ready to fit: which parameters are free, which of those enter linearly, and its derivatives."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats
from ...data.formulas.calculus import ZERO, derivative, inputs_in, is_linear, substituted, summands, walk
from ...data.formulas.parameters import Parametric
from ...data.formulas.syntax import Call, Input
from ...data.formulas.tape import Tape
from .constraints import FREE, Limits


class Form:
    """A bounded parameter cannot simply be solved for, so it counts as nonlinear."""

    def __init__(self, formula: Parametric, limits: Sequence[Limits]) -> None:
        self.formula, self.limits = formula, tuple(limits)
        self.tree, self.names, self.first = formula.tree, formula.parameters, formula.inputs
        self.low, self.high = np.array(limits).T
        self.free = [at for at, (low, high) in enumerate(limits) if low < high]
        self.inputs = sorted(index for index in inputs_in(self.tree) if index < self.first)
        self.linear: list[int] = []
        for at in sorted(self.free, key=lambda at: limits[at] != FREE):
            if limits[at] == FREE and is_linear(self.tree, [self.first + own for own in (*self.linear, at)]):
                self.linear.append(at)
        self.nonlinear = [at for at in self.free if at not in self.linear]
        terms = [term for _, term in summands(self.tree)]
        self.levels = [
            at for at in self.linear if Input(self.first + at) in terms
        ]  # those that are terms by themselves
        self.is_bounded = any(limits[at] != FREE for at in self.free)
        self.is_smooth = not any(isinstance(n, Call) and n.function in ("abs", "step") for n in walk(self.tree))
        self._slopes = [derivative(self.tree, self.first + at) for at in range(len(self.names))]
        self._value = Tape(self.first + len(self.names), [self.tree], self._slopes)

    @cached_property
    def split(self) -> Tape:
        """First what is left without the linear parameters, and their columns. Then the others' derivatives."""
        rest = substituted(self.tree, {self.first + at: ZERO for at in self.linear})
        columns, slopes = ([self._slopes[at] for at in own] for own in (self.linear, self.nonlinear))
        return Tape(self.first + len(self.names), [rest, *columns], slopes)

    @cached_property
    def parts(self) -> Bools:
        """(parts, parameters): each nonlinear parameter alone, and those that shape one term together."""
        terms = [inputs_in(self._slopes[at]) for at in self.linear]
        groups = [{at} for at in self.nonlinear] + [
            {at for at in self.nonlinear if self.first + at in t} for t in terms
        ] * 2
        return np.array([[at in group for at in range(len(self.names))] for group in groups if group])

    @cached_property
    def relaxed(self) -> "Form":
        """Without the bounds of parameters that would otherwise be solved for."""
        if not self.is_bounded:
            return self
        linear = Form(self.formula, [FREE if low < high else (low, high) for low, high in self.limits]).linear
        limits = tuple(FREE if at in linear else own for at, own in enumerate(self.limits))
        return self if limits == self.limits else Form(self.formula, limits)

    def value(self, x: Floats, values: Floats) -> Floats:
        """(rows, inputs) -> (rows,), with NaN where it is undefined or infinite."""
        with np.errstate(all="ignore"):
            found = self._value.run(self._value.slots([*x.T[: self.first], *values]))[0]
        return np.where(np.isfinite(found), found, np.nan)

    def jacobian(self, x: Floats, values: Floats) -> Floats:
        """(rows, inputs) -> (rows, parameters)."""
        slots, slopes = self._value.slots([*x.T[: self.first], *values]), np.empty((len(values), len(x)))
        with np.errstate(all="ignore"):
            self._value.run(slots)
            for row, slope in zip(slopes, self._value.run(slots, 1), strict=True):
                row[:] = slope
        return at_limits(slopes).T


def at_limits(slopes: Floats) -> Floats:
    """At a zero dose, 0^h · log 0 is undefined, though the curve there does not move with h: the limit is 0."""
    slopes[~np.isfinite(slopes)] = 0
    return slopes
