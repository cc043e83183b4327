"""How much the prediction moves when one input does, averaged over the fitted rows: the average marginal effect."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...models.predictor import intervals
from ..inference.model import FittedModel

_MOST_ROWS = 20_000
_FEWEST_FOLDS, _MOST_FOLDS = 5, 20
_STEP = 1e-4  # of an input's range, for a derivative
_LEAST_SHARE, _LEAST_SIZE = 0.1, 0.2  # of rows that go the other way, and of their change beside the usual one


class Ratio(Struct, frozen=True):
    """Of the odds, the rates, or the two predictions of a y that is fitted by its logarithm."""

    value: float
    low: float
    high: float
    p_value: float


class Contrast(Struct, frozen=True):
    """From `start` to `end` of one input. For a slope they are NaN, and it is the change for one unit."""

    input: int
    start: float
    end: float
    value: float
    standard_error: float
    low: float
    high: float
    p_value: float
    ratio: Ratio | None = None  # where the model is one of factors
    contrary_share: float = 0.0  # of the rows, where a good part of them goes the other way
    contrary_value: float = np.nan
    contrary_with: int | None = None  # the input that best tells those rows apart


def effects_of(model: FittedModel, index: int) -> list[Contrast]:
    """Each level against the first, the higher of two values against the lower, or else the slope."""
    values = model.sample.present(index)
    distinct = np.unique(values if model.sample.variables[index].kind == "category" else values[:_MOST_ROWS]).tolist()
    if model.sample.variables[index].kind == "category" or len(distinct) == 2:
        return [contrast_of(model, index, distinct[0], level) for level in distinct[1:]]
    step, x = _STEP * float(np.ptp(values)), _rows(model, index, _MOST_ROWS)
    shift = step * (np.arange(x.shape[1]) == index)
    return [_contrast(model, index, x - shift, x + shift, 2 * step, np.nan, np.nan)] if step else []


def contrast_of(model: FittedModel, index: int, start: float, end: float, most_rows: int = _MOST_ROWS) -> Contrast:
    x = _rows(model, index, most_rows)
    before, after = (np.where(np.arange(x.shape[1]) == index, value, x) for value in (start, end))
    return _contrast(model, index, before, after, 1.0, start, end)


def _rows(model: FittedModel, index: int, most: int) -> Floats:
    x = model.sample.x[:: len(model.sample) // most + 1]
    return x[~np.isnan(x[:, index])]


@np.errstate(all="ignore")
def _contrast(
    model: FittedModel, index: int, before: Floats, after: Floats, per: float, start: float, end: float
) -> Contrast:
    fit = model.fit
    changes = (fit.predict(after) - fit.predict(before)) / per
    known = np.isfinite(changes)
    if not known.any():
        return Contrast(index, start, end, np.nan, np.nan, np.nan, np.nan, np.nan)
    before, after, changes = before[known], after[known], changes[known]
    value, inputs = float(changes.mean()), [fit.preparation.inputs(x) for x in (before, after)]
    if model.selection == "inputs":
        error = low = high = p = np.nan
    elif model.is_least_squares:
        loading = (_gradient(model, inputs[1]) - _gradient(model, inputs[0])) / per
        error, low, high, p = intervals(np.array([value]), loading[None], model.covariance)[0].tolist()
    else:
        error, p = _jackknifed(model, before, after) / per, np.nan
        low, high = value - 2 * error, value + 2 * error
    ratio = _ratio(model, inputs[0], inputs[1], per) if fit.preparation.multiplies else None
    if ratio and model.loss.link:  # the test is the model's own, on the scale where its estimate is nearest to normal
        p = ratio.p_value
    found = index, start, end, value, error, low, high, np.nan if model.selection else p, ratio
    contrary = changes * value < 0
    if contrary.mean() < _LEAST_SHARE or abs(changes[contrary].mean()) < _LEAST_SIZE * np.abs(changes).mean():
        return Contrast(*found)
    x = (before + after) / 2
    closeness = np.nan_to_num([abs(np.corrcoef(np.nan_to_num(column), contrary)[0, 1]) for column in x.T])
    return Contrast(*found, float(contrary.mean()), float(changes[contrary].mean()), int(closeness.argmax()))


def _ratio(model: FittedModel, before: Floats, after: Floats, per: float) -> Ratio:
    """The geometric mean over the rows. With no products it is the same for each."""
    predictor, spread = model.predictor, np.full(4, np.nan)
    change = float(np.mean(predictor.predict(after) - predictor.predict(before)) / per)
    if model.is_least_squares and model.selection != "inputs":
        loading = (predictor.basis(after) - predictor.basis(before)).mean(axis=0) / per
        spread = intervals(np.array([change]), loading[None], model.covariance)[0]
    value, low, high = np.exp([change, *spread[1:3]]).tolist()
    return Ratio(value, low, high, float(spread[3]))


def _gradient(model: FittedModel, inputs: Floats) -> Floats:
    """Of the mean prediction, by the delta method."""
    fit, slopes = model.fit, np.ones(len(inputs))
    if not fit.preparation.predicts_y:
        fitted = fit.predictor.predict(inputs)
        step = 1e-5 * (np.abs(fitted).max() or 1)
        slopes = (fit.restored(fitted + step) - fit.restored(fitted - step)) / (2 * step)
    return np.asarray(slopes @ fit.predictor.basis(inputs) / len(inputs))


def _jackknifed(model: FittedModel, before: Floats, after: Floats) -> float:
    """The standard error from leaving out one fold at a time."""
    folds = model.evaluation.folds
    if folds.forward or not _FEWEST_FOLDS <= folds.count <= _MOST_FOLDS:
        return np.nan
    fits = model.evaluation.fold_fits(model.complexity, _MOST_FOLDS)
    values = [np.mean(fit.predict(after) - fit.predict(before)) for fit in fits]
    return float(np.std(values) * np.sqrt(len(values) - 1)) if len(values) == folds.count else np.nan
