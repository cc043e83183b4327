"""The one place where a recipe is scored on folds."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.progress import Progress, pulse, pulsing, unreported
from ..data.sample import Sample
from ..models.fit import Fit, Fits
from ..models.recipe import Recipe
from .fast.many_levels import fit_by_level, has_many_levels
from .fast.registry import ACCELERATORS
from .folds import Folds
from .reasons import crowding, unavailable_reason
from .refits import MOST_REFITS, Accelerator, Fold, Refits
from .sweep import Sweep, Tally, rounding_floor

_SAMPLE_REFIT_CELLS = 5_000  # beyond this, leave-one-out curves all lie under the main one


def evaluate(
    recipe: Recipe,
    sample: Sample,
    folds: Folds,
    progress: Progress = unreported,
    accelerators: Sequence[type[Accelerator]] = ACCELERATORS,
) -> "Evaluation":
    """With no accelerators it is the plain loop, whatever the recipe."""
    offered = (fast for fast in accelerators if recipe.is_direct or fast.is_for_groups)
    way = next((fast for fast in offered if sample.x_errors is None and fast.accepts(recipe, sample, folds)), Refits)
    if way is Refits and folds.count > MOST_REFITS:
        cause = f"Leave-one-out would fit this model {folds.count:,} times, and the limit is {MOST_REFITS:,}."
        raise InputError(f"{cause} Use k-fold.", "validation")
    return Evaluation(way(recipe, sample, folds), progress)


def fit_once(recipe: Recipe, sample: Sample) -> Fits:
    """`Recipe.fit`, by the one shortcut that needs no folds."""
    return fit_by_level(recipe, sample) if has_many_levels(recipe, sample) else recipe.fit(sample)


class Evaluation:
    """Every candidate's errors in y's own units, and the fits behind them."""

    def __init__(self, refits: Refits, progress: Progress) -> None:
        self.recipe, self.sample, self.folds, self.axis = refits.recipe, refits.sample, refits.folds, refits.axis
        self._refits, self._units = refits, refits.recipe.objective.units(refits.sample)
        with np.errstate(over="ignore", invalid="ignore"):
            mse, se, sse = self._validation_errors(refits.start(progress))
            whole = refits.fits(None)
            distinct = np.arange(len(self.axis)) < whole.distinct
            train_mse = np.where(distinct, whole.sse(self.sample) / self._units.sum(), np.nan)
        scored = np.isfinite(mse) & np.isfinite(sse) & np.isfinite(train_mse)
        crowded = None if scored[:2].all() else crowding(self.sample, self.folds, self.recipe.keep_top)
        several = len(self.sample.variables) > 1
        known = {at: why for at in np.flatnonzero(~distinct).tolist() if (why := self.recipe.family.not_tried)}
        known |= refits.reasons
        reasons = tuple(
            None if ok else crowded or known.get(at) or unavailable_reason(train_mse[at], mse[at], several)
            for at, ok in enumerate(scored)
        )
        if not scored.any():
            raise InputError(f"No model of this family can be scored. {reasons[0]}", "model")
        mse, se, sse = np.where(scored, [mse, se, sse], np.nan)
        rounding = rounding_floor(self.sample.y)
        self.sweep = Sweep(train_mse, mse, np.where(mse <= rounding, 0, se), sse, reasons, rounding)

    @cached_property
    def prepared(self) -> Sample:
        """All the rows, as the family saw them."""
        return self._refits.fits(None).preparation.sample(self.sample)

    def fit(self, complexity: int, fold: Fold = None) -> Fit | None:
        """The model fitted to a fold's fitting rows, or to all rows. None if they cannot determine it."""
        fits = self._refits.fits(fold)
        return (
            None
            if fits.reasons[complexity] or np.isnan(self.sweep.train_mse[complexity])
            else fits.predictor(complexity)
        )

    def fold_fits(self, complexity: int, most: int) -> tuple[Fit, ...]:
        """The fits of up to `most` folds, evenly spread: those that are known already, or quick to find."""
        refits, count = self._refits, self.folds.count
        chosen = range(count) if count <= most else np.linspace(0, count - 1, most).round().astype(int).tolist()
        if self.folds.is_leave_one_out:
            if self.sample.x.size > _SAMPLE_REFIT_CELLS:
                return ()
            if missing := [fold for fold in chosen if fold not in refits.kept]:
                for fold, fits in zip(missing, refits.fit_each(missing), strict=True):
                    refits.keep(fold, fits)
        return tuple(fit for fold in chosen if refits.is_at_hand(fold) and (fit := self.fit(complexity, fold)))

    def fold_mse(self, complexity: int, fold: int) -> float:
        if not self.folds.is_leave_one_out:
            return float(self._fold_mse[fold, complexity])
        with np.errstate(over="ignore"):
            rows, errors, _ = next(self._refits.misses_in(fold))
            squares = self._refits.loss.squares(self.sample.y[rows], errors)[complexity]
            return self._refits.loss.average(self.sample.take(rows), squares)

    def predict_all(self, x: Floats) -> Floats:
        """Predictions of every candidate fitted to all rows: (rows, inputs) -> (candidates, rows)."""
        return self._refits.fits(None).predict_all(x)

    def residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        with pulsing(progress) as report:
            return self._refits.residuals(complexity, report)

    def held_out_residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        """Each row's error when it was held out; NaN for a row that never was."""
        residuals = np.full(len(self.sample), np.nan)
        with pulsing(progress) as report:
            for rows, errors, first in self._refits.misses(report, complexity):
                if first <= complexity < first + len(errors):
                    residuals[rows] = errors[complexity - first]
        return residuals

    def all_held_out_residuals(self) -> Floats:
        """(candidates, rows). NaN for a row that was never held out, and for a candidate that cannot be scored."""
        residuals = np.full((len(self.axis), len(self.sample)), np.nan)
        with np.errstate(all="ignore"):
            for rows, errors, first in self._refits.misses(lambda _: pulse()):
                residuals[first : first + len(errors), rows] = errors
        residuals[np.isnan(self.sweep.cv_mse)] = np.nan
        return residuals

    def held_out_losses(self) -> tuple[Ints, Floats]:
        """The scored rows, and every candidate's weighted loss on each: by the recipe's loss, on its scale for y."""
        sample, rows = self.sample, np.flatnonzero(self.folds.labels >= 0)
        with np.errstate(all="ignore"):
            predicted = self.all_held_out_residuals()
            np.subtract(sample.y, predicted, predicted)
            fitted, y = self._refits.fits(None).unrestored(predicted[:, rows], sample.y[rows]), self.prepared.y[rows]
            return rows, self.recipe.objective.losses(y, fitted, sample.row_weights[rows])

    @cached_property
    def cv_loss(self) -> Floats:
        """Each candidate's mean held-out loss. For least squares it is the MSE."""
        if not self.recipe.objective.reweights or self.recipe.objective.outcome != "number":
            return self.sweep.cv_mse
        rows, losses = self.held_out_losses()
        return np.asarray(losses.sum(axis=1) / self.sample.row_weights[rows].sum())

    @property
    def cv_squared_error(self) -> Floats:
        """Each candidate's held-out MSE, even where it is not judged by that. For a yes or no, the Brier score."""
        if self.recipe.objective.outcome == "number":
            return self.sweep.cv_mse
        totals = np.zeros(len(self.axis))
        with np.errstate(all="ignore"):
            for rows, errors, first in self._refits.misses(lambda _: pulse()):
                totals[first : first + len(errors)] += self.sample.weighed(errors**2, rows).sum(axis=1)
        weight = self.sample.row_weights[self.folds.labels >= 0].sum()
        return np.where(np.isnan(self.sweep.cv_mse), np.nan, totals / weight)

    @property
    def fold_errors(self) -> Floats:
        """(folds, candidates): each MSE. Leave-one-out and hold-out have one row."""
        return self._fold_mse

    @cached_property
    def errors_by_fold(self) -> Floats:
        """(candidates, folds): each MSE, of leave-one-out too. NaN for a candidate that cannot be scored."""
        errors = self._fold_mse.T
        if errors.shape[1] < self.folds.count:
            with np.errstate(all="ignore"):
                squares = self._refits.loss.squares(self.sample.y, self.all_held_out_residuals())
            errors = np.asarray(squares[:, np.argsort(self.folds.labels)])
        return np.where(np.isnan(self.sweep.cv_mse)[:, None], np.nan, errors)

    def _validation_errors(self, progress: Progress) -> tuple[Floats, Floats, Floats]:
        """The MSE, its standard error, and the SSE."""
        sample, folds = self.sample, self.folds
        weights = folds.sizes if sample.weights is None else np.bincount(folds.labels + 1, self._units)[1:]
        if 1 < folds.count < len(sample):
            fold_sse = self._refits.fold_sse(progress)
            self._fold_mse = fold_sse / weights[:, None]
            # Unweighted folds count alike, as in the textbook. Weighted ones pool to Σwr² / Σw, or a fold that holds
            # only light rows would count for as much as all the heavy ones.
            shares = np.ones((folds.count, 1)) if sample.weights is None else (weights / weights.mean())[:, None]
            mean = (shares * self._fold_mse).mean(axis=0)
            deviations = shares * (self._fold_mse - mean)
            spread = np.hypot.reduce(deviations, axis=0) / np.sqrt(folds.count * (folds.count - 1))
            return mean, np.where(spread < 1e-12 * mean, 0, spread), fold_sse.sum(axis=0)
        tally = Tally(len(self.axis))  # leave-one-out and hold-out take their standard error from single rows
        for misses in self._refits.misses(progress):
            tally.add(self._refits.squares(misses), misses.first)
        mean_weight = weights.sum() / folds.sizes.sum()
        self._fold_mse = tally.mean[None] / mean_weight
        return self._fold_mse[0], tally.standard_error / mean_weight, tally.total
