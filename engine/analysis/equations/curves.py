"""A curve's formula with its fitted parameters written in, to as many digits as reproduce it."""

import math

import numpy as np
from msgspec.structs import replace

from ...data.formulas.calculus import ONE, substituted, summands
from ...data.formulas.syntax import Call, Formula, Negation, Node, Number, Operation
from ...models.predictor import Expression
from .digits import Rounder, Rounding, Summand, significant
from .probes import Probes


class CurveRounder(Rounder):
    def __init__(self, expression: Expression, probes: Probes) -> None:
        self.frame, self.powered, self._probes, self._expression = {}, [], probes, expression

    def for_code(self) -> Rounding:
        if (constants := self._expression.for_code) is None:
            return super().for_code()
        return CurveRounder(replace(self._expression, constants=constants, for_code=None), self._probes).for_code()

    def _at(self, digits: int) -> Rounding:
        expression, probes, inputs = self._expression, self._probes, frozenset(self._expression.inputs)
        numbers = {at: Number(significant(value, digits)) for at, value in expression.constants.items()}
        tree = _signed(substituted(expression.tree, numbers))
        error = float(np.max(np.abs(Formula("", tree, inputs).values(probes.x) - probes.fitted) / probes.allowed))
        parts = list(summands(tree))
        if parts[0][0] < 0 and _opens_with_a_power(parts[0][1]):  # a spreadsheet reads -x^2 as (-x)^2
            parts[0] = -1.0, Operation("*", ONE, parts[0][1])
        terms = tuple((sign, (Summand("", part, inputs),)) for sign, part in parts)
        return Rounding(digits, terms, error if math.isfinite(error) else math.inf)


def _signed(node: Node) -> Node:
    """With minus signs moved outwards and cancelled, as people write them: a - 2*x, not a + (-2)*x."""
    match node:
        case Number(value) if value < 0:
            return Negation(Number(-value))
        case Negation(operand):
            return _opposite(_signed(operand))
        case Call(function, argument):
            return Call(function, _signed(argument))
        case Operation(operator, left, right):
            left, right = _signed(left), _signed(right)
            if operator in "+-" and isinstance(right, Negation):
                return Operation("-" if operator == "+" else "+", left, right.operand)
            if operator in "*/" and isinstance(left, Negation):
                return _opposite(_signed(Operation(operator, left.operand, right)))
            if operator in "*/" and isinstance(right, Negation):
                return Negation(Operation(operator, left, right.operand))
            return Operation(operator, left, right)
    return node


def _opens_with_a_power(node: Node) -> bool:
    return isinstance(node, Operation) and (node.operator == "^" or _opens_with_a_power(node.left))


def _opposite(node: Node) -> Node:
    return node.operand if isinstance(node, Negation) else Negation(node)
