"""A formula's fitted constants as the parameters of a curve, so that the curve fitter can fit them."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...data.formulas.calculus import ONE, ZERO, joined
from ...data.formulas.parameters import Parametric
from ...data.formulas.syntax import Call, Input, Node, Number
from ..curves.constraints import FREE
from ..curves.form import Form
from .expressions import BRACKET, Constant, Factor, Nested, Sum, Term, is_fitted


class Slot(Struct, frozen=True):
    """One fitted constant."""

    value: float
    function: str | None  # of the sum that it stands in, as in a `Site`
    is_power: bool = False
    is_coupled: bool = False  # a coefficient whose size depends on a fitted power or rate in its own term

    @property
    def is_logged(self) -> bool:
        """c·x^p has a curved valley in (c, p), and a straight one in (log c, p). Outermost ones are solved for."""
        return self.is_coupled and self.function is not None and self.value != 0

    @property
    def parameter(self) -> float:
        return math.log(abs(self.value)) if self.is_logged else self.value

    def value_at(self, parameter: float) -> float:
        return math.copysign(math.exp(parameter), self.value) if self.is_logged else parameter


class Parametrised:
    """The formula's tree, with a parameter for each slot."""

    def __init__(self, formula: Sum, inputs: int) -> None:
        self.formula, self._inputs = formula, inputs
        self.slots: list[Slot] = []
        self._tree = self._sum(formula, None)

    @property
    def form(self) -> Form:
        return _form(self._tree, self._inputs, len(self.slots))

    @property
    def parameters(self) -> Floats:
        return np.array([slot.parameter for slot in self.slots])

    def at(self, parameters: Floats, exact: dict[int, Constant] | None = None) -> Sum:
        """The formula at other values of the parameters. Those in `exact` become part of its structure."""
        values: list[Constant] = [slot.value_at(p) for slot, p in zip(self.slots, parameters.tolist(), strict=True)]
        for at, value in (exact or {}).items():
            values[at] = value
        return self.with_values(values)

    def with_values(self, values: Iterable[Constant]) -> Sum:
        return _refilled(self.formula, iter(values))

    def _sum(self, terms: Sum, function: str | None) -> Node:
        tree: Node = ZERO
        for term in terms:
            if isinstance(term.coefficient, float):
                is_coupled = any(map(_sets_its_own_size, term.factors))
                product = self._parameter(Slot(term.coefficient, function, is_coupled=is_coupled))
            else:
                product = Number(float(term.coefficient))
            for factor in term.factors:
                is_divisor = not is_fitted(factor.power) and factor.power < 0
                product = joined(product, "/" if is_divisor else "*", self._factor(factor, function))
            tree = joined(tree, "+", product)
        return tree

    def _factor(self, factor: Factor, function: str | None) -> Node:
        base, power = factor.base, factor.power
        tree = Input(base) if isinstance(base, int) else self._sum(base.terms, base.function)
        if isinstance(base, Nested) and base.function != BRACKET:
            tree = Call(base.function, tree)
        if isinstance(power, float):
            return joined(tree, "^", self._parameter(Slot(power, function, is_power=True)))
        return joined(tree, "^", Number(abs(float(power))))

    def _parameter(self, slot: Slot) -> Node:
        parameter = Input(self._inputs + len(self.slots))
        self.slots.append(slot)
        if not slot.is_logged:
            return parameter
        return joined(ONE if slot.value > 0 else Number(-1.0), "*", Call("exp", parameter))


def _sets_its_own_size(factor: Factor) -> bool:
    return is_fitted(factor.power) or (isinstance(factor.base, Nested) and factor.base.function == "exp")


def _refilled(terms: Sum, values: Iterator[Constant]) -> Sum:
    """It meets the constants in the order in which `Parametrised` does."""

    def refill(constant: Constant) -> Constant:
        return next(values) if is_fitted(constant) else constant

    def factor_of(factor: Factor) -> Factor:
        base = factor.base
        if isinstance(base, Nested):
            base = Nested(base.function, _refilled(base.terms, values))
        return Factor(base, refill(factor.power))

    return tuple(Term(refill(term.coefficient), tuple(map(factor_of, term.factors))) for term in terms)


@lru_cache(maxsize=2048)
def _form(tree: Node, inputs: int, count: int) -> Form:
    """The searches of a table's folds meet much the same formulas."""
    return Form(Parametric(tree, inputs, tuple(f"c{at}" for at in range(count))), [FREE] * count)
