"""Counting x from near its rows. Far from zero, as with years, exp(k·x) overflows and a phase is tied to its frequency.

Many formulas keep their form when x moves, since some parameters take up the change: b·exp(k·x) is
b·exp(k·δ) · exp(k·(x − δ)). Those are fitted about an origin, and then written about zero where that can be done.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...data.formulas.calculus import derivative, inputs_in, joined, negated, summands
from ...data.formulas.syntax import Call, Input, Negation, Node, Number, Operation, evaluate
from ...data.sample import Sample
from .constraints import FREE
from .form import Form

_X = Input(0)  # in a rule, it stands for δ
_MINUS_ONE = Number(-1.0)
_LARGEST_FACTOR = 1e100


class Shift(Struct, frozen=True, eq=False):
    first: int
    rules: dict[int, Node]  # by parameter: its value once x is counted from δ
    scaled: frozenset[int]  # those that are multiplied: the size of a term where x is 0

    def moved(self, values: Floats, distance: float) -> Floats:
        """(..., parameters): the same curves, with x counted from `distance` further on."""
        moved, known = values.copy(), dict(enumerate(np.moveaxis(values, -1, 0), self.first)) | {0: np.array(distance)}
        with np.errstate(all="ignore"):
            for at, rule in self.rules.items():
                moved[..., at] = evaluate(rule, known)
        return moved

    def about_zero(self, values: Floats, origin: float) -> Floats | None:
        """None where a size would be too large or too small to work with."""
        moved, scaled = self.moved(values, -origin), list(self.scaled)
        before, after = np.abs(values[scaled]), np.abs(moved[scaled])
        return moved if ((after <= before * _LARGEST_FACTOR) & (after >= before / _LARGEST_FACTOR)).all() else None


def origin_for(form: Form, sample: Sample) -> float:
    """Zero unless the rows lie far from it, and the formula gains by moving."""
    if shift_of(form) is None:
        return 0.0
    low, high = float(sample.x[:, 0].min()), float(sample.x[:, 0].max())
    return low if sample.variables[0].kind == "date" or max(low, -high) > (high - low) / 3 else 0.0


def moved(form: Form, values: Floats, distance: float) -> Floats:
    return shift.moved(values, distance) if distance and (shift := shift_of(form)) else values


@lru_cache(maxsize=128)
def shift_of(form: Form) -> Shift | None:
    """None if the formula would change, if a parameter that must move is constrained, or if nothing would be gained."""
    if form.inputs != [0]:
        return None
    found = _rules(form, form.tree)
    if found is None:
        return None
    scaled = frozenset(at for at, rule in found.items() if isinstance(rule, Operation) and rule.operator == "*")
    is_tied = any(at in form.relaxed.nonlinear and len(form.parameters_in(rule)) > 1 for at, rule in found.items())
    ordered = {at for pair in form.orders for at in pair}
    signs = (FREE, (0, np.inf), (-np.inf, 0))
    are_free = all(form.limits[at] in (signs if at in scaled else [FREE]) and at not in ordered for at in found)
    shift = Shift(form.first, found, scaled)
    return shift if (scaled or is_tied) and are_free and _holds(form, shift) else None


def _holds(form: Form, shift: Shift) -> bool:
    """A parameter that takes up the change in one place may spoil another, so the rules are tried on numbers."""
    random = np.random.default_rng(0)
    values, x = random.uniform(0.5, 1.5, len(form.names)), random.uniform(1, 3, (5, form.first))
    return bool(np.allclose(form.value(x, values), form.value(x - 0.7, shift.moved(values, 0.7)), rtol=1e-9))


def _rules(form: Form, node: Node) -> dict[int, Node] | None:
    """None if this part cannot take up a move of x by itself."""
    if 0 not in inputs_in(node):
        return {}
    match node:
        case Negation(operand) | Call(_, operand):
            return _rules(form, operand)
        case Operation("+" | "-"):
            return _of_sum(form, node)
        case Operation("*" | "/"):
            return _of_product(form, node)
        case Operation("^", base, exponent):
            of_base, of_exponent = _rules(form, base), _rules(form, exponent)
            return None if of_base is None or of_exponent is None else of_exponent | of_base
    return None


def _of_sum(form: Form, node: Node) -> dict[int, Node] | None:
    """A constant term takes up the change in those that are straight in x."""
    rules: dict[int, Node] = {}
    changes, constants = [], []
    for sign, term in summands(node):
        signed = term if sign > 0 else negated(term)
        if 0 not in inputs_in(term):
            constants.append(signed)
        elif (own := _rules(form, term)) is not None:
            rules = own | rules
        elif (change := _change(signed)) is not None:
            changes.append(change)
        else:
            return None
    if not changes:
        return rules
    takers = [(at, derivative(term, form.first + at)) for term in constants for at in form.parameters_in(term)]
    for at, coefficient in takers:
        if not any(form.first + at in inputs_in(part) for part in (coefficient, *changes)):
            rule: Node = Input(form.first + at)
            for change in changes:
                rule = joined(rule, "+", joined(change, "/", coefficient))
            return rules | {at: rule}
    return None


def _of_product(form: Form, node: Node) -> dict[int, Node] | None:
    """A parameter that multiplies takes up the change in exponentials."""
    rules: dict[int, Node] = {}
    changes, takers = [], []
    for power, factor in _factors(node):
        if isinstance(factor, Input) and factor.index >= form.first:
            takers.append((power, factor))
        elif (own := _rules(form, factor)) is not None:
            rules = own | rules
        elif (change := _factor_change(factor)) is not None:
            changes.append((power, change))
        else:
            return None
    if not changes:
        return rules
    for own_power, taker in takers:
        if not any(taker.index in inputs_in(change) for _, change in changes):
            rule: Node = taker
            for power, change in changes:
                rule = Operation("*", rule, change if power == own_power else Operation("^", change, _MINUS_ONE))
            return rules | {taker.index - form.first: rule}
    return None


def _factors(node: Node, power: int = 1) -> Iterator[tuple[int, Node]]:
    match node:
        case Negation(operand):
            yield from _factors(operand, power)
        case Operation("*" | "/" as operator, left, right):
            yield from _factors(left, power)
            yield from _factors(right, power if operator == "*" else -power)
        case _:
            yield power, node


def _change(node: Node) -> Node | None:
    """What δ adds to a part that is straight in x."""
    slope = derivative(node, 0)
    return None if 0 in inputs_in(slope) else joined(slope, "*", _X)


def _factor_change(node: Node) -> Node | None:
    """What δ multiplies an exponential by."""
    match node:
        case Call("exp", argument) if (change := _change(argument)) is not None:
            return Call("exp", change)
        case Operation("^", base, exponent) if 0 not in inputs_in(base) and (change := _change(exponent)) is not None:
            return Operation("^", base, change)
    return None
