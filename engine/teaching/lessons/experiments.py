"""What each view needs worked out beyond the analysis, and the facts that this gives to captions."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from ...analysis.analysis import Analysis
from ...base.problems import InputError
from ..simulations import bias_variance, cost, estimates, future, geometry, held_out, leakage, matrices, selection
from . import setups
from .facts import COMMON_FACTS, Facts, Moment, Value
from .knobs import Knobs, knob
from .setups import Run

MOST_ROWS = 5_000  # for what is worked out between two frames of a drag


class Experiment(Struct, frozen=True):
    views: tuple[str, ...]
    perform: Callable[[Analysis, Knobs], Any]  # gives a result at once, or a `Run` to take results from
    facts: Facts

    def start(self, analysis: Analysis, knobs: Knobs) -> Any:
        if len(analysis.study.sample) > MOST_ROWS:
            raise InputError(f"This view is for up to {MOST_ROWS:,} rows. Use a smaller table.")
        return self.perform(analysis, knobs)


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


def _summand(moment: Moment, index: int) -> str:
    """One of `_SUMMANDS`. The total is that of the rounded parts, so that the class can check the sum."""
    found, degree = moment.result, moment.analysis.complexity
    places = max(0, 2 - math.floor(math.log10(found.noise)))
    parts = [round(float(part), places) for part in (found.bias_squared[degree], found.variance[degree], found.noise)]
    return f"{[*parts, sum(parts), found.measured[degree]][index]:z,.{places}f}"


def _bias_share(moment: Moment) -> float:
    """Of bias² and variance together."""
    bias, variance = (part[moment.analysis.complexity] for part in (moment.result.bias_squared, moment.result.variance))
    return float(bias / (bias + variance))


def _whole(value: float) -> Value:
    return int(value) if value == int(value) else value


_LINE = ("offset", "slope", "sigma")
_SUMMANDS = ("bias_squared", "variance", "noise_part", "total", "measured")
EXPERIMENTS = (
    Experiment(
        ("gaussians", "squares", "likelihood", "surface"),
        setups.hand_line,
        {
            **_each("{}", _LINE, lambda m, index: getattr(m.result.line, _LINE[index])),
            "sse": lambda m: m.result.sse(m.result.line),
            "least_sse": lambda m: m.result.sse(m.result.best),
            **_each("by_{}", _LINE[:2], lambda m, index: m.result.gradient()[index]),
            "best_sigma": lambda m: m.result.best.sigma,
            "log_likelihood": lambda m: m.result.log(m.result.line),
            "top_log_likelihood": lambda m: m.result.log(m.result.best),
        },
    ),
    Experiment(
        ("convergence",),
        setups.convergence,
        {
            **_each("{}", _LINE, lambda m, index: m.result[0][index, -1]),
            **_each("true_{}", _LINE, lambda m, index: f"{m.result[1][index]:.3g}".replace("-", "−")),
        },
    ),
    Experiment(
        ("matrices", "normal-equations", "design", "terms", "misses", "centred"),
        lambda analysis, knobs: matrices.matrices_of(analysis.model, bool(knob(knobs, "centre"))),
        {
            "first_weight": lambda m: m.result.weights[0],
            "last_weight": lambda m: m.result.weights[-1],
            "sse": lambda m: float(m.result.residuals @ m.result.residuals),
            "norm": lambda m: math.hypot(*m.result.residuals),
            **_each("sum_{}", ("x", "xx"), lambda m, index: _whole(m.result.gram[-index, -1])),
            **_each("sum_{}", ("y", "xy"), lambda m, index: _whole(m.result.moments[-index])),
            "centred": lambda m: int(knob(m.knobs, "centre")),
        },
    ),
    Experiment(
        ("prediction", "new-row"),
        setups.new_row,
        {
            "new_x": lambda m: f"{m.result.inputs[m.analysis.profile.along]:,.10g}",
            "prediction": lambda m: m.result.prediction.values[0],
            "margin": lambda m: m.result.prediction.margin[0],
        },
    ),
    Experiment(
        ("shaken",),
        setups.shakes,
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
        lambda analysis, _: held_out.new_rows(setups.source_of(analysis), analysis.model.fit),
        {"new_rows": lambda m: len(m.result.x), "new_mse": lambda m: m.result.mse},
    ),
    Experiment(
        ("fold-errors", "fold-curve"),
        lambda analysis, _: held_out.fold_errors(analysis.study, analysis.complexity),
        {
            "running_mse": lambda m: m.result.running_mean[m.analysis.fold.index if m.analysis.fold else -1],
            "lowest_fold_mse": lambda m: m.result.mse.min(),
            "highest_fold_mse": lambda m: m.result.mse.max(),
        },
    ),
    Experiment(
        ("two-methods",),
        lambda analysis, _: held_out.shuffled_sweep(analysis.study),
        {
            "k": lambda m: min(held_out.RIVAL_FOLDS, len(m.analysis.study.sample)),
            "shuffled_best": lambda m: m.result.best,
            "shuffled_rmse": lambda m: math.sqrt(m.result.cv_mse[m.analysis.complexity]),
            "shuffled_best_rmse": lambda m: math.sqrt(m.result.cv_mse[m.result.best]),
        },
    ),
    Experiment(("plane",), lambda analysis, _: geometry.plane_of(analysis.model), {}),
    Experiment(
        ("pull",),
        setups.pull,
        {
            "leverage": lambda m: m.result.leverage,
            "usual_leverage": lambda m: 2 / len(m.analysis.study.sample),
            "cooks_distance": lambda m: m.result.cooks_distance,
            "slope": lambda m: m.result.line[1],
            "slope_without": lambda m: m.result.without[1],
            "model_slope": lambda m: (
                m.analysis.model.coefficients.values[-1] if m.analysis.model.term_count else math.nan
            ),
            "is_robust": lambda m: int(m.analysis.project.recipe.loss == "huber"),
        },
    ),
    Experiment(
        ("waves", "descent"),
        setups.descents,
        {
            "waves": lambda m: int(m.result.waves[m.result.shown]),
            "waves_train_mse": lambda m: m.result.train_mse[m.result.shown],
            "waves_true_mse": lambda m: m.result.true_mse[m.result.shown],
            "peak": lambda m: int(m.result.waves[m.result.true_mse.argmax()]),
            "peak_mse": lambda m: m.result.true_mse.max(),
            "last_mse": lambda m: m.result.true_mse[-1],
            "least_mse": lambda m: m.result.true_mse.min(),
            "best_waves": lambda m: int(m.result.waves[m.result.true_mse.argmin()]),
            "is_penalised": lambda m: int(knob(m.knobs, "penalised")),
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
        setups.timing,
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
        lambda analysis, _: Run(
            selection.repeated_selection, (setups.source_of(analysis), setups.top_degree(analysis))
        ),
        _repeat_facts("honest", "peeking"),
    ),
    Experiment(
        ("estimates",),
        lambda analysis, _: Run(estimates.repeated_estimates, (setups.source_of(analysis), setups.degree_of(analysis))),
        _repeat_facts("holdout", "two", "five", "ten", "loo"),
    ),
    Experiment(
        ("many-fits", "decomposition"),
        lambda analysis, _: Run(bias_variance.decomposition, (setups.source_of(analysis), setups.top_degree(analysis))),
        {
            "samples": lambda m: m.result.count,
            **_each("{}", _SUMMANDS, _summand),
            "bias_share": _bias_share,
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
            leakage.repeated_screening,
            (setups.seed_of(analysis), int(knob(knobs, "columns")), int(knob(knobs, "kept"))),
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
SLIDE_VIEWS = ("title", "picture")  # these need no data
# These need the analysis alone.
PLAIN_VIEWS = (
    "fit", "folds", "piles", "errors", "equation", "derivation", "actual", "residuals", "qq", "learning", "penalties",
    "predicted", *SLIDE_VIEWS,
)  # fmt: skip
VIEWS = (*PLAIN_VIEWS, *(view for experiment in EXPERIMENTS for view in experiment.views))


def experiments_of(views: Iterable[str]) -> list[Experiment]:
    """A step has at most one."""
    return [experiment for experiment in EXPERIMENTS if not set(views).isdisjoint(experiment.views)]
