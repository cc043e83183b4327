"""Starts for a sum of several terms, such as peaks, by matching pursuit.

Each term in turn is placed where it explains most of the residuals, and all are refitted. Then any term may be moved
to what is still unexplained, and the two that overlap most may be set side by side, until that gains nothing. Random
draws of all the terms at once would seldom hit.
"""

from functools import lru_cache, reduce

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.formulas.calculus import joined, negated, summands
from ...data.formulas.syntax import Node, evaluate
from ...data.sample import Sample
from .bumps import excursion, highest_bumps
from .conventions import skeleton
from .descent import descend, screened
from .draws import drawn
from .form import Form
from .marquardt import Rows

_DRAWS, _FOLLOWED, _STEPS = 60, 4, 12
_TALLEST = 2  # of a term, as a multiple of y
_PATIENCE = 2  # rounds without a gain
_FEWEST_TO_JUDGE = 60  # rows, for their residuals to pass as noise


class _Term(Struct, frozen=True, eq=False):
    node: Node
    kind: Node
    own: list[int]  # its nonlinear parameters that no earlier term has
    alone: Form  # it, and the terms that need no start
    so_far: Form  # it, and all before it


@lru_cache(maxsize=32)
def _terms(form: Form) -> list[_Term]:
    def part(nodes: list[Node]) -> Form:
        tree = reduce(lambda left, right: joined(left, "+", right), nodes)
        absent = set(range(len(form.names))) - set(form.parameters_in(tree))
        return Form(replace(form.formula, tree=tree), form.limits, held=absent)

    signed = [term if sign > 0 else negated(term) for sign, term in summands(form.tree)]
    bent = [term for term in signed if set(form.parameters_in(term)) & set(form.nonlinear)]
    plain = [term for term in signed if term not in bent]
    if len(bent) < 2 or len(form.inputs) != 1:
        return []
    terms: list[_Term] = []
    for count, term in enumerate(bent, 1):
        earlier = {at for other in terms for at in other.own}
        own = [at for at in form.parameters_in(term) if at in form.nonlinear and at not in earlier]
        if own:
            terms.append(_Term(term, skeleton(form, term), own, part([*plain, term]), part(plain + bent[:count])))
    return terms if len(terms) > 1 and all(term.alone.inputs for term in terms) else []


def pursued(form: Form, sample: Sample, random: np.random.RandomState) -> tuple[Floats, bool] | None:
    """The best values that it finds, and whether they leave only noise. None unless the formula is such a sum."""
    if not (terms := _terms(form)):
        return None
    sample, tried = sample.take(np.argsort(sample.x[:, form.inputs[0]], kind="stable")), []
    # Crowded peaks can be mimicked by the dips between them, so all are first made to point one way.
    for direction in (np.sign(excursion(sample.x[:, form.inputs[0]], sample.y)), 0) if len(terms) > 2 else (0,):
        tried.append(pursuit := _Pursuit(form, sample, direction, random))
        pursuit.run(terms)
        if _are_noise(pursuit.residuals):
            return pursuit.values, True
    best = min(tried, key=lambda pursuit: pursuit.sse)
    return (best.values, False) if np.isfinite(best.sse) else None


def _are_noise(residuals: Floats) -> bool:
    """Whether neighbours are uncorrelated, so that no other optimum could explain much more."""
    likeness = residuals[1:] @ residuals[:-1] / (residuals @ residuals)
    return len(residuals) >= _FEWEST_TO_JUDGE and bool(likeness < 2 / np.sqrt(len(residuals)))


class _Pursuit:
    """The sample is in the order of x. Terms should point in the `direction` 1 or -1, or either way for 0."""

    def __init__(self, form: Form, sample: Sample, direction: float, random: np.random.RandomState) -> None:
        self.form, self.sample, self.random, self.rows = form, sample, random, Rows.of([sample], form.first)
        self.values, self.sse, self.residuals = np.ones(len(form.names)), np.inf, sample.y
        self.direction = direction
        self.terms: list[_Term] = []

    def run(self, terms: list[_Term]) -> None:
        for term in terms:
            self._add(term)
        idle = 0
        while idle < _PATIENCE and not _are_noise(self.residuals):
            before = self.sse
            self._rearrange()
            idle = 0 if self.sse < 0.95 * before else idle + 1

    def _add(self, term: _Term) -> None:
        starts = self._placed(term, self._proposals(term, self.residuals))
        if self.terms:
            starts += [self._parted([worst := self._worst()], worst, term)]
        self.terms.append(term)
        self._follow(term.so_far, starts)

    def _rearrange(self) -> None:
        kinds = {(term.kind, len(term.own)): term for term in self.terms}
        proposals = {kind: self._proposals(term, self.residuals) for kind, term in kinds.items()}
        moved = [start for term in self.terms for start in self._placed(term, proposals[term.kind, len(term.own)])]
        curves, worst = self._curves(self.terms, self.values), self._worst()
        units = curves / (np.linalg.norm(curves, axis=1, keepdims=True) + 1e-300)
        alike = [self.terms[at] for at in divmod(int(np.abs(np.triu(units @ units.T, 1)).argmax()), len(units))]
        idlest = next(term for at in np.argsort(np.abs(curves).max(axis=1)) if (term := self.terms[at]) is not worst)
        starts = screened(self.form, self.rows, np.array([moved])).best(_FOLLOWED).values[0]
        parted = self._parted(alike, *alike), self._parted([worst], worst, idlest)
        self._follow(self.form, [self.values, *starts, *parted])

    def _follow(self, form: Form, starts: list[Floats]) -> None:
        """Huge terms that all but cancel can mimic two peaks side by side, and no small step leads away from them."""
        found = descend(form, self.rows, np.array([starts]), _STEPS, 0.1)
        curves = np.array([self._curves(self.terms, values) for values in found.values[0]])
        size = np.abs(self.sample.y).max()
        faults = (np.abs(curves).max(axis=2) > _TALLEST * size) | (self.direction * curves.sum(axis=2) < 0)
        best = np.lexsort([found.sse[0], faults.sum(axis=1), np.isinf(found.sse[0])])[0]
        self.values, self.sse = found.values[0, best], found.sse[0, best]
        self.residuals = np.nan_to_num(self.sample.y - form.value(self.sample.x, self.values))

    def _curves(self, terms: list[_Term], values: Floats) -> Floats:
        known = dict(enumerate([*self.sample.x.T[: self.form.first], *values]))
        return np.nan_to_num([np.broadcast_to(evaluate(term.node, known), len(self.sample)) for term in terms])

    def _worst(self) -> _Term:
        """The term under the largest residuals."""
        curves = np.abs(self._curves(self.terms, self.values))
        return self.terms[int(np.argmax(curves @ self.residuals**2 / (np.linalg.norm(curves, axis=1) + 1e-300)))]

    def _placed(self, term: _Term, proposals: Floats) -> list[Floats]:
        starts = np.tile(self.values, (len(proposals), 1))
        starts[:, term.own] = proposals
        return list(starts)

    def _parted(self, covering: list[_Term], left: _Term, right: _Term) -> Floats:
        """With two terms side by side, in place of what some now cover."""
        theirs, start = self.residuals + self._curves(covering, self.values).sum(axis=0), self.values.copy()
        is_left = np.cumsum(theirs**2) < theirs @ theirs / 2
        for term, side in ((left, is_left), (right, ~is_left)):
            start[term.own] = self._proposals(term, theirs * side, 1)[0]
        return np.asarray(start)

    def _proposals(self, term: _Term, target: Floats, bumps: int = 2) -> Floats:
        """(proposals, its own parameters): the best drawn for all the rows, and for each bump. The best is first."""
        left, centred = replace(self.sample, y=target), (target - np.median(target))[None]
        weights = self.sample.weighed(np.ones(len(target)))[None]
        places = highest_bumps((self.direction or 1) * centred, weights, bumps)
        if not self.direction:
            places += highest_bumps(-centred, weights, bumps)
        views = [left, *(left.take(np.arange(place.start[0], place.stop[0])) for place in places)]
        rows = Rows.of([left], self.form.first)
        draws = (drawn(term.alone, view, _DRAWS, {}, self.random)[None] for view in views)
        found = np.hstack([screened(term.alone, rows, own).best(1).values for own in draws])
        return np.asarray(descend(term.alone, rows, found, 3, 0.1).best(len(views)).values[0][:, term.own])
