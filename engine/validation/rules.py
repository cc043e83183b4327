"""The default choice of complexity: the simplest candidate that the best does not clearly beat.

The one-SE rule takes the error's own standard error, most of which every candidate shares, and so drops real effects.
This rule takes that of the row-by-row difference, on the fitted scale and by the fitted loss.
"""

from functools import cached_property

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..data.dependence import INDEPENDENT, Dependence
from ..linalg.serial import Autoregression
from .between_values import best_between_values
from .evaluate import Evaluation
from .stray import stray_of

_MARGIN = 1.5  # standard errors
_RATIO_QUANTILE = 2.33  # of the normal: a ratio of variances that chance gives one time in a hundred
_MOST_ROWS = 20_000  # with more, the folds' own errors are compared
_MOST_WHITENED_CELLS, _FEWEST_SERIAL = 1_000_000, 20
_MOST_WANDERED = 6  # by following noise that wanders, a curve seldom divides its error by more
_NEGLIGIBLE = 0.002  # of the loss, for a gain beyond the first three candidates
_KEPT_GAIN = 0.5  # of a penalised family's best over its simplest


class Comparison:
    """The candidates of one evaluation, each against the best."""

    def __init__(self, evaluation: Evaluation, dependence: Dependence = INDEPENDENT) -> None:
        self._evaluation, self._dependence = evaluation, dependence
        self._scored = np.isfinite(evaluation.sweep.cv_mse)

    def choice(self, lowest: int = 0) -> int:
        """No candidate below `lowest` is chosen while another can be, and none that runs wild where rows are few."""
        evaluation, sweep = self._evaluation, self._evaluation.sweep
        if evaluation.axis.default is not None:
            return evaluation.axis.default
        allowed = self._scored.copy()
        if allowed[lowest:].any():
            allowed[:lowest] = False
        if allowed.sum() == 1 or sweep.cv_mse[sweep.best] <= sweep.rounding:
            return max(sweep.best, int(allowed.argmax()))
        if (most := best_between_values(evaluation)) is not None:
            allowed[max(most, int(allowed.argmax()), 1) + 1 :] = False
        at = self._tame_choice(allowed.copy())
        if sweep.cv_mse[at] > _MOST_WANDERED * sweep.cv_mse[sweep.best] and self._units is not self._held_out:
            # A shape that no candidate can follow leaves residuals that wander too, and whitening erases the shape.
            self._units = self._held_out
            return self._tame_choice(allowed)
        return at

    def _tame_choice(self, allowed: Bools) -> int:
        evaluation = self._evaluation
        while True:
            at = self._simplest_unbeaten(allowed)
            fit = evaluation.fit(at)
            stray = stray_of(fit, evaluation.sample) if fit and at > allowed.argmax() and at > 1 else None
            if stray is None:
                return at
            if not stray.wild:
                return self._without_a_turn(at, allowed)
            allowed[at] = False

    def _without_a_turn(self, at: int, allowed: Bools) -> int:
        """A turn that a few far rows make must win by a whole standard error of the best's own error."""
        evaluation, sweep = self._evaluation, self._evaluation.sweep
        simpler = [own for own in range(1, at) if allowed[own]]
        for own in sorted(simpler, key=lambda own: sweep.cv_mse[own]):
            is_near = sweep.cv_mse[own] <= sweep.cv_mse[sweep.best] + sweep.cv_se[sweep.best]
            if is_near and (fit := evaluation.fit(own)) and (own == 1 or not stray_of(fit, evaluation.sample)):
                return own
        return at

    def beats(self, better: int, other: int) -> bool:
        """Whether one does clearly better than the other."""
        return bool(self._beaten_by(better)[other])

    def _simplest_unbeaten(self, allowed: Bools) -> int:
        losses, evaluation = self._units.mean(axis=1), self._evaluation
        if np.isnan(losses[allowed]).all():
            return int(allowed.argmax())
        best = int(np.nanargmin(np.where(allowed, losses, np.nan)))
        near, fit = allowed & ~self._beaten_by(best), evaluation.fit(best)
        if fit and fit.predictor.is_penalised:
            # Neighbouring penalties differ by little, so the margin alone would slide all the way to the mean.
            first = losses[allowed.argmax()]
            near &= ~(first - losses < _KEPT_GAIN * (first - losses[best]))
        elif evaluation.recipe.family.starts_at_mean and allowed[:2].all():
            actual = self._held_out.mean(axis=1)
            near[0] &= actual[0] <= actual[1]  # a line stays whenever it validates better than the mean
            near[1] |= best == 0 and not near[0]
        return int(near.argmax())

    def _beaten_by(self, best: int) -> Bools:
        units = self._units
        with np.errstate(all="ignore"):
            excess = (units - units[best]) / (units[best].mean() or 1)
            error = excess.std(axis=1, ddof=1) / np.sqrt(units.shape[1]) if units.shape[1] > 1 else 0
            # One huge miss has a huge standard error of its own, so a large ratio counts without one.
            ratio = np.exp(2 * _RATIO_QUANTILE / np.sqrt(self._evaluation.folds.sizes.sum()))
            allowed = np.broadcast_to(np.minimum(_MARGIN * error, ratio - 1), len(units)).copy()
            if not self._evaluation.recipe.family.penalties:  # many rows can be sure of a gain too small to see
                allowed[2:] = np.fmax(allowed[2:], _NEGLIGIBLE)
            return np.asarray(~(excess.mean(axis=1) <= allowed + 1e-11))

    @cached_property
    def _units(self) -> Floats:
        """(candidates, units): losses whose differences are roughly independent from unit to unit."""
        return self._held_out if (whitened := self._whitened) is None else whitened

    @cached_property
    def _held_out(self) -> Floats:
        evaluation = self._evaluation
        sample, folds, recipe = evaluation.sample, evaluation.folds, evaluation.recipe
        is_plain = not (recipe.scale or recipe.objective.reweights)
        if is_plain and 1 < folds.count < len(sample) and len(sample) > _MOST_ROWS:
            return np.where(self._scored[:, None], evaluation.fold_errors.T, np.nan)
        rows, losses = evaluation.held_out_losses()
        if folds.forward and folds.count > 2:
            return _summed(losses, folds.labels[rows])
        return (
            losses if sample.groups is None else _summed(losses, np.unique(sample.groups[rows], return_inverse=True)[1])
        )

    @cached_property
    def _whitened(self) -> Floats | None:
        """Shuffled folds reward a curve for following noise that wanders. Then: leave-one-out of the whitened rows."""
        evaluation, steps = self._evaluation, self._dependence.steps
        if steps is None or evaluation.folds.forward or evaluation.recipe.objective.reweights:
            return None
        rows, freest = evaluation.prepared, evaluation.fit(evaluation.sweep.best)
        if freest is None or freest.predictor.is_penalised:
            return None
        if len(rows) < _FEWEST_SERIAL or len(rows) * freest.predictor.parameters > _MOST_WHITENED_CELLS:
            return None
        roots = np.sqrt(rows.row_weights)[:, None]
        residuals = (rows.y - freest.predictor.predict(rows.x)) * roots[:, 0]
        noise = Autoregression.detected(freest.predictor.basis(rows.x) * roots, residuals, steps)
        if noise is None:
            return None
        losses = np.full((len(evaluation.axis), len(rows)), np.nan)
        for at in np.flatnonzero(self._scored[: evaluation.sweep.best + 1]).tolist():
            if fit := evaluation.fit(at):
                columns = np.column_stack([fit.predictor.basis(rows.x), rows.y - fit.predictor.predict(rows.x)])
                white = noise.whitened(columns * roots)
                basis = np.linalg.qr(white[:, :-1]).Q
                spare = np.maximum(1 - np.vecdot(basis, basis), 1e-9)
                losses[at] = ((white[:, -1] - basis @ (white[:, -1] @ basis)) / spare) ** 2
        return losses[:, np.isfinite(noise.gaps)]  # the first row alone sets the level, so none can predict it


def _summed(losses: Floats, units: Ints) -> Floats:
    return np.array([np.bincount(units, own) for own in losses])
