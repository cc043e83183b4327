"""How much the prediction moves when one input does, averaged over the fitted rows: the average marginal effect."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from ...base.arrays import Bools, Floats
from ...base.progress import pulse
from ...models.predictor import intervals
from .model import FittedModel
from .overlap import rows_within_every_group

_MOST_ROWS, _MOST_CELLS = 20_000, 50_000_000  # the cells are levels times rows times terms
_FEWEST_FOLDS, _MOST_FOLDS = 5, 20
_MOST_TESTED = 200
_LARGE_MODEL = 1e8  # rows times terms squared. In a smaller one, each level gets degrees of freedom of its own
_STEP = 1e-4  # of an input's range, for a derivative
_LEAST_SHARE, _LEAST_SIZE = 0.1, 0.2  # of rows that go the other way, and of their change beside the usual one


class Ratio(Struct, frozen=True):
    """Of the odds, the rates, or the predictions of a y that is fitted by its logarithm. It is a geometric mean."""

    value: float
    low: float
    high: float


class Contrast(Struct, frozen=True, eq=False):
    """From `start` to `end` of one input. For a slope they are NaN, and it is the change for one `step`."""

    input: int
    start: float
    end: float
    value: float
    standard_error: float
    low: float
    high: float
    p_value: float
    ratio: Ratio | None = None  # where the model is one of factors
    tested: tuple[float, Floats] | None = None  # the value and the gradient behind its p-value
    contrary_share: float = 0.0  # of the rows, where a good part of them goes the other way
    contrary_value: float = np.nan
    contrary_with: int | None = None  # the input that best tells those rows apart
    step: float = 1.0

    def per(self, step: float) -> "Contrast":
        """A slope for one unit, as that for so many."""
        sizes = {key: step * getattr(self, key) for key in ("value", "standard_error", "low", "high", "contrary_value")}
        with np.errstate(over="ignore"):
            ratio = self.ratio and Ratio(*np.power(astuple(self.ratio), step).tolist())
        return replace(self, ratio=ratio, step=step, **sizes)


class Cases(Struct, frozen=True, eq=False):
    """Rows to average over. Where a row stands for a total or an exposure, it counts for as much."""

    x: Floats
    shares: Floats

    @classmethod
    def of(cls, model: FittedModel, index: int, most: int = _MOST_ROWS) -> "Cases":
        sample = model.sample
        cells = len(sample.variables[index].levels) * model.term_count
        some = slice(None, None, len(sample) // min(most, _MOST_CELLS // max(cells, 1) + 1) + 1)
        x, weights = sample.x[some], np.ones(len(sample)) if model.loss.outcome == "number" else sample.row_weights
        cases = cls(x, weights[some]).among(~np.isnan(x[:, index]))
        is_of_groups = model.separate_levels and sample.variables[index].kind == "category"
        return cases.among(rows_within_every_group(model, cases.x)) if is_of_groups else cases

    def among(self, rows: Bools) -> "Cases":
        return Cases(self.x[rows], self.shares[rows] / self.shares[rows].sum())

    def at(self, index: int, values: Floats | float) -> "Cases":
        x = self.x.copy()
        x[:, index] = values
        return replace(self, x=x)


class Averaged(Struct, frozen=True, eq=False):
    """A mean prediction and its gradient in the fit's basis, in y's units and on the fitted scale: the delta method."""

    value: float
    loading: Floats
    fitted: float
    fitted_loading: Floats

    @classmethod
    def of(cls, model: FittedModel, cases: Cases) -> "Averaged":
        fit, inputs = model.fit, model.fit.preparation.inputs(cases.x)
        fitted = fit.predictor.predict(inputs)
        mixtures, loadings = np.array([cases.shares * _slopes(model, fitted), cases.shares]), np.empty((2, 0))
        if model.is_least_squares and (linear := fit.predictor.linear):  # far quicker, with many terms
            loadings = mixtures @ linear.design.matrix(inputs, linear.size) @ linear.estimate.root
        elif model.is_least_squares:
            loadings = mixtures @ fit.predictor.basis(inputs)
        return cls(float(cases.shares @ fit.restored(fitted)), loadings[0], float(cases.shares @ fitted), loadings[1])

    def less(self, other: "Averaged", per: float = 1.0) -> "Averaged":
        return Averaged(*((own - theirs) / per for own, theirs in zip(astuple(self), astuple(other), strict=True)))


def _slopes(model: FittedModel, fitted: Floats) -> Floats:
    """Of y against the fitted scale."""
    if model.fit.preparation.predicts_y:
        return np.ones(fitted.shape)
    step = 1e-5 * (1 if model.loss.link else np.abs(fitted).max() or 1)
    return np.asarray((model.fit.restored(fitted + step) - model.fit.restored(fitted - step)) / (2 * step))


def effects_of(model: FittedModel, index: int, cases: Cases | None = None) -> list[Contrast]:
    """Each level against the first, the higher of two values against the lower, or else the slope."""
    if not len(values := model.sample.present(index)):
        return []
    cases = cases or Cases.of(model, index)
    is_category = model.sample.variables[index].kind == "category"
    distinct = np.unique(values if is_category else values[:_MOST_ROWS]).tolist()
    if is_category and _has_many_shifts(model, distinct):
        return _shifts(model, index, cases, distinct)
    if is_category or (len(distinct) == 2 and np.isin(values, distinct).all()):
        return [_between(model, index, cases, distinct[0], level) for level in distinct[1:]]
    step = _STEP * float(np.ptp(values))
    before, after = (cases.at(index, cases.x[:, index] + shift) for shift in (-step, step))
    return [_contrast(model, index, before, after, 2 * step, np.nan, np.nan)] if step else []


def contrast_of(model: FittedModel, index: int, start: float, end: float, most_rows: int = _MOST_ROWS) -> Contrast:
    return _between(model, index, Cases.of(model, index, most_rows), start, end)


def joint_p(model: FittedModel, contrasts: Sequence[Contrast]) -> float:
    """Of the hypothesis that all of them are 0."""
    tested = [each.tested for each in contrasts if each.tested]
    # A sandwich of hundreds of levels has too few rows behind each for a joint test.
    if len(tested) < len(contrasts) or (len(tested) > _MOST_TESTED and model.covariance.root is not None):
        return np.nan
    values, loadings = zip(*tested, strict=True)
    return model.covariance.wald(np.array(values), np.array(loadings))[1]


def _has_many_shifts(model: FittedModel, levels: Sequence[float]) -> bool:
    recipe, linear = model.evaluation.recipe, model.predictor.linear
    if len(levels) <= _MOST_TESTED or model.rows * model.term_count**2 <= _LARGE_MODEL or recipe.products or recipe.by:
        return False
    return bool(linear and linear.design.layout.factors.shape[1] == 1 and _has_covariance(model))


def _has_covariance(model: FittedModel) -> bool:
    return model.selection != "inputs" and model.is_least_squares


@np.errstate(all="ignore")
def _shifts(model: FittedModel, index: int, cases: Cases, levels: Sequence[float]) -> list[Contrast]:
    """With no interactions, a level moves every row alike on the fitted scale, so one row gives all the levels."""
    fit, cases = model.fit, cases.at(index, levels[0])
    each = np.repeat(cases.x[:1], len(levels), axis=0)
    each[:, index] = levels
    inputs, each = fit.preparation.inputs(cases.x), fit.preparation.inputs(each)
    shifts, turns = (found - found[0] for found in (fit.predictor.predict(each), fit.predictor.basis(each)))
    fitted = fit.predictor.predict(inputs) + shifts[:, None]
    predictions, mixtures = fit.restored(fitted), cases.shares * _slopes(model, fitted)
    loadings = mixtures @ fit.predictor.basis(inputs) + mixtures.sum(axis=1, keepdims=True) * turns
    values, loadings = (predictions - predictions[0]) @ cases.shares, loadings - loadings[0]
    spreads = np.stack([intervals(values, loadings, model.covariance), intervals(shifts, turns, model.covariance)], 1)
    changes = map(Averaged, values.tolist(), loadings, shifts.tolist(), turns)
    return [_with_spreads(model, index, levels[0], *own) for own in zip(levels, changes, spreads, strict=True)][1:]


def _with_spreads(
    model: FittedModel, index: int, start: float, end: float, change: Averaged, spreads: Floats
) -> Contrast:
    """`spreads` holds the `intervals` of the change in y's units, and on the fitted scale."""
    # With a link, the test is the model's own: on the scale where its estimate is nearest to normal.
    own = int(model.loss.link is not None)
    tested = (change.fitted, change.fitted_loading) if own else (change.value, change.loading)
    ratio = Ratio(*np.exp([change.fitted, *spreads[1, 1:3]]).tolist()) if model.fit.preparation.multiplies else None
    error, low, high = spreads[0, :3].tolist()
    found = Contrast(index, start, end, change.value, error, low, high, np.nan, ratio)
    is_tested = model.is_least_squares and not model.selection
    return replace(found, p_value=float(spreads[own, 3]), tested=tested) if is_tested else found


def _between(model: FittedModel, index: int, cases: Cases, start: float, end: float) -> Contrast:
    return _contrast(model, index, cases.at(index, start), cases.at(index, end), 1.0, start, end)


@np.errstate(all="ignore")
def _contrast(
    model: FittedModel, index: int, before: Cases, after: Cases, per: float, start: float, end: float
) -> Contrast:
    pulse()
    changes = (model.fit.predict(after.x) - model.fit.predict(before.x)) / per
    if not (known := np.isfinite(changes)).any():
        return Contrast(index, start, end, np.nan, np.nan, np.nan, np.nan, np.nan)
    before, after, changes = before.among(known), after.among(known), changes[known]
    change = Averaged.of(model, after).less(Averaged.of(model, before), per)
    value, spreads = float(before.shares @ changes), np.full((2, 4), np.nan)
    if _has_covariance(model):
        values, loadings = np.array([value, change.fitted]), np.array([change.loading, change.fitted_loading])
        spreads = intervals(values, loadings, model.covariance)
    elif model.selection != "inputs":
        error = _jackknifed(model, before, after) / per
        spreads[0, :3] = error, value - 2 * error, value + 2 * error
    found = _with_spreads(model, index, start, end, replace(change, value=value), spreads)
    contrary = changes * value < 0
    if contrary.mean() < _LEAST_SHARE or abs(changes[contrary].mean()) < _LEAST_SIZE * np.abs(changes).mean():
        return found
    x = (before.x + after.x) / 2
    closeness = np.nan_to_num([abs(np.corrcoef(np.nan_to_num(column), contrary)[0, 1]) for column in x.T])
    share, size = float(contrary.mean()), float(changes[contrary].mean())
    return replace(found, contrary_share=share, contrary_value=size, contrary_with=int(closeness.argmax()))


def _jackknifed(model: FittedModel, before: Cases, after: Cases) -> float:
    """The standard error from leaving out one fold at a time."""
    folds = model.evaluation.folds
    if folds.forward or not _FEWEST_FOLDS <= folds.count <= _MOST_FOLDS:
        return np.nan
    fits = model.evaluation.fold_fits(model.complexity, _MOST_FOLDS)
    values = [before.shares @ (fit.predict(after.x) - fit.predict(before.x)) for fit in fits]
    return float(np.std(values) * np.sqrt(len(values) - 1)) if len(values) == folds.count else np.nan
