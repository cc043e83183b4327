"""A formula made ready to fit: which parameters are free, which of those enter linearly, and its derivatives."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from ...base.arrays import Bools, Floats
from ...data.formulas.calculus import ZERO, derivative, inputs_in, is_linear, substituted, summands, walk
from ...data.formulas.parameters import Parametric
from ...data.formulas.syntax import Call, Input, Node
from ...data.formulas.tape import Tape
from .constraints import FREE, Limits, Order


class Form:
    """A constrained parameter cannot simply be solved for, so it counts as nonlinear.

    One that is `held` keeps whatever value it is started with.
    """

    def __init__(
        self, formula: Parametric, limits: Sequence[Limits], orders: Sequence[Order] = (), held: Collection[int] = ()
    ) -> None:
        self.formula, self.limits, self.orders, self.held = formula, tuple(limits), tuple(orders), frozenset(held)
        self.tree, self.names, self.first = formula.tree, formula.parameters, formula.inputs
        self.low, self.high = np.array(limits).T
        self.free = [at for at, (low, high) in enumerate(limits) if low < high and at not in held]
        self.inputs = sorted(index for index in inputs_in(self.tree) if index < self.first)
        ordered = {at for pair in orders for at in pair}
        self.linear: list[int] = []
        for at in self.free:
            together = [self.first + own for own in (*self.linear, at)]
            if limits[at] == FREE and at not in ordered and is_linear(self.tree, together):
                self.linear.append(at)
        self.nonlinear = [at for at in self.free if at not in self.linear]
        terms = [term for _, term in summands(self.tree)]
        self.levels = [at for at in self.linear if Input(self.first + at) in terms]  # terms by themselves
        self.is_bounded = any(limits[at] != FREE for at in self.free)
        self.is_constrained = self.is_bounded or bool(orders)
        self.is_smooth = not any(isinstance(n, Call) and n.function in ("abs", "step") for n in walk(self.tree))
        self._slopes = [derivative(self.tree, self.first + at) for at in range(len(self.names))]
        self._value = Tape(self.first + len(self.names), [self.tree], self._slopes)

    def parameters_in(self, node: Node) -> list[int]:
        """As they first appear."""
        found = (each.index - self.first for each in walk(node) if isinstance(each, Input))
        return [at for at in dict.fromkeys(found) if at >= 0]

    def allowed(self, values: Floats) -> Floats:
        """A copy within the constraints. Two that are out of order change places, which mirrors them in the bound."""
        values = np.minimum(np.maximum(values, self.low), self.high)
        for smaller, larger in self.orders * len(self.orders):
            values[..., [smaller, larger]] = np.sort(values[..., [smaller, larger]])
        return values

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
        """Without the constraints on parameters that would otherwise be solved for."""
        if not self.is_constrained:
            return self
        unbounded = [FREE if low < high else (low, high) for low, high in self.limits]
        linear = set(Form(self.formula, unbounded, held=self.held).linear)
        limits = tuple(FREE if at in linear else own for at, own in enumerate(self.limits))
        orders = tuple(pair for pair in self.orders if linear.isdisjoint(pair))
        return self if (limits, orders) == (self.limits, self.orders) else Form(self.formula, limits, orders, self.held)

    def value(self, x: Floats, values: Floats) -> Floats:
        """(rows, inputs) -> (rows,), with NaN where it is undefined or infinite."""
        with np.errstate(all="ignore"):
            found = self._value.run(self._value.slots([*x.T[: self.first], *values]))[0]
        return np.where(np.isfinite(found), found, np.nan)

    def jacobian(self, x: Floats, values: Floats) -> Floats:
        """(rows, inputs) -> (rows, parameters)."""
        return self.linearised(list(x.T[: self.first]), values)[1].T

    def linearised(self, x: Sequence[Floats], values: Floats) -> tuple[Floats, Floats]:
        """The curve, shaped as each input is, and its slopes with the parameters first."""
        slots, slopes = self._value.slots([*x, *values]), np.empty((len(values), *x[0].shape))
        with np.errstate(all="ignore"):
            curve = self._value.run(slots)[0]
            for row, slope in zip(slopes, self._value.run(slots, 1), strict=True):
                row[:] = slope
        return curve, at_limits(slopes)


def at_limits(slopes: Floats) -> Floats:
    """At a zero dose, 0^h · log 0 is undefined, though the curve there does not move with h: the limit is 0."""
    slopes[~np.isfinite(slopes)] = 0
    return slopes
