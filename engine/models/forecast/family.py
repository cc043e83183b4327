"""The forecasting family, as the engine meets it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Self, get_args

import numpy as np

from ...base.problems import InputError
from ...base.settings import Setting, Settings, changed
from ...data.sample import Sample, Variable
from ..carried import carried
from ..family import Axis, Family, Option, Path
from . import (
    box_cox,
    calendar,
    combination,
    forecaster,
    intermittent,
    intervals,
    members,
    naive,
    panel,
    regression,
    seasons,
    series,
)
from .forecaster import COMBINATION, LAST_SEASON, LAST_VALUE, Batch, Forecaster, regressors
from .series import Series
from .steps import Combine, Step, calendar_for

OUT_OF_ORDER = "A forecast must be validated in the order of its x. Choose the method “In time order”, by that column."

_AHEAD = Setting(
    "Steps ahead",
    "How many steps to forecast: months for monthly rows, days for daily ones. "
    "Validation forecasts as far from each of several earlier times.",
    low=1,
    high=2000,
)
_SEASON = Setting(
    "Season length",
    "The steps after which the pattern repeats; 1 is none. Auto reads it from the dates: 12 for months, 7 for days.",
    unset="auto",
    low=1,
    high=1440,
)
_STEP = Setting(
    "Step",
    "Gather the rows by day, week, month, quarter or year, and forecast those. Auto keeps the rows' own spacing.",
    choices={step: step.title() for step in get_args(Step)},
    unset="Auto",
)
_COMBINE = Setting(
    "Rows in a step",
    "Amounts, such as sales, are added up, and so are their groups. Readings, such as temperatures, are averaged.",
    choices={"sum": "Add up", "mean": "Average"},
    unset="Auto",
)
_MOST_EFFECTS = 40
_CANDIDATES = {"last": "the last value", "season": "the last season", "combined": "the combined forecast"}
_SCRIPT = """
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

Bools = Floats = Ints = np.ndarray
Predictor = object


{{ family.source() }}


class Forecast(BaseEstimator):
    def __init__(self, complexity):
        self.complexity = complexity

    def fit(self, X, y, sample_weight=None):
        self.levels_ = {name: sorted(X[name].unique()) for name in X.select_dtypes(exclude="number")}
        x, levels = self.coded(X), [len(self.levels_.get(name, ())) for name in X.columns[1:]]
        calendar = calendar_of(x[:, 0], X.columns[0] in DATES)
{% if family.season %}
        if calendar.season != {{ family.season }}:
            calendar = replace(calendar, season={{ family.season }}, cycle=0.0)
{% endif %}
        series = Series.of(calendar, calendar.steps(x[:, 0]), np.asarray(y), sample_weight, regressors(x, levels))
        self.forecaster_ = Forecaster(Batch([series], {{ family.horizon }}, levels), 0, self.complexity)
        return self

    def coded(self, X):
        codes = {name: pd.Index(levels).get_indexer(X[name]) for name, levels in self.levels_.items()}
        return X.assign(**codes).to_numpy(float)

    def predict(self, X):
        return self.forecaster_.predict(self.coded(X))


def estimator(complexity):
    return Forecast(complexity)
"""


class Forecast(Family, Settings, frozen=True, tag="forecast"):
    forecast: Annotated[int, _AHEAD] = 12
    season: Annotated[int | None, _SEASON] = None
    step: Annotated[Step | None, _STEP] = None
    combine: Annotated[Combine | None, _COMBINE] = None

    title: ClassVar[str] = "Forecast (x is time)"
    knob: ClassVar[str] = "Method"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = (
        "The forecast combines exponential smoothing, Theta, autoregressions and a seasonal random walk."
    )
    refuses: ClassVar[Mapping[Option, str]] = {
        "loss": "A forecast must follow the latest rows, and another loss would take a real change for an outlier.",
    }
    estimates: ClassVar[bool] = True
    needs_a_number: ClassVar[bool] = True
    screens: ClassVar[bool] = False
    smooth: ClassVar[bool] = False

    @property
    def horizon(self) -> int:
        return self.forecast

    def as_fitted(self) -> Self:
        return changed(self, forecast=1)

    def axis(self, variables: Sequence[Variable]) -> Axis:
        if variables[0].kind == "category":
            cause = "A forecast's first input is the time."
            raise InputError(f"{cause} Choose a date or a number as x, or another kind of model.", "model")
        if sum(max(len(variable.levels) - 1, 1) for variable in variables[1:]) > _MOST_EFFECTS:
            cause = (
                f"A forecast can measure up to {_MOST_EFFECTS} effects of inputs, counting each level of a category."
            )
            raise InputError(f"{cause} Keep only inputs whose future you know, or split by the category.", "model")
        return Axis("Forecasting method", tuple(_CANDIDATES), tuple(_CANDIDATES.values()), COMBINATION)

    def fit_path(self, sample: Sample) -> Path:
        return self.fit_paths([sample])[0]

    def fit_paths(self, samples: Sequence[Sample]) -> list[Path]:
        """They share one calendar, so that a group with few rows has the steps and the season of the others."""
        if any(each.times is None or not np.array_equal(each.times, each.x[:, 0]) for each in samples):
            raise InputError(OUT_OF_ORDER, "validation")
        time, *inputs = samples[0].variables
        times, levels = np.concatenate([each.x[:, 0] for each in samples]), [len(each.levels) for each in inputs]
        shared = calendar_for(time, times, self.season)
        steps = np.split(shared.steps(times), np.cumsum([len(each) for each in samples[:-1]], dtype=int))
        every = [
            Series.of(shared, own, each.y, each.weights, regressors(each.x, levels))
            for each, own in zip(samples, steps, strict=True)
        ]
        batch, paths = Batch(every, self.horizon, levels), []
        no_season = (
            "These times have no season. If the pattern repeats, set the season length." if shared.season == 1 else ""
        )
        if max(map(len, every)) < shared.season:
            no_season = "It needs a whole season before the first origin. Forecast fewer steps, or add rows."
        for place, own in enumerate(every):
            value, season, combined = (Forecaster(batch, place, at) for at in (LAST_VALUE, LAST_SEASON, COMBINATION))
            paths.append(Path([value, no_season or season, combined]))
            paths[-1].cells = 20 * len(own)
        return paths

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        return [*([f"season length {self.season}"] if self.season else []), *([f"by {self.step}"] if self.step else [])]

    @staticmethod
    def source() -> str:
        return carried(
            calendar,
            series,
            panel,
            naive,
            box_cox,
            regression,
            seasons,
            members,
            intermittent,
            combination,
            intervals,
            forecaster,
        )
