"""A forecast, and its record against the last value and the last season."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.problems import Notice
from ..base.wording import counted, isolated
from ..data.phrases import digits_for, number_text, with_unit
from ..data.table import Column
from ..models.fit import Fit
from ..models.forecast.forecaster import COMBINATION, LAST_SEASON, LAST_VALUE, Forecaster
from ..models.forecast.steps import period_text, step_notices, step_noun, steps_text, time_text
from ..project.error_words import typical_error
from .inference.model import FittedModel
from .inference.prediction import predict
from .study import Study

FEWEST_TO_JUDGE = 5  # origins: with fewer, winning from every one would happen by chance over 5% of the time
_NO_PATTERN = "As with a share price, the past gives no clue to the next move."


class Showing(Struct, frozen=True):
    """One method's record, from the rolling origins."""

    complexity: int
    name: str
    rmse: float
    wins: int  # the origins from which it missed by least


class Outlook(Struct, frozen=True, eq=False, dict=True):
    """The steps after the last row that the model was fitted to."""

    study: Study
    model: FittedModel
    forecaster: Forecaster
    time: Column
    values: Floats
    low: Floats  # of the 95% prediction interval
    high: Floats

    @classmethod
    def of(cls, study: Study, model: FittedModel) -> "Outlook | None":
        """None unless the model is a forecast."""
        forecaster = model.fit.predictor
        if not isinstance(forecaster, Forecaster):
            return None
        variable, found = model.sample.variables[0], predict(model, forecaster.future[:, None])
        time = Column(variable.name, variable.kind, forecaster.future, unit=variable.unit)
        return cls(study, model, forecaster, time, found.values, found.low, found.high)

    @property
    def ahead(self) -> str:
        """As in "12 months"."""
        return self.steps_text(self.forecaster.horizon)

    def steps_text(self, count: int) -> str:
        return steps_text(count, self.forecaster.series.calendar, self.study.sample.variables[0])

    def time_text(self, time: float) -> str:
        return time_text(time, self.forecaster.series.calendar)

    @property
    def step(self) -> str:
        return step_noun(self.forecaster.series.calendar, self.study.sample.variables[0])

    @cached_property
    def history(self) -> tuple[Floats, Floats]:
        """The time of each step that it was fitted to, and its value or NaN."""
        series, scale = self.forecaster.series, self.model.fit.preparation.scale
        return series.times(np.arange(len(series))), scale.back(series.y) if scale else series.y

    @property
    def title(self) -> str:
        origin = period_text(self.history[0][-1], self.forecaster.series.calendar)
        return f"{isolated(self.model.target)} for the {self.ahead} after {origin}"

    @property
    def ends(self) -> list[str]:
        """The first step and the last, each in a line."""
        lines, unit = [], self.study.project.table.column(self.model.target).unit
        steps = sorted({0, len(self.values) - 1})
        digits = max(digits_for(self.values[at], (self.high[at] - self.low[at]) / 2) for at in steps)
        for at in steps:
            value, low, high = (number_text(each[at], digits) for each in (self.values, self.low, self.high))
            when = period_text(self.time.values[at], self.forecaster.series.calendar)
            lines.append(f"{when}: {with_unit(value, unit)} ({low} to {high})")
        return lines

    @property
    def decimals(self) -> int | None:
        """Enough to tell the ends of the narrowest interval apart. None where digits must be counted instead."""
        width = float(np.min(self.high - self.low))
        return max(2 - int(np.floor(np.log10(width))), 0) if 1e-6 < width < 1e12 else None

    @property
    def withheld(self) -> int:
        """Later rows that it has not seen: the test rows, until it is fitted to all."""
        return self.study.usable.used_count - self.model.rows

    @property
    def seal_note(self) -> str:
        rows = counted(self.withheld, "test row")
        return f"The forecast starts before the {rows} at the end, to which it is not fitted." * bool(self.withheld)

    @property
    def record_title(self) -> str:
        return f"Its record from {counted(self.study.split.folds.count, 'earlier origin')}, {self.ahead} ahead"

    @property
    def basis(self) -> str:
        """Where the band comes from, and what the calendar assumes."""
        calendar = self.forecaster.series.calendar
        words = [
            "The 95% interval comes from this method's misses from earlier origins.",
            "It does not allow for a change unlike any in these rows.",
        ]
        if calendar.season > 1:
            words.append(f"The season is {self.steps_text(calendar.season)}.")
        return " ".join(words + ["Holidays to come are not known."] * (len(calendar.open) < calendar.week))

    @cached_property
    def record(self) -> list[Showing]:
        """Of each method that could be scored, simplest first."""
        sweep, errors = self.study.sweep, self._errors
        scored = np.flatnonzero(np.isfinite(sweep.cv_mse))
        wins = np.bincount(scored[errors[scored].argmin(axis=0)], minlength=len(errors))
        return [
            Showing(at, self.name(at), float(np.sqrt(sweep.without_rounding(sweep.cv_mse[at]))), int(wins[at]))
            for at in scored.tolist()
        ]

    def name(self, method: int) -> str:
        calendar = self.forecaster.series.calendar
        if method != LAST_SEASON:
            return self.study.axis.names[method]
        return (
            "the same as the day before"
            if calendar.season_name == "day"
            else f"the same as last {calendar.season_name}"
        )

    def forecasts_by(self, fits: Iterable[Fit]) -> tuple[Floats, Floats]:
        """Times and values of these folds' forecasts, end to end, with NaN between them."""
        times: list[Floats] = [np.empty(0)]
        values: list[Floats] = [np.empty(0)]
        for fit in fits:
            if isinstance(fit.predictor, Forecaster):
                times.append(np.append(fit.predictor.future, np.nan))
                values.append(fit.predict(times[-1][:, None]))
        return np.concatenate(times), np.concatenate(values)

    @cached_property
    def beats_last_value(self) -> bool:
        """Whether the best method does so by more than chance: a one-sided paired t-test at 5%, over the origins."""
        from scipy.special import stdtrit

        sweep = self.study.sweep
        gains = self._errors[LAST_VALUE] - self._errors[sweep.best]
        if sweep.best == LAST_VALUE or len(gains) < FEWEST_TO_JUDGE:
            return False
        return bool(gains.mean() * np.sqrt(len(gains)) > stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1))

    @property
    def notices(self) -> list[Notice]:
        study, calendar = self.study, self.forecaster.series.calendar
        series, origins = self.forecaster.series, study.split.folds.count
        times = study.project.table.column(self.time.name).values[study.usable.used]
        notices = step_notices(study.sample.variables[0], times, calendar)
        if origins < FEWEST_TO_JUDGE:
            notices.append(Notice("few-origins", f"{self.cannot_tell()} Forecast fewer steps, or add earlier rows."))
        elif not self.beats_last_value and study.sweep.cv_mse[LAST_VALUE] > study.sweep.rounding:
            notices.append(Notice("no-better-than-last-value", self.nothing_gained()))
        if 1 < calendar.season > len(series) / 2:
            cause = (
                f"There are under two seasons of {self.steps_text(calendar.season)}, too few to learn the season well."
            )
            notices.append(Notice("short-history", f"{cause} Add earlier rows."))
        return notices

    @cached_property
    def _errors(self) -> Floats:
        """(methods, origins): each RMSE."""
        evaluation, origins = self.study.evaluation, range(self.study.split.folds.count)
        return np.sqrt([[evaluation.fold_mse(at, fold) for fold in origins] for at in range(COMBINATION + 1)])

    def size(self, method: int) -> str:
        return typical_error(self.study.project, self.study.sweep.without_rounding(self.study.sweep.cv_mse[method]))

    def cannot_tell(self) -> str:
        origins = counted(self.study.split.folds.count, "earlier origin")
        return f"From only {origins}, Foldlab cannot tell whether any method beats the last value."

    def nothing_gained(self) -> str:
        best = self.study.sweep.best
        if best == LAST_VALUE:
            return f"Nothing beats the last value. {_NO_PATTERN}"
        gain = f"{self.name(best)} is off by {self.size(best)} against its {self.size(LAST_VALUE)}"
        return f"Nothing beats the last value by more than chance: {gain}."
