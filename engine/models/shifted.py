"""One shape for all groups, with an offset for each.

The offsets are absorbed by centring within groups (Frisch–Waugh–Lovell), so a thousand cost little more than two.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from ..data.formulas.syntax import Input, Operation
from ..data.sample import Sample
from ..linalg.singular import whitening
from ..linalg.sparse import Matrix, beside_levels
from .coefficients import Coefficients
from .family import Family, JoinedPath, Path
from .predictor import Coefficient, Covariance, Expression, Levels, Predictor, intervals, tidy_within
from .steps import Selected, transformed
from .terms import Frame, Level, term_label

_MOST_STEPS, _SETTLED, _SINGULAR = 50, 1e-10, 1e-7
_OFFSET = "What is added to the shape for this group."
_PILOT_DEGREE, _ROWS_A_PILOT_TERM = 3, 5
_MANY_GROUPS = 100  # with fewer, a dense basis is as quick


class Groups(Struct, frozen=True, eq=False):
    """The fitting rows' levels."""

    input: int
    codes: Ints  # ascending
    members: Ints  # each row's place among them
    weights: Floats  # of the rows
    totals: Floats  # of each level's weights

    @classmethod
    def of(cls, sample: Sample, index: int) -> "Groups":
        codes, members = np.unique(sample.x[:, index].astype(int), return_inverse=True)
        return cls(index, codes, members, sample.row_weights, np.bincount(members, sample.row_weights) * 1.0)

    def means(self, columns: Floats) -> Floats:
        """(rows, columns) -> (levels, columns)."""
        sums = [np.bincount(self.members, self.weights * column) for column in columns.T]
        return np.array(sums).reshape(-1, len(self.codes)).T / self.totals[:, None]

    def at(self, x: Floats, by_level: Floats) -> Floats:
        """Each row's entry. A level that was not fitted gets the average one."""
        places = np.minimum(self.codes.searchsorted(x[:, self.input]), len(self.codes) - 1)
        found = by_level[places]
        found[self.codes[places] != x[:, self.input]] = self.totals @ by_level / self.totals.sum()
        return found


class Within(Struct, frozen=True, eq=False):
    """A Jacobian J, centred within groups."""

    means: Floats  # (levels, columns)
    root: Floats  # (columns, rank): it makes the centred J orthonormal
    constant: Floats  # the c with J·c = 1, which lets the first level's offset be 0; zeros if there is none

    @classmethod
    def of(cls, jacobian: Floats, groups: Groups) -> "Within":
        means, roots = groups.means(jacobian), np.sqrt(groups.weights)[:, None]
        if not jacobian.shape[1]:
            return cls(means, np.zeros((0, 0)), np.zeros(0))
        sizes = np.linalg.norm(jacobian * roots, axis=0) + 1e-300
        centred = (jacobian - means[groups.members]) * roots / sizes
        root, level = (each / sizes[:, None] for each in whitening(centred, _SINGULAR))
        constant = level @ np.linalg.lstsq(means @ level, np.ones(len(means)))[0]
        holds_constant = np.allclose(means @ constant, 1, rtol=0, atol=1e-6)
        return cls(means, root, constant * holds_constant)

    def offsets(self, jacobian: Floats, groups: Groups, response: Floats) -> Floats:
        """Those of the least-squares fit of the response to J and an offset for each level."""
        slopes = self.root @ ((groups.weights * response) @ (jacobian - self.means[groups.members]) @ self.root)
        offsets = groups.means(response[:, None])[:, 0] - self.means @ slopes
        return np.asarray(offsets - offsets[0] * self.constant.any())


class Shifted(Predictor, Struct, frozen=True, eq=False, dict=True):
    others: Selected
    shape: Predictor
    groups: Groups
    offsets: Floats  # for each level
    inputs: Floats  # of the fitting rows, without the group

    @cached_property
    def within(self) -> Within:
        return Within.of(self._jacobian(self.inputs), self.groups)

    @property
    def is_penalised(self) -> bool:
        return self.shape.is_penalised

    @property
    def parameters(self) -> float:
        own = self.shape.parameters - 1 if self.is_penalised else self.within.root.shape[1]
        return own + len(self.offsets)

    @property
    def objection(self) -> str | None:
        return self.shape.objection

    @property
    def typical(self) -> Predictor:
        return self.shape

    @property
    def levels(self) -> Levels:
        fits = zip(self.groups.codes.tolist(), self.offsets.tolist(), strict=True)
        return Levels(self.groups.input, self.others, {code: Offset(self.shape, by) for code, by in fits}, False)

    def predict(self, x: Floats) -> Floats:
        return self.shape.predict(self.others.apply(x)) + self.groups.at(x, self.offsets)

    def leverage(self, x: Floats) -> Floats:
        own = self.shape.leverage(self.others.apply(x)) if self.is_penalised else (self._centred(x) ** 2).sum(axis=1)
        return np.asarray(own + self.groups.at(x, 1 / self.groups.totals))

    def basis(self, x: Floats) -> Floats:
        return np.hstack([self._centred(x), self.groups.at(x, np.diag(self.groups.totals**-0.5))])

    def fitting_basis(self, x: Floats) -> Matrix:
        if len(self.offsets) < _MANY_GROUPS:
            return self.basis(x)
        return beside_levels(
            self._centred(x), self.groups.codes.searchsorted(x[:, self.groups.input]), self.groups.totals
        )

    def tidy(self, sample: Sample, covariance: Covariance) -> list[Coefficient]:
        """The shape's rows, then each level's offset."""
        rest, spreads, first = transformed(sample, self.others), np.full((len(self.offsets), 4), np.nan), 1
        mapping = None
        if not self.is_penalised:
            within, levels = self.within, len(self.offsets)
            level_means = np.hstack([np.zeros((levels, within.root.shape[1])), np.diag(self.groups.totals**-0.5)])
            shape = np.hstack([within.root, np.zeros((len(within.root), levels))])
            shape += np.outer(within.constant, level_means[0] - within.means[0] @ shape)
            spreads = intervals(self.offsets, level_means - within.means @ shape, covariance)
            mapping, first = shape, int(within.constant.any())
        terms = [(Level(self.groups.input, code),) for code in self.groups.codes.tolist()]
        rows = list(zip(terms, self.offsets.tolist(), spreads.tolist(), strict=True))[first:]
        unshifted = replace(rest, y=rest.y - self.offsets[self.groups.members])
        own = (
            self.shape.tidy(unshifted, covariance)
            if mapping is None
            else tidy_within(self.shape, unshifted, covariance, mapping)
        )
        return own + [
            Coefficient(term_label(term, sample.variables), value, error, low, high, p, term=term, meaning=_OFFSET)
            for term, value, (error, low, high, p) in rows
        ]

    def _centred(self, x: Floats) -> Floats:
        return np.asarray(
            (self._jacobian(self.others.apply(x)) - self.groups.at(x, self.within.means)) @ self.within.root
        )

    def _jacobian(self, inputs: Floats) -> Floats:
        return np.nan_to_num(self.shape.basis(inputs), posinf=0, neginf=0)


class Offset(Predictor, Struct, frozen=True, eq=False):
    """One level's curve, so that it can be written out."""

    shape: Predictor
    by: float

    def predict(self, x: Floats) -> Floats:
        return self.shape.predict(x) + self.by

    @property
    def term_count(self) -> int:
        return self.shape.term_count

    def expansion(self, frame: Frame, refine_on: Sample | None = None) -> Coefficients | None:
        if (found := self.shape.expansion(frame)) is None:
            return None
        values = {(): 0.0, **dict(zip(found.terms, found.values.tolist(), strict=True))}
        values[()] += self.by
        return Coefficients(frame, tuple(values), np.array(list(values.values())))

    @property
    def expression(self) -> Expression | None:
        if (found := self.shape.expression) is None or not self.by:
            return found
        place = max([*found.constants, *found.inputs]) + 1
        tree = Operation("+", found.tree, Input(place))
        return Expression(tree, found.inputs, {**found.constants, place: self.by})


def shifted_path(family: Family, sample: Sample, group: int, others: Selected) -> Path:
    rest, groups = transformed(sample, others), Groups.of(sample, group)
    pooled = family.fit_path(rest)
    fitted = [at for at, reason in enumerate(pooled.reasons) if not reason]
    fits: list[Predictor | str]
    if fitted and pooled.predictor(fitted[0]).is_penalised:
        offsets = _pilot_offsets(rest, groups)
        path = family.fit_path(replace(rest, y=rest.y - offsets[groups.members]))
        fits = [
            why or Shifted(others, path.predictor(at), groups, offsets, rest.x) for at, why in enumerate(path.reasons)
        ]
    else:
        start = Shifted(others, Predictor(), groups, np.zeros(len(groups.codes)), rest.x)
        fits = [
            why or _gauss_newton(family.up_to(at), at, rest, replace(start, shape=pooled.predictor(at)))
            for at, why in enumerate(pooled.reasons)
        ]
    joined = JoinedPath(fits, lambda: None if isinstance(fits[0], str) else fits[0].objection)
    joined.cells, joined.distinct = sample.x.size * len(fits), pooled.distinct
    return joined


def _gauss_newton(family: Family, at: int, rest: Sample, fit: Shifted) -> Shifted | str:
    """Each step moves the offsets, allowing for how the shape will follow them, then fits the shape again."""
    for _ in range(1 if fit.shape.linear else _MOST_STEPS):
        pulse()
        residuals = rest.y - fit.shape.predict(rest.x) - fit.offsets[fit.groups.members]
        step = fit.within.offsets(np.nan_to_num(fit.shape.basis(rest.x), posinf=0, neginf=0), fit.groups, residuals)
        offsets = fit.offsets + step
        path = family.fit_path(replace(rest, y=rest.y - offsets[fit.groups.members]))
        if reason := path.reasons[at]:
            return reason
        fit = replace(fit, shape=path.predictor(at), offsets=offsets)
        if np.abs(step).max() <= _SETTLED * np.ptp(rest.y):
            break
    return fit


def _pilot_offsets(rest: Sample, groups: Groups) -> Floats:
    """A penalised shape would leave its own shrinkage in the offsets, so they come from an unpenalised polynomial."""
    numbers = rest.x[:, rest.numeric()]
    degree = min(_PILOT_DEGREE, len(rest) // (_ROWS_A_PILOT_TERM * max(numbers.shape[1], 1)))
    scaled = (numbers - numbers.mean(axis=0)) / (np.ptp(numbers, axis=0) + 1e-300)
    powers = np.hstack([np.ones((len(rest), 1)), *(scaled**power for power in range(1, degree + 1))])
    return Within.of(powers, groups).offsets(powers, groups, rest.y)
