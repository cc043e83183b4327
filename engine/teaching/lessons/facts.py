"""The numbers and names that any caption can quote."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from msgspec import Struct

from ...analysis.analysis import Analysis
from ...base.arrays import Floats
from ...project.error_words import typical_error
from ...project.split_words import method_name
from ...sections.answer import verdict_of
from .knobs import Knobs

Value = int | float | str


class Moment(Struct, frozen=True, eq=False):
    """What is on show: the analysis, the knobs, and the result so far of the step's experiment."""

    analysis: Analysis
    knobs: Knobs
    result: Any = None
    drawn: frozenset[str] = frozenset()  # the parts that the step shows at this beat


Facts = Mapping[str, Callable[[Moment], Value]]


def _error(analysis: Analysis, errors: Floats | None, at: int | None = None) -> float:
    """An error that is only rounding is 0."""
    error = math.nan if errors is None else float(errors[analysis.complexity if at is None else at])
    return 0.0 if error <= analysis.study.sweep.rounding else error


def _lowest(errors: Floats | None) -> Value:
    return math.nan if errors is None or np.isnan(errors).all() else int(np.nanargmin(errors))


def _least(errors: Floats | None) -> float:
    return math.nan if errors is None else float(np.fmin.reduce(errors))


def _test_verdict(analysis: Analysis) -> str:
    """Nothing while the test rows are sealed."""
    test = analysis.assessment
    return f"On the test rows it is typically off by {typical_error(analysis.project, test.mse)}." if test else ""


def _rival_true(analysis: Analysis) -> float:
    truth, model = analysis.project.truth, analysis.pins[0].model if analysis.pins else None
    return float(truth.true_mse(model.fit.predict(truth.quadrature()[0][:, None]))) if truth and model else math.nan


def _slopes(analysis: Analysis) -> Floats:
    """The weights, but for the offset."""
    linear = analysis.model.fit.linear
    return linear.estimate.coefficients[int(linear.design.has_intercept) :] if linear else np.array([math.nan])


_ERRORS: dict[str, Callable[[Analysis], float]] = {
    "train": lambda a: _error(a, a.study.sweep.train_mse),
    "cv": lambda a: _error(a, a.study.sweep.cv_mse),
    "best": lambda a: _error(a, a.study.sweep.cv_mse, a.study.sweep.best),
    "one_se": lambda a: _error(a, a.study.sweep.cv_mse, a.study.sweep.one_se),
    "baseline": lambda a: a.study.baseline_mse,
    "fold": lambda a: a.fold.mse if a.fold else math.nan,
    "test": lambda a: a.assessment.mse if a.assessment else math.nan,
    "peeked": lambda a: _least(a.test_curve),
    "true": lambda a: _error(a, a.study.true_mse),
    "true_best": lambda a: _least(a.study.true_mse),
    "top_cv": lambda a: _error(a, a.study.sweep.cv_mse, -1),
    "top_true": lambda a: _error(a, a.study.true_mse, -1),
    "best_true": lambda a: _error(a, a.study.true_mse, a.study.sweep.best),
    "best_test": lambda a: _error(a, a.test_curve, a.study.sweep.best),
    "rival_cv": lambda a: a.pins[0].cv_mse if a.pins else math.nan,
    "rival_true": _rival_true,
}
_OTHERS: dict[str, Callable[[Analysis], Value]] = {
    "verdict": lambda a: verdict_of(a).text,
    "test_verdict": _test_verdict,
    "x": lambda a: a.project.plotted_input,
    "y": lambda a: a.project.target,
    "inputs": lambda a: len(a.project.inputs),
    "rows": lambda a: a.study.usable.used_count,
    "training_rows": lambda a: len(a.study.sample),
    "fitting_rows": lambda a: int(a.study.split.folds.fitting(a.fold.index if a.fold else 0).sum()),
    "validation_rows": lambda a: int(a.study.split.folds.held_out(a.fold.index if a.fold else 0).sum()),
    "test_rows": lambda a: len(a.study.split.test_rows),
    "method": lambda a: method_name(a.project, a.study.split),
    "folds": lambda a: a.study.split.folds.count,
    "fold": lambda a: a.fold.index + 1 if a.fold else 0,
    "model": lambda a: a.model.name,
    "degree": lambda a: a.complexity,
    "max_degree": lambda a: len(a.study.axis) - 1,
    "weights": lambda a: a.model.term_count,
    "kept_weights": lambda a: int(np.count_nonzero(_slopes(a))),
    "weight_size": lambda a: float(np.linalg.norm(_slopes(a))) if a.model.penalty else math.nan,
    "penalty": lambda a: a.study.axis.ticks[a.complexity] if a.model.penalty else math.nan,
    "best_model": lambda a: a.study.axis.names[a.study.sweep.best],
    "rival": lambda a: a.pins[0].model.name if a.pins and a.pins[0].model else math.nan,
    "best": lambda a: a.study.sweep.best,
    "one_se": lambda a: a.study.sweep.one_se,
    "peeked": lambda a: _lowest(a.test_curve),
    "true_best": lambda a: _lowest(a.study.true_mse),
    "cv_se": lambda a: float(a.study.sweep.cv_se[a.complexity]),
    "r_squared": lambda a: a.held_out_r_squared,
    "mean_y": lambda a: float(a.study.sample.y.mean()),
    "noise": lambda a: a.project.truth.noise if a.project.truth else math.nan,
    "noise_variance": lambda a: a.project.truth.noise**2 if a.project.truth else math.nan,
}


def _of_analysis(read: Callable[[Analysis], Any], then: Callable[[Any], Value]) -> Callable[[Moment], Value]:
    return lambda moment: then(read(moment.analysis))


COMMON_FACTS: Facts = {
    **{name: _of_analysis(read, lambda value: value) for name, read in _OTHERS.items()},
    **{f"{name}_mse": _of_analysis(read, float) for name, read in _ERRORS.items()},
    **{f"{name}_rmse": _of_analysis(read, math.sqrt) for name, read in _ERRORS.items()},
}
