"""A calendar in words, and whether some times keep to it well enough to be forecast."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.wording import counted, quoted
from ...data.sample import Variable
from ...data.table import SECONDS_PER_DAY, date_text
from .calendar import Calendar, calendar_of

Step = Literal["day", "week", "month", "quarter", "year"]
Combine = Literal["sum", "mean"]

MOST_STEPS = 100_000
_MOST_STRAYS, _LEAST_FILLED = 0.1, 0.4  # shares of the times, and of the steps
_STRAY = 0.3  # of a step
_MONTHS = {12: "year", 3: "quarter", 1: "month"}
_MONTH_NAMES = "January February March April May June July August September October November December".split()  # noqa: SIM905
_SECONDS = {7 * SECONDS_PER_DAY: "week", SECONDS_PER_DAY: "day", 3600: "hour", 60: "minute", 1: "second"}


def calendar_for(time: Variable, times: Floats, season: int | None) -> Calendar:
    """A season that the user gives takes the place of the calendar's own."""
    calendar = calendar_of(times, time.kind == "date")
    if np.ptp(calendar.steps(times)) >= MOST_STEPS:
        cause = f"{quoted(time.name)} spans over {MOST_STEPS:,} steps, which is the limit for a forecast."
        raise InputError(f"{cause} Filter to the latest rows, or choose a longer step.", "model")
    if season in (None, calendar.season):
        return calendar
    return replace(calendar, season=season, season_name="season", cycle=0.0)


def check_steps(time: Variable, times: Floats, calendar: Calendar) -> None:
    distinct, name = np.unique(times), quoted(time.name)
    steps = np.unique(calendar.steps(distinct))
    if np.mean(calendar.offsets(distinct) > _STRAY) > _MOST_STRAYS:
        cause = f"The values of {name} are not evenly spaced, so there is no next step to forecast."
        raise InputError(f"{cause} Choose a step to gather the rows by, or fit a curve to them.", "model")
    if len(steps) < _LEAST_FILLED * (span := int(np.ptp(steps)) + 1):
        widest = np.diff(distinct).argmax()
        start, end = (time_text(value, calendar) for value in distinct[widest : widest + 2])
        cause = f"{name} has rows for only {len(steps):,} of {steps_text(span, calendar, time)}, too few to forecast."
        remedy = "Filter to an unbroken stretch, or choose a longer step."
        raise InputError(f"{cause} The longest gap is from {start} to {end}. {remedy}", "model")


def step_noun(calendar: Calendar, time: Variable) -> str:
    if calendar.month_days:
        return "half month" if len(calendar.month_days) == 2 else "period"
    if calendar.day:
        return _MONTHS.get(int(calendar.tick), "period")
    if not calendar.dated:
        yearly = calendar.tick == 1 and ("year" in time.name.casefold() or 1500 <= calendar.origin <= 2200)
        if calendar.season_name == "year":
            return _MONTHS.get(12 // calendar.season, "step")
        return "year" if yearly else "step"
    noun = _SECONDS.get(round(calendar.tick * SECONDS_PER_DAY), "step") if calendar.tick > 0.99e-5 else "step"
    return f"working {noun}" if len(calendar.open) < calendar.week and noun != "step" else noun


def steps_text(count: int, calendar: Calendar, time: Variable) -> str:
    return counted(count, step_noun(calendar, time))


def time_text(value: float, calendar: Calendar) -> str:
    if not calendar.dated:
        return f"{value:.10g}"
    has_clock = not (calendar.day or calendar.whole_days or calendar.month_days)
    text = date_text(value, has_clock).replace("T", " ")
    return text.removesuffix(":00") if has_clock and round(calendar.tick * SECONDS_PER_DAY) % 60 == 0 else text


def step_text(value: float, calendar: Calendar) -> str:
    """A month, a quarter or a year needs no day. One that is not the calendar's own goes by its month."""
    if not calendar.day:
        return time_text(value, calendar)
    year, month, _ = date_text(value).rsplit("-", 2)
    at = int(month) - 1
    if calendar.tick == 12 and at in (0, 11):
        return year
    if calendar.tick == 3 and at % 3 != 1:
        return f"Q{at // 3 + 1} {year}"
    return f"{_MONTH_NAMES[at]} {year}"


def period_text(value: float, calendar: Calendar) -> str:
    """For a sentence."""
    is_weekly = calendar.whole_days and calendar.tick == 7
    return f"the week of {time_text(value, calendar)}" if is_weekly else step_text(value, calendar)


def usual_horizon(calendar: Calendar, steps: int) -> int:
    """A season or two, where there are steps enough to check that several times."""
    season = max(calendar.season, 3 * len(calendar.month_days))
    return max(min(5 if season == 1 else 2 * season if season < 12 else season, steps // 3), 1)
