"""The forecasting family, as the engine meets it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Self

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
from .forecaster import COMBINATION, LAST_SEASON, LAST_VALUE, Batch, Forecaster
from .series import Series
from .steps import calendar_for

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
_CANDIDATES = {"last": "the last value", "season": "the last season", "blend": "the combined forecast"}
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
        times = X.to_numpy()[:, 0]
        calendar = calendar_of(times, bool(DATES))
{% if family.season %}
        if calendar.season != {{ family.season }}:
            calendar = replace(calendar, season={{ family.season }}, cycle=0.0)
{% endif %}
        series = Series.of(calendar, calendar.steps(times), np.asarray(y), sample_weight, X.to_numpy()[:, 1:])
        self.forecaster_ = Forecaster(Batch([series], {{ family.horizon }}), 0, self.complexity)
        return self

    def predict(self, X):
        return self.forecaster_.predict(X.to_numpy())


def estimator(complexity):
    return Forecast(complexity)
"""


class Forecast(Family, Settings, frozen=True, tag="forecast"):
    forecast: Annotated[int, _AHEAD] = 12
    season: Annotated[int | None, _SEASON] = None

    title: ClassVar[str] = "Forecast (x is time)"
    knob: ClassVar[str] = "Method"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = (
        "The forecast combines exponential smoothing, Theta, autoregressions and a seasonal random walk."
    )
    refuses: ClassVar[Mapping[Option, str]] = {
        "loss": "A forecast must follow the latest rows, and another loss would take a real change for an outlier.",
        "groups": "A forecast follows one series. Filter the rows to one group.",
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
        if len(variables) > 1 or variables[0].kind == "category":
            cause = "A forecast has one input, the time."
            raise InputError(f"{cause} Choose a single date or number as x, or another kind of model.", "model")
        return Axis("Forecasting method", tuple(_CANDIDATES), tuple(_CANDIDATES.values()), COMBINATION)

    def fit_path(self, sample: Sample) -> Path:
        times = sample.x[:, 0]
        if sample.times is None or not np.array_equal(sample.times, times):
            raise InputError(OUT_OF_ORDER, "validation")
        steps = calendar_for(sample.variables[0], times, self.season)
        found = Series.of(steps, steps.steps(times), sample.y, sample.weights, sample.x[:, 1:])
        batch = Batch([found], self.horizon)
        fits: list[Forecaster | str] = [Forecaster(batch, 0, at) for at in (LAST_VALUE, LAST_SEASON, COMBINATION)]
        if found.calendar.season == 1:
            fits[LAST_SEASON] = "These times have no season. If the pattern repeats, set the season length."
        elif len(found) < found.calendar.season:
            fits[LAST_SEASON] = "It needs a whole season before the first origin. Forecast fewer steps, or add rows."
        path = Path(fits)
        path.cells = 20 * len(found)
        return path

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        return [f"season length {self.season}"] if self.season else []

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
