"""A forecast's sentences: its title, its verdict, what its inputs are worth, and its method."""

from collections.abc import Iterator

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.forecast.result import ForecastResult
from ...analysis.forecast.span import span_of
from ...analysis.forecast.worth import Worth
from ...base.wording import capitalised, counted, isolated, listed, quoted
from ...data.phrases import digits_for, number_text, number_texts, size_text, with_unit
from ...data.sample import Variable
from ...models.forecast.combination import CONSTANT, INTERMITTENT, MEMBERS, SHORT, Combination
from ...models.forecast.forecaster import COMBINATION, LAST_SEASON, LAST_VALUE
from ...models.forecast.steps import period_text, step_noun, steps_text
from ..verdict import Verdict

_MOST_WORTHS = 3  # in sentences; the table has all
_LEAST_SHARE = 0.005


def steps_in(found: ForecastResult, count: int) -> str:
    """As in "12 months"."""
    return steps_text(count, found.calendar, Variable.of(found.time))


def step_of(found: ForecastResult) -> str:
    return step_noun(found.calendar, Variable.of(found.time))


def forecast_title(analysis: Analysis, found: ForecastResult) -> str:
    origin = period_text(found.overall.past_times[-1], found.calendar)
    return f"Forecast of {isolated(analysis.project.target)} for the {steps_in(found, found.horizon)} after {origin}"


def method_name(found: ForecastResult, method: int) -> str:
    if method != LAST_SEASON:
        return "the last value" if method == LAST_VALUE else "the combined forecast"
    season = found.calendar.season_name
    return "the same as the day before" if season == "day" else f"the same as last {season}"


def brief_lines(analysis: Analysis, found: ForecastResult) -> list[str]:
    """What the inputs are worth, all the steps together, and the last, as in "March 2024: 512 (480 to 545)"."""
    last = capitalised(": ".join(_step(analysis, found, found.horizon - 1)))
    return [*worth_sentences(analysis, found), *filter(None, [span_sentence(analysis, found)]), last]


def span_sentence(analysis: Analysis, found: ForecastResult) -> str:
    if not found.adds_up or found.horizon == 1:
        return ""
    total = _with_limits(*span_of(found.overall, found.record), analysis.unit)
    return f"All {steps_in(found, found.horizon)} together: {total}."


def worth_sentences(analysis: Analysis, found: ForecastResult) -> list[str]:
    return [_worth_sentence(analysis, found, worth) for worth in found.worths[:_MOST_WORTHS]]


def _step(analysis: Analysis, found: ForecastResult, at: int) -> tuple[str, str]:
    own = found.overall
    value = _with_limits(own.values[at], own.low[at], own.high[at], analysis.unit)
    return period_text(found.time.values[at], found.calendar), value


def forecast_verdict(analysis: Analysis, found: ForecastResult) -> Verdict:
    record, shown, overall = found.record, found.method, found.overall
    if reason := analysis.study.sweep.unavailable[shown]:
        return Verdict("unscored", f"{capitalised(method_name(found, shown))} cannot be scored.", (reason,))
    subject = isolated(analysis.project.target)
    if found.is_grouped and overall.name.casefold() not in subject.casefold():
        subject = f"{overall.name.lower()} {subject}"
    when, value = _step(analysis, found, 0)
    headline = f"Forecast {subject} for {when}: {value}."
    how = f"typically off by {size_text(record.rmse[shown], analysis.unit, 2)}" if record.rmse[shown] else "exact"
    if found.adds_up and record.level > 0 and (share := record.rmse[shown] / record.level) >= _LEAST_SHARE:
        how += f", or {share:.1%}" if share < 0.0995 else f", or {share:.0%}"
    details = [
        f"Up to {steps_in(found, record.horizon)} ahead, it has been {how}.",
        _comparison(analysis, found),
    ]
    term = "A 95% prediction interval, and validation RMSE."
    return Verdict("best" if shown == COMBINATION else "underfits", headline, tuple(filter(None, details)), term)


def _comparison(analysis: Analysis, found: ForecastResult) -> str:
    record = found.record
    if not record.rmse[LAST_VALUE]:
        return "It has not changed since the first origin."
    if found.method == LAST_VALUE:
        return "That is from repeating the last value."
    rival = f"the last value's {size_text(record.rmse[LAST_VALUE], analysis.unit, 2)}"
    if record.comparison == "cannot tell":
        said = f"From {counted(record.origins, 'origin')}, one cannot tell if that beats {rival}."
    else:
        said = f"That beats {rival}." if record.comparison == "better" else f"That is no clear gain on {rival}."
    if found.method == COMBINATION and record.rmse[LAST_SEASON] < record.rmse[LAST_VALUE]:  # the harder one to beat
        name = method_name(found, LAST_SEASON).removeprefix("the ")
        said += f" “{capitalised(name)}” was off by {size_text(record.rmse[LAST_SEASON], analysis.unit, 2)}."
    return said


def worth_name(worth: Worth) -> str:
    variable = worth.variable
    if worth.level is not None:
        return f"{variable.name}: {variable.levels[worth.level]} against {variable.levels[0]}"
    return variable.name if worth.is_switch else f"{variable.name}: {_rise(worth)} more"


def _worth_sentence(analysis: Analysis, found: ForecastResult, worth: Worth) -> str:
    variable, step = worth.variable, step_of(found)
    name = quoted(variable.name)
    if worth.level is not None:
        subject = f"{quoted(variable.levels[worth.level])} in place of {quoted(variable.levels[0])} as {name}"
    else:
        subject = name if worth.is_switch else f"A rise of {_rise(worth)} in {name}"
    if np.isnan(worth.value):
        return f"The rows cannot show what {subject.replace('A rise', 'a rise', 1)} is worth, so it moves nothing."
    if worth.low <= 0 <= worth.high:
        return f"{subject} has no clear effect: {_with_limits(worth.value, worth.low, worth.high, analysis.unit)}."
    least, most = sorted([abs(worth.low), abs(worth.high)])
    size = _with_limits(abs(worth.value), least, most, analysis.unit)
    where = f" in every {analysis.project.group}" if found.is_grouped else ""
    return f"{subject}{where} {'adds' if worth.value > 0 else 'takes off'} {size} per {step}."


def seal_note(found: ForecastResult) -> str:
    if not found.withheld:
        return ""
    return (
        f"The forecast starts before the {counted(found.withheld, 'test row')} at the end, to which it is not fitted."
    )


def record_title(found: ForecastResult) -> str:
    record, whose = found.record, f"The {found.overall.name.lower()}'s" if found.is_grouped else "Its"
    return f"{whose} record from {counted(record.origins, 'earlier origin')}, {steps_in(found, record.horizon)} ahead"


def interval_note(found: ForecastResult) -> str:
    """Where the band comes from, and what the calendar assumes."""
    is_sparse = found.method == COMBINATION and {fit.kind for fit in _fits(found)} == {INTERMITTENT}
    source = "the sizes of past demands" if is_sparse else "this method's own errors from earlier origins"
    words = [f"The 95% interval comes from {source}. It does not allow for a change unlike any in these rows."]
    if found.is_grouped and found.gathering.combine == "sum":
        words.append("The forecasts add up to the total; their limits do not, since errors partly cancel.")
    if len(found.calendar.open) < found.calendar.week:
        words.append("Holidays to come are not known.")
    return " ".join(words)


def method_sentences(analysis: Analysis, found: ForecastResult) -> Iterator[str]:
    """Those of the methods that were in fact used."""
    if found.method == COMBINATION:
        yield from _combination_sentences(analysis, found)
    else:
        yield f"The forecast is {method_name(found, found.method)}."
    if group := analysis.project.group:
        joined = "their sum" if found.gathering.combine == "sum" else "their mean"
        yield f"Each {quoted(group)} is forecast by itself, and the {found.overall.name.lower()} is {joined}."
    if scale := analysis.project.recipe.y_scale:
        yield f"It is fitted to the {scale.noun} of y, and forecasts y in its own units."
    origins, ahead = counted(found.record.origins, "rolling origin"), steps_in(found, found.record.horizon)
    yield f"It was checked from {origins}: at each, it was fitted again to the past alone, and forecast {ahead}."
    if found.worths:
        yield "Those checks knew the inputs' values, as a plan that is kept to would."


def _combination_sentences(analysis: Analysis, found: ForecastResult) -> Iterator[str]:
    every = _fits(found)
    for kind in dict.fromkeys(fit.kind for fit in every):
        fits = [fit for fit in every if fit.kind == kind]
        names = [member.projection.name for member, fit in zip(found.members, every, strict=True) if fit.kind == kind]
        subject = "The forecast" if len(fits) == len(every) else f"For {listed(list(map(quoted, names)))}, the forecast"
        if kind == CONSTANT:
            yield f"{subject} repeats the last value, since there is no change to learn from."
        elif kind == INTERMITTENT:
            yield f"{subject} is the mean demand by the method of Teunter, Syntetos and Babai, as most steps are zero."
        else:
            shares = zip(MEMBERS, np.mean([fit.shares for fit in fits], axis=0), strict=True)
            used = [
                f"{name} ({share:.0%})"
                for name, share in sorted(shares, key=lambda pair: -pair[1])
                if share > _LEAST_SHARE
            ]
            simple = ", kept simple for want of history," if kind == SHORT else ""
            yield f"{subject}{simple} is a weighted mean of {listed(used, len(MEMBERS))}."
    if seasons := sorted({round(season) for fit in every for season in fit.seasons}):
        lengths = listed([steps_in(found, season) for season in seasons])
        yield f"It allows for {'a season' if len(seasons) == 1 else 'seasons'} of {lengths}."
    if any(fit.by_days for fit in every):
        yield "It allows for the number of days in each month."
    powers = sorted({f"{fit.power:.1f}" for fit in every})
    if powers != ["1.0"]:
        yield f"The scale is Box and Cox's, with λ = {' to '.join(dict.fromkeys([powers[0], powers[-1]]))}."
    if inputs := analysis.project.ungrouped_inputs[1:]:
        yield f"The effect of {listed(list(map(quoted, inputs)))} comes from a regression with autocorrelated errors."


def _fits(found: ForecastResult) -> list[Combination]:
    return [member.forecaster.combination for member in found.members]


def _with_limits(value: float, low: float, high: float, unit: str) -> str:
    if not high > low:
        return with_unit(number_text(value, 4), unit)
    said, start, end = number_texts((value, low, high), digits_for(value, (high - low) / 2))
    return f"{with_unit(said, unit)} ({start} to {end})"


def _rise(worth: Worth) -> str:
    return with_unit(f"{worth.size:g}", worth.variable.unit)
