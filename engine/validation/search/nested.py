"""The error of the whole search: each fold is predicted by the choice that is made without it."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...base.progress import Progress
from ...models.recipe import Recipe
from ..evaluate import evaluate
from .contest import Contest
from .family import Search

_FEWEST_FOLDS, _PARTS = 3, 5


class Nested(Struct, frozen=True, eq=False):
    residuals: Floats  # of the rows that the folds hold out
    mse: float
    se: float


def nested_readable(contest: Contest, seed: int, progress: Progress) -> Nested:
    """A large table repeats the choice only among the entries that came near to winning."""
    winner, judge, entrants = contest.readable, contest.judge, None
    if contest.is_large:
        near = [result for result in contest.results if judge.is_in_reach(result, winner)]
        if near == [winner]:
            return Nested(winner.residuals, winner.mse, winner.se)
        entrants = tuple((result.kind, result.recipe.scale) for result in contest.results[1:] if result in near)
    whole = evaluate(Recipe(Search(contest.base, seed, entrants)), contest.sample, contest.folds, progress)
    residuals = whole.held_out_residuals(0)[judge.rows]
    if judge.loss.outcome != "number":
        return _scored(contest, residuals)
    return Nested(residuals, float(whole.sweep.cv_mse[0]), float(whole.sweep.cv_se[0]))


def nested_blend(contest: Contest, readable: Nested) -> Nested:
    """The members are too slow to fit again, so a fold takes its shares from the other folds' held-out residuals."""
    judge, parts, residuals = contest.judge, parts_of(contest), readable.residuals.copy()
    members = np.array([each.residuals for each in contest.members])
    rivals = np.array([contest.readable.residuals, contest.results[0].residuals])
    for own in (parts == part for part in np.unique(parts)):
        others = replace(judge, rows=judge.rows[~own])
        blend = judge.blended(np.array(others.shares(members[:, ~own])) / 100, members)
        if others.is_worth_blending(blend[~own], *rivals[:, ~own]):
            residuals[own] = blend[own]
    return _scored(contest, residuals)


def _scored(contest: Contest, residuals: Floats) -> Nested:
    parts, weights = parts_of(contest), contest.judge.loss.units(contest.sample)[contest.judge.rows]
    errors = np.bincount(parts, contest.judge.losses(residuals)[0]) / np.bincount(parts, weights).mean()
    return Nested(residuals, float(errors.mean()), float(errors.std(ddof=1) / np.sqrt(len(errors))))


def beats_the_mean(contest: Contest, nested: Nested) -> bool:
    """By a standard error of its gain, fold by fold."""
    own, mean = contest.judge.losses(nested.residuals, contest.results[0].residuals)
    gains = np.bincount(parts_of(contest), mean - own) / (mean.sum() or 1)
    return bool(len(gains) > 1 and gains.mean() - gains.std(ddof=1) / np.sqrt(len(gains)) > 1e-9)


def parts_of(contest: Contest) -> Ints:
    """Each held-out row's fold. With very few folds, the rows are dealt into parts."""
    labels = contest.folds.labels[contest.judge.rows]
    return labels if contest.folds.count >= _FEWEST_FOLDS else np.arange(len(labels)) % _PARTS
