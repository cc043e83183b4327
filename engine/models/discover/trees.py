"""A formula as a tree, laid out as people write one: a single fraction bar, roots as roots, and no 1· or + −."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ...base.arrays import Floats
from ...data.formulas.calculus import ONE, ZERO, inputs_in
from ...data.formulas.syntax import Call, Input, Negation, Node, Number, Operation, evaluate
from .expressions import BRACKET, Constant, Factor, Nested, Sum, Term, is_fitted, magnitude, with_factor

Spelling = Callable[[float], Node]  # what stands for a fitted constant, given its size


def tree_of(terms: Sum, spelling: Spelling = Number, is_angle: bool = False) -> Node:
    """Fitted constants are spelled in the order in which they are read."""
    if not terms:
        return ZERO
    first, *rest = _in_reading_order(terms, is_angle)
    tree = _term_tree(first, spelling)
    if first.coefficient < 0:
        tree = Negation(tree)
    for term in rest:
        tree = Operation("-" if term.coefficient < 0 else "+", tree, _term_tree(term, spelling))
    return tree


def values_of(terms: Sum, x: Floats) -> Floats:
    """(rows, inputs) -> (rows,)."""
    return evaluate(tree_of(terms), dict(enumerate(x.T))) + np.zeros(len(x))


def size_of(node: Node) -> int:
    """How many numbers, inputs, operators and functions it has. A fraction is one number, and a minus sign is free."""
    match node:
        case Negation(operand):
            return size_of(operand)
        case Call(_, argument):
            return 1 + size_of(argument)
        case Operation(_, left, right) if inputs_in(node):
            return 1 + size_of(left) + size_of(right)
    return 1


def _in_reading_order(terms: Sum, is_angle: bool) -> list[Term]:
    """Positive terms lead. A fitted constant follows a bare input, as in x + 273, and a phase comes last."""
    has_bare_term = any(term.factors and not is_fitted(term.coefficient) for term in terms)

    def is_trailing(term: Term) -> bool:
        return (has_bare_term or is_angle) and not term.factors and is_fitted(term.coefficient)

    return sorted(terms, key=lambda term: (term.coefficient < 0, is_trailing(term)))


def _term_tree(term: Term, spelling: Spelling) -> Node:
    """Without its sign."""
    size = magnitude(term.coefficient)
    above: list[Node] = []
    if isinstance(size, float):
        above.append(spelling(size))
    elif size.numerator != 1:
        above.append(Number(float(size.numerator)))
    above += [_factor_tree(factor, spelling) for factor in term.factors if factor.power >= 0]
    below = [_factor_tree(factor, spelling) for factor in term.factors if factor.power < 0]
    if not isinstance(size, float) and size.denominator != 1:
        below.insert(0, Number(float(size.denominator)))
    return Operation("/", _product(above), _product(below)) if below else _product(above)


def _product(nodes: list[Node]) -> Node:
    return reduce(lambda left, right: Operation("*", left, right), nodes) if nodes else ONE


def _factor_tree(factor: Factor, spelling: Spelling) -> Node:
    """Without the sign of its power."""
    base, power = _base_tree(factor.base, spelling), magnitude(factor.power)
    if isinstance(power, float):
        return Operation("^", base, spelling(power))
    if power == 1:
        return base
    return Call("sqrt", base) if 2 * power == 1 else Operation("^", base, _exact(power))


def _exact(value: Constant) -> Node:
    return tree_of((Term(value),))


def _base_tree(base: int | Nested, spelling: Spelling) -> Node:
    if isinstance(base, int):
        return Input(base)
    if base.function == BRACKET:
        return tree_of(base.terms, spelling)
    if base.function == "exp" and len(base.terms) == 1:  # exp(v·log u) is u^v
        for position, factor in enumerate(base.terms[0].factors):
            if isinstance(factor.base, Nested) and factor.base.function == "log" and factor.power == 1:
                lower = tree_of(factor.base.terms, spelling)
                return Operation("^", lower, tree_of((with_factor(base.terms[0], position),), spelling))
    return Call(base.function, tree_of(base.terms, spelling, base.function in ("sin", "cos")))
