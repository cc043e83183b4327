"""Reweighted least squares with a category of many levels, whose offsets are absorbed in each round.

The levels' block of the information is diagonal. So its Schur complement, the information of the other columns once
they are centred within levels, is all that has to be solved, and a thousand levels cost little more than two.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats, Ints
from .glm import Information, Stack, estimates, firth, information
from .laws import Law
from .singular import thin_svd

_ROUNDING = 1e-7


class _Absorbed(Stack, frozen=True, eq=False):
    """One fit. Its coefficients are those of `columns`, then those of each level's indicator over its norm."""

    order: Ints  # its rows are sorted by level, and came from these places
    sizes: Ints  # of each level
    norms: Floats

    @classmethod
    def of(cls, columns: Floats, y: Floats, prior: Floats, members: Ints) -> "_Absorbed":
        order, norms = np.argsort(members, kind="stable"), np.sqrt(np.bincount(members, prior))
        columns, y, prior = (values.take(order, axis=-1)[None] for values in (columns, y, prior))
        return cls(columns, y, prior, np.zeros((1, columns.shape[1] + len(norms))), order, np.bincount(members), norms)

    def by_level(self, values: Floats) -> Floats:
        """(any, rows) -> (any, levels)."""
        return np.add.reduceat(values, self.sizes.cumsum() - self.sizes, axis=1)

    def by_row(self, values: Floats) -> Floats:
        """(..., levels) -> (..., rows)."""
        return values.repeat(self.sizes, axis=-1)

    def eta(self, coefficients: Floats) -> Floats:
        own, offsets = np.split(coefficients, [self.columns.shape[1]], axis=1)
        return np.asarray(own @ self.columns[0] + self.by_row(offsets / self.norms))

    def sums(self, values: Floats) -> Floats:
        return np.hstack([values @ self.columns[0].T, self.by_level(values) / self.norms])

    def information(self, weights: Floats) -> "_Complement":
        totals = self.by_level(weights)[0] + 1e-300
        means = self.by_level(self.columns[0] * weights) / totals
        centred = self.columns - self.by_row(means)
        return _Complement(centred, information(centred, weights), _Levels(self, totals, means))


class _Levels(Struct, frozen=True, eq=False):
    stack: _Absorbed
    totals: Floats  # of the weights
    means: Floats  # (columns, levels)


class _Complement(Information, frozen=True, eq=False):
    levels: _Levels

    def solved(self, scores: Floats) -> Floats:
        levels, norms = self.levels, self.levels.stack.norms
        own, sums = np.split(scores, [len(levels.means)], axis=1)
        steps = super().solved(own - sums * norms @ levels.means.T)
        return np.hstack([steps, (sums * norms / levels.totals - steps @ levels.means) * norms])

    def spreads(self) -> Floats:
        return np.asarray(super().spreads() + self.levels.stack.by_row(1 / self.levels.totals))

    def has_collapsed(self, least: Floats, some: Bools) -> Bools:
        is_empty = (self.levels.totals / self.levels.stack.norms**2).min() <= least
        return np.asarray(is_empty | (super().has_collapsed(least, some) if self.columns.size else False))


def fit_absorbed(law: Law, basis: Floats, y: Floats, prior: Floats, members: Ints) -> Floats | None:
    """The coefficients of a basis, (columns, rows), that is orthonormal under the prior weights.

    `members` numbers each row's level from 0. None unless the basis spans all their indicators.
    """
    if (others := len(basis) - members.max() - 1) < 0:
        return None
    # A few random mixtures span what is left within levels. One more than should be needed shows if there is more.
    columns = within_levels(np.random.default_rng(0).normal(size=(others + 2, len(basis))) @ basis, prior, members)
    return basis @ (prior * absorbed_eta(law, columns, y, prior, members)) if len(columns) == others else None


def within_levels(columns: Floats, prior: Floats, members: Ints) -> Floats:
    """An orthonormal basis, under the prior weights, of these columns less their levels' means. They have unit size."""
    if not len(columns):
        return columns
    means = np.array([np.bincount(members, prior * own) for own in columns]) / np.bincount(members, prior)
    _, sizes, directions = thin_svd((columns - means[:, members]) * np.sqrt(prior))
    return np.asarray(directions[sizes > _ROUNDING] / np.sqrt(prior))


def absorbed_eta(law: Law, columns: Floats, y: Floats, prior: Floats, members: Ints) -> Floats:
    """The fitted η, from the levels and the columns that `within_levels` gives."""
    stack, eta = _Absorbed.of(columns, y, prior, members), np.empty(len(y))
    cold = stack.sums(stack.prior * law.start(stack.y, stack.prior))
    # A level with no events, or nothing else, proves separation, which Newton's method takes many rounds to show.
    is_parted = not (np.bincount(members, y).all() and np.bincount(members, y < law.highest).all())
    found = firth(law, stack, cold) if is_parted else estimates(law, stack, cold, cold, may_separate=True)
    eta[stack.order] = stack.eta(found)[0]
    return eta


def absorbed_refit(columns: Floats, prior: Floats, members: Ints) -> Callable[[Floats, Floats], Floats]:
    """From a response and weights to the fitted values of least squares, on the same columns and levels."""
    stack = _Absorbed.of(columns, prior, prior, members)

    def refit(response: Floats, weights: Floats) -> Floats:
        response, weights, fitted = response[None, stack.order], weights[None, stack.order], np.empty(len(response))
        fitted[stack.order] = stack.eta(stack.information(weights).solved(stack.sums(weights * response)))[0]
        return fitted

    return refit
