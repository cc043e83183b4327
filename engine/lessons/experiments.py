"""What each view needs worked out beyond the analysis, and the facts that this gives to captions."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats
from ..problems import InputError
from ..results.model import typical_values
from ..results.prediction import Predictions, predict
from ..simulations import bias_variance, cost, estimates, future, held_out, leakage, matrices, selection, shaking
from ..simulations.likelihood import Likelihood, NoisyLine, likelihood, running_estimates
from ..synthetic import Synthetic
from .controls import NEW_INPUTS, Knobs, knob, new_input
from .facts import COMMON_FACTS, Facts, Moment, Value

MOST_ROWS = 5_000  # for what is worked out between two frames of a drag


@dataclass(frozen=True)
class Run:
    """A simulation with its arguments. Equal runs give equal results, so one that is under way need not restart."""

    simulation: Callable[..., Iterator[Any]]
    arguments: tuple[Hashable, ...]

    def __iter__(self) -> Iterator[Any]:
        return self.simulation(*self.arguments)


@dataclass(frozen=True)
class Experiment:
    views: tuple[str, ...]
    perform: Callable[[Analysis, Knobs], Any]  # gives a result at once, or a `Run` to take results from
    facts: Facts

    def start(self, analysis: Analysis, knobs: Knobs) -> Any:
        if len(analysis.study.sample) > MOST_ROWS:
            raise InputError(f"This view is for up to {MOST_ROWS:,} rows. Use a smaller table.")
        return self.perform(analysis, knobs)


@dataclass(frozen=True, eq=False)
class NewRow:
    inputs: Floats
    prediction: Predictions


def _source(analysis: Analysis) -> Synthetic:
    if analysis.project.truth is None:
        raise InputError("This view draws new samples, so it needs simulated data. Choose a generated sample.")
    return analysis.project.truth


def _seed(analysis: Analysis) -> int:
    return (analysis.project.truth or analysis.project.validation).seed


def _degree(analysis: Analysis) -> int:
    """Simulations fit polynomials of their own, which would misrepresent any other model."""
    if not analysis.study.family.single_polynomial:
        raise InputError("This view is for a polynomial in one input, with an offset. Choose that model.")
    return analysis.complexity


def _top(analysis: Analysis) -> int:
    return max(_degree(analysis), analysis.study.family.candidates - 1)


def _pairs(analysis: Analysis) -> tuple[Floats, Floats]:
    if len(analysis.study.sample) < 3 or np.ptp(analysis.profile.x) == 0 or np.ptp(analysis.study.sample.y) == 0:
        raise InputError("This view needs at least 3 points, in which x and y both vary. Add or move some.")
    return analysis.profile.x, analysis.study.sample.y


def _likelihood(analysis: Analysis, knobs: Knobs) -> Likelihood:
    line = NoisyLine(*(knob(knobs, name) for name in ("offset", "slope", "sigma")))
    return likelihood(*_pairs(analysis), None if knob(knobs, "snap") else line)


def _convergence(analysis: Analysis, _knobs: Knobs) -> tuple[Floats, Floats]:
    """The estimates after each row, and the values that they tend to."""
    source = _source(analysis)
    x, shares = source.quadrature()
    slope, offset = np.polyfit(x, source.true_values(x), 1, w=np.sqrt(shares))
    limits = [offset, slope, math.sqrt(source.true_mse(offset + slope * x))]
    return running_estimates(*_pairs(analysis)), np.array(limits).round(9)


def _new_row(analysis: Analysis, knobs: Knobs) -> NewRow:
    inputs = typical_values(analysis.study.sample)
    for index, dial in filter(None, (new_input(analysis, knobs, position) for position in range(len(NEW_INPUTS)))):
        inputs[index] = dial.value
    return NewRow(inputs, predict(analysis.model, inputs[None]))


def _shaken(analysis: Analysis, knobs: Knobs) -> shaking.Shaken:
    (x, y), degree = _pairs(analysis), max(2, _degree(analysis))
    return shaking.shaken(x, y, degree, knob(knobs, "shake"), bool(knob(knobs, "sideways")), _seed(analysis))


def _timing(analysis: Analysis, knobs: Knobs) -> Run:
    source = replace(_source(analysis), rows=int(knob(knobs, "timed_rows")))
    return Run(cost.timed_validation, (source, _degree(analysis)))


def _each(pattern: str, names: Iterable[str], fact: Callable[[Moment, int], Value]) -> Facts:
    """One fact for each name, told its position."""

    def at(index: int) -> Callable[[Moment], Value]:
        return lambda moment: fact(moment, index)

    return {pattern.format(name): at(index) for index, name in enumerate(names)}


def _repeat_facts(*methods: str) -> Facts:
    return {
        "samples": lambda m: m.result.count,
        **_each("{}_mean", methods, lambda m, index: m.result.mean(index)),
        **_each("{}_truth", methods, lambda m, index: m.result.truth(index)),
        **_each("{}_bias", methods, lambda m, index: m.result.bias(index)),
        **_each("{}_spread", methods, lambda m, index: m.result.spread(index)),
    }


def _summand(errors: Floats, moment: Moment) -> str:
    """To as many places as the noise has, so that the parts can be seen to add up."""
    places = max(0, 2 - math.floor(math.log10(moment.result.noise)))
    return f"{errors[moment.analysis.complexity]:z,.{places}f}"


_LINE = ("offset", "slope", "sigma")
_PARTS = ("bias_squared", "variance", "total", "measured")
EXPERIMENTS = (
    Experiment(
        ("gaussians", "squares", "likelihood"),
        _likelihood,
        {
            **_each("{}", _LINE, lambda m, index: getattr(m.result.line, _LINE[index])),
            "sse": lambda m: m.result.sse(m.result.line),
            "least_sse": lambda m: m.result.sse(m.result.best),
            "log_likelihood": lambda m: m.result.log(m.result.line),
            "top_log_likelihood": lambda m: m.result.log(m.result.best),
        },
    ),
    Experiment(
        ("convergence",),
        _convergence,
        {
            **_each("{}", _LINE, lambda m, index: m.result[0][index, -1]),
            **_each("true_{}", _LINE, lambda m, index: f"{m.result[1][index]:.3g}".replace("-", "−")),
        },
    ),
    Experiment(
        ("matrices", "normal-equations", "design", "terms"),
        lambda analysis, knobs: matrices.matrices_of(analysis.model, bool(knob(knobs, "centre"))),
        {
            "first_weight": lambda m: m.result.weights[0],
            "last_weight": lambda m: m.result.weights[-1],
            "centred": lambda m: int(knob(m.knobs, "centre")),
        },
    ),
    Experiment(
        ("prediction",),
        _new_row,
        {
            "new_x": lambda m: f"{m.result.inputs[m.analysis.profile.along]:,.10g}",
            "prediction": lambda m: m.result.prediction.values[0],
            "margin": lambda m: m.result.prediction.margin[0],
        },
    ),
    Experiment(
        ("shaken",),
        _shaken,
        {
            "nudge": lambda m: m.result.nudge,
            "sideways": lambda m: int(knob(m.knobs, "sideways")),
            "line_moves": lambda m: m.result.movement(1),
            "quadratic_moves": lambda m: m.result.movement(2),
            "model_moves": lambda m: m.result.movement(m.analysis.complexity),
        },
    ),
    Experiment(
        ("new-rows",),
        lambda analysis, _: held_out.new_rows(_source(analysis), analysis.model.fit),
        {"new_rows": lambda m: len(m.result.x), "new_mse": lambda m: m.result.mse},
    ),
    Experiment(
        ("fold-errors",),
        lambda analysis, _: held_out.fold_errors(analysis.study, analysis.complexity),
        {
            "running_mse": lambda m: m.result.running_mean[m.analysis.fold.index if m.analysis.fold else -1],
            "lowest_fold_mse": lambda m: m.result.mse.min(),
            "highest_fold_mse": lambda m: m.result.mse.max(),
        },
    ),
    Experiment(
        ("budget",),
        lambda _, knobs: int(knob(knobs, "planned_rows")),
        {
            "planned_rows": lambda m: m.result,
            "k": lambda _: cost.FOLDS,
            "loo_time": lambda m: cost.duration(m.result),
            "folds_time": lambda _: cost.duration(cost.FOLDS),
        },
    ),
    Experiment(
        ("timing",),
        _timing,
        {
            "timed_rows": lambda m: m.result.rows,
            "refits": lambda m: m.result.refits,
            "refit_time": lambda m: cost.duration(m.result.refit_seconds),
            "shortcut_time": lambda m: cost.duration(m.result.shortcut_seconds),
            "refit_mse": lambda m: f"{m.result.refit_mse:.8g}",
            "shortcut_mse": lambda m: f"{m.result.shortcut_mse:.8g}",
        },
    ),
    Experiment(
        ("selection",),
        lambda analysis, _: Run(selection.repeated_selection, (_source(analysis), _top(analysis))),
        _repeat_facts("honest", "peeking"),
    ),
    Experiment(
        ("estimates",),
        lambda analysis, _: Run(estimates.repeated_estimates, (_source(analysis), _degree(analysis))),
        _repeat_facts("holdout", "two", "five", "ten", "loo"),
    ),
    Experiment(
        ("many-fits", "decomposition"),
        lambda analysis, _: Run(bias_variance.decomposition, (_source(analysis), _top(analysis))),
        {
            "samples": lambda m: m.result.count,
            **_each("{}", _PARTS, lambda m, index: _summand(getattr(m.result, _PARTS[index]), m)),
            "noise_part": lambda m: _summand(np.full_like(m.result.total, m.result.noise), m),
            "lowest": lambda m: int(m.result.total.argmin()),
        },
    ),
    Experiment(
        ("shuffled-fold", "forecasts", "warnings"),
        lambda analysis, _: future.forecasts(analysis.study, analysis.complexity),
        {
            "shuffled_rmse": lambda m: math.sqrt(m.result.shuffled),
            "last_value_rmse": lambda m: math.sqrt(m.result.last_value),
            "surprise": lambda m: math.sqrt(float(COMMON_FACTS["test_mse"](m)) / (m.result.shuffled or math.nan)),
        },
    ),
    Experiment(
        ("correlations", "leaky", "honest", "leakage"),
        lambda analysis, knobs: Run(
            leakage.repeated_screening, (_seed(analysis), int(knob(knobs, "columns")), int(knob(knobs, "kept")))
        ),
        {
            **_repeat_facts("leaky", "honest"),
            **_each("{}_mse", ("leaky", "honest"), lambda m, index: m.result.estimates[index, 0]),
            "table_rows": lambda m: len(m.result.y),
            "columns": lambda m: len(m.result.correlations),
            "kept": lambda m: m.result.kept,
            "weakest_kept": lambda m: m.result.weakest_kept,
            "floor": lambda _: leakage.NOISE_VARIANCE,
        },
    ),
)
PLAIN_VIEWS = ("fit", "folds", "errors", "equation")  # these need the analysis alone
VIEWS = (*PLAIN_VIEWS, *(view for experiment in EXPERIMENTS for view in experiment.views))


def experiments_of(views: Iterable[str]) -> list[Experiment]:
    """A step has at most one."""
    return [experiment for experiment in EXPERIMENTS if not set(views).isdisjoint(experiment.views)]
