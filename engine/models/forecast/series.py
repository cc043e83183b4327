"""Rows laid out on their calendar."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from .calendar import Calendar


@dataclass(frozen=True, eq=False)
class Series:
    """A value for each step from the first row's to the last's: the mean of its rows, or NaN in a gap."""

    calendar: Calendar
    first: int  # the calendar's step at which it starts
    y: Floats
    weights: Floats  # 0 in a gap
    inputs: Floats  # (steps, inputs), and 0 in a gap

    @classmethod
    def of(cls, calendar: Calendar, steps: Ints, y: Floats, weights: Floats | None, inputs: Floats) -> "Series":
        places, weights = steps - steps.min(), np.ones(len(y)) if weights is None else weights
        totals = np.bincount(places, weights).astype(float)
        sums = np.array([np.bincount(places, weights * each) for each in (y, *inputs.T)])
        means = sums / np.where(totals > 0, totals, 1)
        return cls(calendar, int(steps.min()), np.where(totals > 0, means[0], np.nan), totals, means[1:].T)

    def __len__(self) -> int:
        return len(self.y)

    def between(self, start: int, end: int) -> "Series":
        """It starts and ends on a value, as a series of those rows alone would."""
        known = np.flatnonzero(self.weights[:end])
        part = slice(int(known[min(int(known.searchsorted(start)), len(known) - 1)]), int(known[-1]) + 1)
        return Series(self.calendar, self.first + part.start, self.y[part], self.weights[part], self.inputs[part])

    def times(self, places: Ints) -> Floats:
        return self.calendar.times(self.first + places)
