"""The steps that some times keep to, and the season that goes with them. It reads times only, never y."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, Ints

_YEAR, _MONTH, _DAY_MS, _HOUR_MS = 365.2425, 30.44, 86_400_000, 3_600_000
_SHORTEST_SUMMER = 20  # days between two clock changes
_LONGEST_SEASON = 1440  # the minutes of a day
_RARE = 0.2  # beside the busiest one, a weekday or an hour with this share of rows is closed


@dataclass(frozen=True)
class Calendar:
    """Ticks run evenly from an origin. The steps are those that are open, as weekdays are to a stock exchange."""

    origin: float
    tick: float  # in months if `day` is set, else in the times' own unit
    dated: bool
    day: int | str | None = None  # of the month, or "first weekday" or "last weekday"
    whole_days: bool = False
    week: int = 1  # in ticks
    open: tuple[int, ...] = (0,)  # the ticks of each week that are steps
    season: int = 1  # in steps; 1 is none
    season_name: str = "season"
    cycle: float = 0.0  # the steps in a second, longer season: the year of daily rows, or the week of hourly ones
    month_days: tuple[int, ...] = ()  # if the steps are these days of each month, where 31 is the last
    # The times from which the steps lie an hour off, and then on again, and so on: a clock change, seen from UTC.
    clock_changes: tuple[float, ...] = ()
    clock_shift: float = 0.0  # in days

    @property
    def yearly(self) -> bool:
        """Whether a step is a year or more."""
        if self.day:
            return self.tick >= 12
        return not self.dated and self.tick >= 1 and 1500 <= self.origin <= 2200

    @property
    def outer_season(self) -> int:
        """The cycle, if it is a whole number of seasons, and otherwise 1."""
        return int(self.cycle) if self.cycle > self.season and self.cycle % self.season == 0 else 1

    @property
    def smooth_cycle(self) -> float:
        """The cycle, if it is no whole number of steps, and otherwise 0."""
        return self.cycle if self.cycle % 1 else 0.0

    def ticks(self, times: Floats) -> Floats:
        times = _unshifted(times, self._shifts(times)) if self.clock_changes else times
        if self.month_days:
            return _among_month_days(times, self.month_days)
        counted = _months(times) if self.day else np.floor(times) if self.whole_days else times
        return np.clip((counted - self.origin) / self.tick, -1e15, 1e15)

    def steps(self, times: Floats) -> Ints:
        """A time between two steps goes to the nearer, and one that is closed to the step before."""
        weeks, within = np.divmod(np.rint(self.ticks(times)).astype(int), self.week)
        return np.asarray(weeks * len(self.open) + np.searchsorted(self.open, within, side="right") - 1)

    def times(self, steps: Ints) -> Floats:
        weeks, within = np.divmod(steps, len(self.open))
        counted = self.origin + self.tick * (weeks * self.week + np.array(self.open)[within])
        if self.month_days:
            months, places = np.divmod(steps, len(self.month_days))
            return np.asarray(np.choose(places, [_days_in(months, day) for day in self.month_days]))
        if self.day:
            return _days_in(counted, self.day)
        if self.whole_days:
            return np.asarray(np.rint(counted))
        if self.dated:
            return _unshifted(counted, -self._shifts(counted))
        return np.asarray(np.round(counted, 6 - int(np.floor(np.log10(self.tick)))))

    def month_lengths(self, steps: Ints) -> Floats:
        """Of monthly steps, beside the average month's."""
        months = self.origin + steps
        return np.asarray((_days_in(months + 1, 1) - _days_in(months, 1)) / _MONTH)

    def offsets(self, times: Floats) -> Floats:
        """How far each time is from its step, in ticks."""
        ticks = self.ticks(times)
        return np.where(np.isin(np.rint(ticks) % self.week, self.open), np.abs(ticks - np.rint(ticks)), 1.0)

    def _shifts(self, times: Floats) -> Floats | float:
        return np.searchsorted(self.clock_changes, times) % 2 * self.clock_shift if self.clock_changes else 0.0


def calendar_of(times: Floats, dated: bool) -> Calendar:
    """The one that fits best, however badly. Dates count days since 1970-01-01, and may come in any order."""
    times = np.unique(times)
    if len(times) < 2:
        return Calendar(float(times[0]), 1.0, dated)
    if not dated:
        return _of_numbers(times)
    changes, shift = _clock_changes(times)
    if changes:
        times = _unshifted(times, np.searchsorted(changes, times) % 2 * shift)
    days = np.unique(np.floor(times))
    if len(days) < 0.9 * len(times) or len(days) < 2:
        calendar = _within_days(times)
    else:
        calendar = _by_month_days(days) or _by_months(days) or _by_days(days)
    return replace(calendar, clock_changes=changes, clock_shift=shift)


def _clock_changes(times: Floats) -> tuple[tuple[float, ...], float]:
    """Of steps that keep to a local clock: one gap is an hour short and, months later, one is an hour long."""
    gaps = np.rint(np.diff(times) * _DAY_MS) / _HOUR_MS
    usual = min(float(np.quantile(gaps, 0.5, method="lower")), 24)
    if usual < 2 or usual % 1:
        return (), 0.0
    excess = gaps - usual * np.maximum(np.ceil(gaps / usual - 0.5), 1)
    odd = np.flatnonzero(excess)
    alternate = np.all(np.abs(excess[odd]) == 1) and np.all(np.diff(excess[odd]))
    if not len(odd) or not alternate or np.any(np.diff(times[odd]) < _SHORTEST_SUMMER):
        return (), 0.0
    return tuple(((times[odd] + times[odd + 1]) / 2).tolist()), float(excess[odd[0]]) / 24


def _unshifted(times: Floats, shifts: Floats | float) -> Floats:
    return np.asarray(np.rint((times - shifts) * _DAY_MS) / _DAY_MS)


def _usual_gap(times: Floats) -> float:
    """The lower quartile, since missing rows only ever lengthen a gap."""
    return float(np.quantile(np.diff(times), 0.25, method="higher"))


def _even(times: Floats, tidy: float, dated: bool) -> Calendar:
    """By the tidy tick or, where the times drift from that, by their mean one."""
    mean = float(np.ptp(times) / np.rint(np.diff(times) / _usual_gap(times)).sum())
    calendars = []
    for tick in (tidy, mean):
        phase = np.angle(np.exp(2j * np.pi * (times - times[0]) / tick).sum()) / (2 * np.pi)
        calendars += [Calendar(float(times[0] + shift * tick), tick, dated) for shift in (0, phase)]
    return min(calendars, key=lambda calendar: round(float(calendar.offsets(times).mean()), 2))


def _of_numbers(times: Floats) -> Calendar:
    """Only fractions of a year, as in 1949.25, have a season."""
    gap, years = _usual_gap(times), times[0] >= 1000 and times[-1] < 3000
    for season in (2, 4, 12) if years else ():
        if abs(gap * season - 1) < 0.05:
            return replace(_even(times, 1 / season, False), season=season, season_name="year")
    return _even(times, float(f"{gap:.9g}"), False)


def _by_month_days(days: Floats) -> Calendar | None:
    """Such as the 1st and the 15th. Some may have been moved off a weekend."""
    months, gaps = _months(days), np.diff(days)
    if not 6 <= np.median(gaps) <= 25 or len(days) < 4 or not (gaps % gaps.min()).any():
        return None
    dates = np.where(days == _days_in(months, 31), 31, days - _days_in(months, 1) + 1).astype(int)
    counts = np.bincount(dates)
    usual = np.flatnonzero(counts > max(len(np.unique(months)) / 2, 1))
    if len(usual) < 2 or np.diff(usual).min() < 4 or counts[usual].sum() < 0.55 * len(days):
        return None
    count, month_days = len(usual), tuple(usual.tolist())
    return Calendar(0.0, 1.0, True, season=count, season_name="month", cycle=12.0 * count, month_days=month_days)


def _among_month_days(times: Floats, month_days: tuple[int, ...]) -> Floats:
    months, count = _months(times), len(month_days)
    around = [month_days[-1] - _MONTH, *month_days, month_days[0] + _MONTH]
    return np.asarray(
        months * count + np.interp(np.floor(times) - _days_in(months, 1) + 1, around, range(-1, count + 1))
    )


def _by_months(days: Floats) -> Calendar | None:
    months, gaps = _months(days), np.diff(days)
    every_few_weeks = len(days) > 4 and not (gaps % gaps.min()).any() and gaps.min() % 365 > 0
    if _usual_gap(days) < 20 or every_few_weeks or len(np.unique(months)) < max(0.95 * len(days), 2):
        return None
    tick = int(_usual_gap(np.unique(months)))
    rules: list[int | str] = [int(np.median(days - _days_in(months, 1))) + 1, 31, "last weekday", "first weekday"]
    day = max(rules, key=lambda rule: np.count_nonzero(_days_in(months, rule) == days))
    origin = float(np.bincount((months % tick).astype(int)).argmax())
    return Calendar(origin, tick, True, day, season=1 if 12 % tick else 12 // tick, season_name="year")


def _by_days(days: Floats) -> Calendar:
    gap = _usual_gap(days)
    if gap == 1 or (gap < 7 and (np.diff(days) % gap).mean() > 0.1):
        weekdays = _in_use((days - days[0]) % 7, 7)
        daily = Calendar(float(days[0]), 1.0, True, whole_days=True, week=7, open=weekdays)
        return replace(daily, season=len(weekdays), season_name="week", cycle=_YEAR * len(weekdays) / 7)
    calendar = replace(_even(days, float(np.median(np.diff(days)).round()), True), whole_days=True)
    cycle = _YEAR / calendar.tick
    season = round(cycle) if calendar.tick >= 7 and cycle > 1.5 else 1
    return replace(calendar, season=season, season_name="year", cycle=cycle * (cycle > 20))


def _within_days(times: Floats) -> Calendar:
    calendar = _even(times, max(round(_usual_gap(times) * _DAY_MS), 1) / _DAY_MS, True)
    daily = round(1 / calendar.tick)
    if not 2 <= daily <= _LONGEST_SEASON or abs(daily * calendar.tick - 1) > 1e-4:
        return calendar
    ticks = np.rint(calendar.ticks(times))
    hours = _in_use(ticks % daily, daily)
    since_midnight = round(calendar.origin % 1 * daily - 0.49)
    weekdays = _in_use((ticks + since_midnight) // daily % 7, 7, bool(np.ptp(times) >= 13))
    week = np.arange(7 * daily)
    is_open = np.isin(week % daily, hours) & np.isin((week + since_midnight) // daily % 7, weekdays)
    opened = tuple(week[is_open].tolist())
    return replace(calendar, week=len(week), open=opened, season=len(hours), season_name="day", cycle=len(opened))


def _in_use(slots: Floats, count: int, seen_twice: bool = True) -> tuple[int, ...]:
    """Until the busiest has come round twice, a closed slot cannot be told from one that has not yet come."""
    rows = np.bincount(slots.astype(int), minlength=count)
    return tuple(np.flatnonzero(rows > _RARE * rows.max() if seen_twice and rows.max() > 1 else rows >= 0).tolist())


def _months(days: Floats) -> Floats:
    return np.floor(days).clip(-1e9, 1e9).astype(int).astype("datetime64[D]").astype("datetime64[M]").astype(float)


def _days_in(months: Floats | Ints, day: int | str) -> Floats:
    """A day that a month lacks is its last."""
    first, following = ((months + more).astype(int).astype("datetime64[M]").astype("datetime64[D]") for more in (0, 1))
    if isinstance(day, int):
        return np.asarray(np.minimum(first + (day - 1), following - 1).astype(float))
    if day == "first weekday":
        return np.asarray(np.busday_offset(first, 0, "forward").astype(float))
    return np.asarray(np.busday_offset(following - 1, 0, "backward").astype(float))
