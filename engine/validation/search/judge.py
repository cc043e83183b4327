"""Choosing among the entries of a search.

The lowest of many errors is often only the luckiest, and on real tables that choice predicts worse than the additive
model does alone. So the additive model holds the title, and a rival has to beat it by more than luck would.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...models.fit import Fit
from ...models.losses.loss import Loss
from ...models.recipe import Recipe
from ..folds import NEVER_HELD_OUT, Folds
from ..sweep import rounding_floor
from .lineup import ADDITIVE, Kind
from .stacking import shares_for

FEW_ROWS = 60  # with no more, the simpler model has the benefit of the doubt
# Margins, in standard errors of the difference between two entries, row by row.
_FOR_ANOTHER_SCALE, _FOR_ANOTHER_KIND, _FOR_A_LINE_ON_FEW_ROWS = 1, 2, 1
_FOR_CURVES, _FOR_PAIRS, _FOR_A_BEND_OVER_A_LINE = 1, 2, 0.5  # on few rows
_OVER_THE_MEAN, _FOR_A_BLEND, _OUT_OF_REACH = 0.5, 0.25, 3
_LEAST_GAIN_OF_A_BLEND = 0.01  # of the mean loss, which is half a percent of the RMSE
_CURVES = 2  # the additive model's last stage that has no products or surfaces of pairs
_NEAREST = 1e-15  # that a mean comes to the edge of its range
_SHORT_FORMULA = 4  # terms. In one input, such a formula has too little freedom to be lucky, and needs no margin


class Result(Struct, frozen=True, eq=False):
    kind: Kind
    recipe: Recipe
    complexity: int
    mse: float
    se: float
    fit: Fit  # to all the rows
    residuals: Floats  # of the rows that the folds hold out

    @property
    def terms(self) -> float:
        """How many numbers it takes to write down. Endless for a model with no equation."""
        predictor = self.fit.predictor
        if linear := predictor.linear:
            return len(linear.estimate.coefficients) - len(linear.estimate.left_out)
        return np.inf if predictor.is_penalised else predictor.parameters


def simplicity(result: Result) -> tuple[float, bool]:
    """A sort key."""
    return result.terms, result.recipe.scale is not None


class Judge(Struct, frozen=True, eq=False, dict=True):
    """Compares held-out residuals in y's own units, by the loss that the models were fitted by."""

    sample: Sample
    rows: Ints  # those that are held out
    loss: Loss
    inputs: int  # besides any that names the groups

    @classmethod
    def of(cls, sample: Sample, folds: Folds, base: Recipe) -> "Judge":
        rows = np.flatnonzero(folds.labels > NEVER_HELD_OUT)
        return cls(sample, rows, base.objective, len(sample.variables) - bool(base.by))

    @cached_property
    def rounding(self) -> float:
        return rounding_floor(self.sample.y)

    @property
    def has_few_rows(self) -> bool:
        return len(self.sample) <= FEW_ROWS

    def losses(self, *residuals: Floats) -> Floats:
        """(models, rows), on one footing."""
        y, weights = self.sample.y[self.rows], self.sample.row_weights[self.rows]
        with np.errstate(over="ignore"):
            if self.loss.outcome != "number":
                return weights * self.loss.squares(y, np.array(residuals))
            return self.loss.losses(y, y - np.array(residuals), weights)

    def behind(self, rival: Floats, holder: Floats, margin: float) -> float:
        """How much more loss the rival's residuals have, plus the margin, as a share of the holder's. Below 0 wins."""
        losses = self.losses(rival, holder)
        losses = losses / (losses.max() or 1)  # or the squares of squares could overflow
        excess = losses[0] - losses[1]
        if self.sample.groups is not None:  # rows of one group stand or fall together
            excess = np.bincount(self._units, excess)
        return float((excess.sum() + margin * excess.std() * np.sqrt(len(excess))) / (losses[1].sum() + 1e-300))

    @cached_property
    def _units(self) -> Ints:
        assert self.sample.groups is not None
        return np.unique(self.sample.groups[self.rows], return_inverse=True)[1]

    def stage(self, stages: Sequence[Result]) -> Result:
        """Of the additive model. With enough rows it shrinks useless terms itself, and a choice would only add luck."""
        if not self.has_few_rows:
            return stages[-1]
        held = stages[0]
        for later in stages[1:]:
            margin = _FOR_PAIRS if later.complexity > _CURVES else _FOR_CURVES
            if self.behind(later.residuals, held.residuals, margin) < 0:
                held = later
        return held

    def among_scales(self, results: Sequence[Result]) -> Result:
        """Of one kind, with the likeliest scale first."""
        return min(results, key=lambda rival: self.behind(rival.residuals, results[0].residuals, _FOR_ANOTHER_SCALE))

    def readable(self, results: Sequence[Result]) -> Result:
        """The first result is the mean's."""
        mean, *others = results
        if exact := [result for result in results if result.mse <= self.rounding]:
            return min(exact, key=simplicity)
        if not others:
            return mean
        winner = self._lowest(others)
        if additive := [result for result in others if result.kind is ADDITIVE]:
            holder = self.among_scales(additive)
            rivals = [holder, *(result for result in others if result.kind is not ADDITIVE)]
            winner = min(rivals, key=lambda rival: self.behind(rival.residuals, holder.residuals, self._margin(rival)))
        if self.has_few_rows and (lines := [result for result in others if result.kind.is_line]):
            line = self._lowest(lines)
            if line is self._lowest(others) or not self._holds_against_a_line(winner, line):
                winner = line
        return winner if self.behind(winner.residuals, mean.residuals, _OVER_THE_MEAN) < 0 else mean

    def _lowest(self, results: Sequence[Result]) -> Result:
        return results[int(self.losses(*(result.residuals for result in results)).sum(axis=1).argmin())]

    def _holds_against_a_line(self, winner: Result, line: Result) -> bool:
        is_straight = winner.kind.is_line or (winner.kind is ADDITIVE and winner.complexity == ADDITIVE.lowest)
        if is_straight or self._is_short(winner):
            return True
        has_pairs = winner.kind is ADDITIVE and winner.complexity > _CURVES
        margin = _FOR_PAIRS if has_pairs else _FOR_A_BEND_OVER_A_LINE
        return self.behind(winner.residuals, line.residuals, margin) < 0

    def _margin(self, rival: Result) -> float:
        # A yes or no says so little that curves are often noise, and a plain regression gives the ratios people want.
        if self._is_short(rival) or (self.loss.link and rival.kind.is_line):
            return 0
        return _FOR_A_LINE_ON_FEW_ROWS if self.has_few_rows and rival.kind.is_line else _FOR_ANOTHER_KIND

    def _is_short(self, result: Result) -> bool:
        levels = result.fit.predictor.levels
        return self.inputs == 1 and result.terms <= _SHORT_FORMULA * (len(levels.fits) if levels else 1)

    def blended(self, shares: Floats, residuals: Floats) -> Floats:
        """The residuals of an average of models. With a link, it is an average of η."""
        if (link := self.loss.link) is None:
            return shares @ residuals
        y = self.sample.y[self.rows]
        top = 1 - _NEAREST if self.loss.outcome == "yes-no" else np.inf
        return y - link.inverse(shares @ link.forward((y - residuals).clip(_NEAREST, top)))

    def shares(self, residuals: Floats) -> list[int]:
        """Of a blend of these members, in percent."""
        weights = self.sample.row_weights[self.rows]
        if self.loss.link is None:
            return shares_for(residuals, weights)
        return shares_for(residuals, weights, lambda shares: self.losses(*self.blended(shares, residuals)).sum(axis=1))

    def accuracy(self, residuals: Floats) -> float | None:
        """The share of rows that are called right, for a single yes or no."""
        y = self.sample.y[self.rows]
        if self.loss.outcome != "yes-no" or np.any(self.sample.y % 1):
            return None
        return float(np.average((y - residuals >= 0.5) == y, weights=self.sample.row_weights[self.rows]))

    def is_worth_blending(self, blend: Floats, readable: Floats, mean: Floats) -> bool:
        """An average of good models is seldom worse than one, so in several inputs it needs only a slight lead."""
        margin = _FOR_ANOTHER_KIND if self.inputs == 1 else _FOR_A_BLEND
        gains = self.behind(blend, readable, 0) < -_LEAST_GAIN_OF_A_BLEND and self.behind(blend, readable, margin) < 0
        return gains and self.behind(blend, mean, _FOR_ANOTHER_KIND) < 0

    def is_in_reach(self, rival: Result, winner: Result) -> bool:
        """Whether slightly different rows might have chosen it."""
        return self.behind(rival.residuals, winner.residuals, -_OUT_OF_REACH) <= 0
