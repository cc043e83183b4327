"""Of the parameters that give one and the same curve, those that people would write.

A frequency is the lowest alias, sizes and widths are positive, terms that could change places stand in order, and a
phase lies within one turn. So the same formula gives comparable numbers on every subject.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...data.formulas.calculus import inputs_in, substituted, summands, walk
from ...data.formulas.syntax import Input, Node, Operation
from .descent import settled
from .form import Form
from .marquardt import Points, Rows
from .waves import Wave, lowest_alias, waves_of

_CLEARLY_BETTER = 14  # in units of the noise variance: what a higher alias must gain, where x is not quite even
_FASTER = ("ka", "k_a", "kabs", "alpha", "α")  # by custom the larger of two rates

Move = Callable[[Floats], Floats]


def conventional(form: Form, rows: Rows, found: Points, given: dict[int, float]) -> Points:
    """For one sample. Where starting values are given, it is the nearest to them."""
    best = found.picked(np.array([[_preferred(form, rows, found, given)]]))
    for frequency in sorted({wave.frequency for wave in waves_of(form)} - {-1, *given}):
        best = _unaliased(form, rows, best, frequency)
    for move, steps in _moves(form):
        if not np.array_equal(moved := move(best.values[0, 0]), best.values[0, 0]):
            other = settled(form, rows, moved[None, None], steps, 1e-4).best(1)
            both = Points(np.hstack([best.values, other.values]), np.hstack([best.sse, other.sse]))
            if _tied(rows, both.sse[0]).all():
                best = both.picked(np.array([[_preferred(form, rows, both, given)]]))
    return best


def within_a_turn(form: Form, values: Floats, x: Floats) -> Floats:
    """A parameter that is more than a phase, as in exp(-(x - t)) * cos(x - t), stays as it is."""
    for wave in waves_of(form):
        if wave.phase is not None:
            wrapped, curve = wave.wrapped(values, form.low[wave.phase]), form.value(x, values)
            is_same = np.allclose(form.value(x, wrapped), curve, rtol=0, atol=1e-7 * np.ptp(curve))
            if is_same and np.array_equal(form.allowed(wrapped), wrapped):
                values = wrapped
    return values


def skeleton(form: Form, term: Node) -> Node:
    """With its parameters numbered as they appear, so that terms of one kind are equal."""
    numbered = enumerate(form.parameters_in(term), form.first)
    return substituted(term, {form.first + at: Input(index) for index, at in numbered})


def _tied(rows: Rows, sse: Floats) -> Bools:
    return np.asarray(sse <= sse.min() * (1 + 1e-7) + 1e-26 * np.sum(rows.y**2))


def _preferred(form: Form, rows: Rows, found: Points, given: dict[int, float]) -> int:
    """Of the equally good: the nearest to the start, or else the most positive, and then the most in order."""
    values = found.values[0]
    if given:
        own, start = values[:, list(given)], np.array(list(given.values()))
        distance = (np.abs(own - start) / (np.abs(own) + np.abs(start) + 1e-300)).sum(axis=1)
    else:
        phases = [wave.phase for wave in waves_of(form) if wave.phase is not None]
        distance = np.delete(values < 0, phases, axis=1).sum(axis=1).astype(float)
        for terms in _exchangeable(form):
            weight = 10 if _is_faster(form.names[terms[-1, 0]]) else 0.01  # a name outranks a sign
            distance += weight * (np.diff(values[:, terms[:, 0]]) < 0).sum(axis=1)
    return int(np.argmin(np.where(_tied(rows, found.sse[0]), distance, np.inf)))


def _unaliased(form: Form, rows: Rows, best: Points, frequency: int) -> Points:
    values = best.values[0, 0]
    waves = [wave for wave in waves_of(form) if wave.frequency == frequency]
    slowest = min(waves, key=lambda wave: abs(float(wave.rate(values))))
    x = rows.x[slowest.input][0, 0]
    rate = lowest_alias(slowest.rate(values), x)
    if values[frequency] > 0 and math.isclose(rate, abs(slowest.rate(values))):
        return best
    starts = []
    for sign in (1, -1):  # an alias may run backwards
        start = slowest.with_rate(values, rate)
        for wave in waves:
            start = wave.with_angle(start, x[0], sign * wave.angle_at(values, x[0]))
        starts += [start, _half_turned(slowest, start)]
    other = settled(form, rows, np.array([starts]), 30, 1e-4).best(1)
    allowed = best.sse[0, 0] * (1 + _CLEARLY_BETTER / max(len(x) - len(form.free), 1)) + 1e-20 * np.sum(rows.y**2)
    return other if other.sse[0, 0] <= allowed else best


def _half_turned(wave: Wave, values: Floats) -> Floats:
    return wave.with_angle(values, 0, wave.angle_at(values, 0) + math.pi)


def _moves(form: Form) -> Iterator[tuple[Move, int]]:
    """Changes that may leave the curve as it is, each with the steps that other parameters may take to follow."""
    for wave in waves_of(form):
        yield partial(_half_turned, wave), 0
    for at in form.relaxed.nonlinear:
        yield partial(_made_positive, at), 0
    for terms in _exchangeable(form):
        yield partial(_exchanged, terms), 10


def _made_positive(at: int, values: Floats) -> Floats:
    return np.where(np.arange(len(values)) == at, np.abs(values), values)


def _exchanged(terms: Ints, values: Floats) -> Floats:
    """In order. Two are always swapped, since that may also change a sign."""
    values = values.copy()
    values[terms] = values[terms[[1, 0] if len(terms) == 2 else np.argsort(values[terms[:, 0]])]]
    return values


@lru_cache(maxsize=128)
def _exchangeable(form: Form) -> list[Ints]:
    """For each set of like terms in a sum, their own parameters as (terms, parameters). The first should rise."""
    sets: list[Ints] = []
    for node in walk(form.tree):
        kinds: dict[Node, list[Node]] = {}
        for _, term in summands(node) if isinstance(node, Operation) and node.operator in "+-" else ():
            kinds.setdefault(skeleton(form, term), []).append(term)
        for terms in (terms for terms in kinds.values() if len(terms) > 1):
            table = np.array([form.parameters_in(term) for term in terms], int)
            table = table[:, (table != table[0]).any(axis=0)]
            is_new = not any(np.isin(table, known).all() for known in sets)
            if is_new and len(np.unique(table)) == table.size and np.isin(table, form.relaxed.nonlinear).any():
                table = table[:, np.argsort([_rank(form, terms[0], at) for at in table[0]], kind="stable")]
                sets.append(table[np.argsort([_is_faster(form.names[at]) for at in table[:, 0]], kind="stable")])
    return sets


def _rank(form: Form, term: Node, at: int) -> int:
    """Terms are ordered by their place along x, or else by a rate, and never by their size."""
    own = Input(form.first + at)
    sums = (node for node in walk(term) if isinstance(node, Operation) and node.operator == "-")
    if any(node.right == own and inputs_in(node.left) & set(form.inputs) for node in sums):
        return 0
    return 1 if at in form.relaxed.nonlinear else 2


def _is_faster(name: str) -> bool:
    return name.lower() in _FASTER or "fast" in name.lower()
