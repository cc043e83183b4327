"""The one-call entry for programs."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.problems import InputError
from ..base.settings import check
from ..data.sample import Sample, check_sample
from ..models.polynomial import Polynomial
from ..models.recipe import Recipe
from .evaluate import evaluate
from .folds import Folds, fold_count
from .settings import Validation
from .shuffled import given_folds, shuffled_folds
from .sweep import Sweep


def cross_validate(
    x: ArrayLike,
    y: ArrayLike,
    max_degree: int = 10,
    folds: int | Literal["loo"] | ArrayLike | None = None,
    seed: int = 0,
) -> Sweep:
    """Score polynomials of degree 0 to `max_degree` in `x`, shaped (rows,), as predictors of `y`, shaped (rows,).

    `folds` is a count, "loo", or one label for each row. The default is 10, or the row count if that is smaller.
    No test rows are set aside. Unusable input raises `InputError`, a `ValueError`.
    """
    inputs, target = _numbers("x", x), _numbers("y", y)
    if len(inputs) != len(target):
        raise InputError(f"x has {len(inputs):,} values but y has {len(target):,}. Give one y for each x.")
    if len(inputs) < 2:
        raise InputError("A fit needs at least 2 rows. Give more data.")
    sample = Sample.of_pairs(inputs, target)
    check_sample(sample, "y")
    recipe = Recipe(Polynomial(_whole("max_degree", max_degree)))
    return evaluate(recipe, sample, _folds(folds, len(sample), _whole("seed", seed))).sweep


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "M":
            array = (array - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        elif array.dtype.kind == "m":
            array = array / np.timedelta64(1, "D")
        array = array.astype(float, copy=False, casting="unsafe" if array.dtype.kind != "c" else "safe")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not a list of real numbers. Convert it first.") from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}. Give one number for each row.")
    if np.ma.is_masked(values) or not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN, infinite or masked values. Drop those rows first.")
    return array


def _whole(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer):
        raise InputError(f"{name} is {value!r}. Give a whole number.")
    return int(value)


def _folds(folds: int | str | ArrayLike | None, rows: int, seed: int) -> Folds:
    if isinstance(folds, str) and folds == "loo":
        return Folds.leave_one_out(rows)
    if folds is None or isinstance(folds, int | np.integer):
        settings = Validation(folds=None if folds is None else int(folds), seed=seed)
        check(settings, "validation")
        return shuffled_folds(rows, fold_count(settings.folds, rows), seed)
    refusal = InputError(f'folds is not a count, "loo", or a label for each of the {rows:,} rows. Give one of those.')
    try:
        labels = np.asarray(folds)
        distinct, codes = np.unique(labels, return_inverse=True)
    except (TypeError, ValueError) as error:  # ragged, or of kinds that cannot be ordered
        raise refusal from error
    if labels.shape != (rows,) or np.any(distinct != distinct):
        raise refusal
    return given_folds(codes)
