"""Days, weeks, months, quarters and years that rows are gathered into, and whether the rows fill the first and last."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..models.forecast.calendar import Calendar, calendar_of
from ..models.forecast.steps import Step

_MONDAY = 4.0  # 5 January 1970
PERIODS: dict[Step, Calendar] = {
    "day": Calendar(0.0, 1.0, True, whole_days=True),
    "week": Calendar(_MONDAY, 7.0, True, whole_days=True),
    "month": Calendar(0.0, 1, True, 1),
    "quarter": Calendar(0.0, 3, True, 1),
    "year": Calendar(0.0, 12, True, 1),
}
_REGULAR = 0.9  # the share of times on their steps, and of steps with a time
_FEWEST_PERIODS = 8
_NEGLIGIBLE = 0.03  # of a period


def periods_of(times: Floats, step: Step) -> Ints:
    """The period that holds each time, as a step of its calendar."""
    return np.floor(PERIODS[step].ticks(times)).astype(int)


def own_calendar(times: Floats) -> Calendar | None:
    """Of dates that have one for nearly every step, as a daily summary has and a list of receipts has not."""
    distinct = np.unique(times)
    calendar = calendar_of(distinct, True)
    steps = np.unique(calendar.steps(distinct))
    on_steps, filled = np.mean(calendar.offsets(distinct) < 0.01), len(steps) / (np.ptp(steps) + 1)
    return calendar if min(on_steps, filled, len(steps) / len(distinct)) >= _REGULAR else None


def partial_ends(times: Floats, step: Step) -> tuple[bool, bool]:
    """Whether the rows begin after their first period does, and whether they stop before their last is over."""
    times = np.unique(times)
    periods, calendar = periods_of(times, step), own_calendar(times)
    if calendar:
        before, after = periods_of(calendar.times(calendar.steps(times[[0, -1]]) + np.array([-1, 1])), step)
        return bool(before == periods[0]), bool(after == periods[-1])
    # With no calendar to go by, a period is partial if it lies idle at its edge for longer than the others do.
    held, firsts = np.unique(periods, return_index=True)
    if len(held) < 3:
        return False, False
    starts, ends = (PERIODS[step].times(held + later) for later in (0, 1))
    heads, tails = times[firsts] - starts, ends - times[np.append(firsts[1:], len(times)) - 1]
    slack = _NEGLIGIBLE * (ends[0] - starts[0])
    return bool(heads[0] > np.quantile(heads[1:], 0.95) + slack), bool(
        tails[-1] > np.quantile(tails[:-1], 0.95) + slack
    )


def shortest_full_step(times: Floats) -> Step | None:
    """The shortest period of which most hold a row, if the times span enough of them to be forecast."""

    def filled(step: Step) -> float:
        held = np.unique(periods_of(times, step))
        return float(len(held) / (np.ptp(held) + 1)) if len(held) >= _FEWEST_PERIODS else 0.0

    return next((step for step in PERIODS if filled(step) >= (0.65 if step == "day" else 0.8)), None)
