"""Sines and cosines along the first numeric input, over a polynomial trend."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.settings import MAX_DEGREE, Setting, Settings, changed
from ..base.wording import counted
from ..data.sample import Sample, Variable
from ..linalg.periodogram import strongest_period
from .design import Design, assemble
from .family import Axis, Highest, Intercept
from .linear import LinearFamily, beside_a_curve
from .orthogonal import distinct_values, learn_powers
from .terms import Expansion, Frame, Wave

DAYS_PER_YEAR = 365.2425

_TREND = Setting("Trend degree", "The degree of the polynomial trend under the waves.", low=0, high=MAX_DEGREE)
_PERIOD = Setting(
    "Period",
    "The length of one cycle in x, or in days for a date. Auto finds it in the rows.",
    unset="auto",
    low=1e-50,
    high=1e50,
)
_FIND = Setting(
    "Find the period", "Look for a cycle in the rows. Without one, the period is a year for dates, else the span of x."
)
_SCRIPT = """
def terms(X, fitted, complexity):
    name = X.select_dtypes("number").columns[0]
    x, seen = X[name], fitted[name]
{% if family.period %}
    period = {{ family.period }}
{% else %}
    period = 365.2425 if name in DATES and np.ptp(seen) >= 365.2425 else np.ptp(seen) or 1
{% endif %}
    angle = 2 * np.pi * (x % period) / period
    waves = [wave(n * angle) for n in range(1, complexity + 1) for wave in (np.sin, np.cos)]
    return powers(x, seen, {{ family.trend_degree }}) + beside(X, fitted, [name]) + waves


def estimator(complexity):
    return least_squares(complexity)
"""


class Waves(Struct, frozen=True):
    """A sine, then a cosine, for each harmonic."""

    input: int
    harmonics: int
    period: float

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(column // 2 + 1, self.input) for column in range(2 * self.harmonics)]

    def columns(self, x: Floats, count: int) -> Floats:
        phase = 2 * np.pi * (x[:, self.input] % self.period) / self.period
        wave = turn = np.cos(phase) + 1j * np.sin(phase)
        columns = np.empty((count + 1, len(x)))
        for at in range(0, count, 2):  # a product is far quicker than a sine, and as accurate as the phase
            columns[at], columns[at + 1], wave = wave.imag, wave.real, wave * turn
        return columns[:count].T

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        waves = (Wave(self.input, "cos" if at % 2 else "sin", at // 2 + 1, self.period) for at in range(count))
        return [{(wave,): Decimal(1)} for wave in waves]


class Fourier(LinearFamily, Settings, frozen=True, tag="fourier"):
    max_complexity: Highest = 10
    trend_degree: Annotated[int, _TREND] = 1
    period: Annotated[float | None, _PERIOD] = None
    intercept: Intercept = True
    find_period: Annotated[bool, _FIND] = True

    title: ClassVar[str] = "Fourier (sines and cosines)"
    knob: ClassVar[str] = "Harmonics"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = "A trend with ever more sines and cosines of one period was fitted by least squares."
    bends_one_input: ClassVar[bool] = True
    smooth: ClassVar[bool] = False

    def axis(self, variables: Sequence[Variable]) -> Axis:
        names = [f"the model with {counted(count, 'harmonic')}" for count in range(self.max_complexity + 1)]
        return Axis.counting("Number of harmonics", names)

    def design(self, sample: Sample) -> Design:
        harmonics = self.max_complexity
        index, straight = beside_a_curve(sample, self.intercept, 2 * harmonics + self.trend_degree, "harmonics")
        x = sample.x[:, index]
        period = self.period_of(sample)
        trend = learn_powers(sample.x, index, self.trend_degree, self.intercept, step=0)
        design = assemble([trend, Waves(index, harmonics, period), *straight], harmonics, self.intercept)
        # Past one period, phases that differ only by rounding are one: monthly rows have twelve.
        phases = x if np.ptp(x) <= period else np.round(x % period / period, 8) % 1
        spare = len(distinct_values(phases, design.sizes[-1] + 2)) - design.sizes[0] - 2
        return replace(design, independent_to=min(max(spare // 2, 0), harmonics))

    def variants(self, sample: Sample) -> list[Self]:
        """The strongest cycle may be the second harmonic of a longer one."""
        if self.period or not (self.find_period and sample.numeric()):
            return [self]
        x = sample.x[:, sample.numeric()[0]]
        trend = np.polynomial.legendre.legvander((x - x.mean()) / (np.ptp(x) or 1), self.trend_degree)
        period = strongest_period(x, sample.y - trend @ np.linalg.lstsq(trend, sample.y)[0])
        found = [changed(self, period=float(f"{period * n:.7g}")) for n in (1, 2)] if period else []
        # A year has a reason to be the period. The range of x has none, and only stands in for a cycle.
        return [self, *found] if self.period_of(sample) == DAYS_PER_YEAR else [*found, self]

    def period_of(self, sample: Sample) -> float:
        index = sample.numeric()[0]
        span = float(np.ptp(sample.x[:, index]))
        yearly = sample.variables[index].kind == "date" and span >= DAYS_PER_YEAR
        return self.period or (DAYS_PER_YEAR if yearly else span or 1.0)
