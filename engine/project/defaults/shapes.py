"""When a named shape stands in for the default polynomial.

No polynomial stays near rows whose x spans decades, and a curved one has no parameter that is worth measuring.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.settings import MAX_DEGREE
from ...data.layouts import is_dose, names_a_dose
from ...data.sample import Sample
from ...data.table import Column
from ...models.curves.family import LOGARITHM, Curve
from ...models.family import Family
from ...models.splines import Spline
from ...validation.evaluate import Evaluation
from ...validation.rules import Comparison
from ..column_names import TIME_NAME

Spacing = Literal["series", "sizes"]

_DOSE_RANGE, _SIZE_RANGE, _FEWEST_SIZES = 30, 100, 20
# Within each list, the simpler come first.
_SERIES = ("michaelis-menten", "exponential", "power")
_SIZES = ("logarithmic", "power")
_BENDS = ("saturating-rise", "power", "exponential", "logistic", "oral-dose")
_TURNS = ("gaussian", "sinusoid", "damped-wave")
_OF_TIME = ("exponential", "saturating-rise", "oral-dose")
_SIGNALS = ("sinusoid", "damped-wave", "peaks")
# A shape's error must be under this share of its rival's.
_AS_GOOD, _BETTER, _SIZE_GAIN, _HALF, _FAR_BETTER, _BEYOND_DOUBT = 1 / 0.9, 0.9, 0.7, 0.5, 0.2, 0.02
_EXPECTED = 1.5  # of the shape that x is named for, since the best of many degrees is partly the luckiest
_NEAR_NOISE = 1.5
_FEW_ROWS, _MANY_ROWS = 20, 200
_CLEAR_GAIN, _CHANCE = 0.95, 0.01  # of a spline over a shape: its share of the error, and the test's level
_VISIBLE = 0.01  # of y's variance; a precise instrument rejects every law by less
_MANY_PEAKS, _KNOTS_A_PEAK, _CUBIC = 4, 4, 3


def spacing_of(values: Floats) -> Spacing | None:
    """How sorted, distinct values span decades, if they do."""
    if values[0] >= 0 and _is_geometric(values[values > 0]):
        return "series"
    return "sizes" if _is_skewed(values) else None


class ShapeContest:
    """A line or a parabola keeps its place. A higher degree only imitates a shape, and gives way to one as good."""

    def __init__(self, polynomials: Evaluation, x: Column, evaluated: Callable[[Family], Evaluation | None]) -> None:
        self._polynomials, self._evaluated = polynomials, cache(evaluated)
        self._degree = Comparison(polynomials).choice()
        self._least = float(polynomials.sweep.cv_mse[self._degree])
        self._is_time, self._is_dose = bool(TIME_NAME.fullmatch(x.name)), is_dose(x)
        logged = LOGARITHM.sub("", x.name).strip()
        self._is_log_dose = logged != x.name and is_dose(replace(x, name=logged))
        self._is_named_dose = names_a_dose(x.name) and not self._is_time
        self.winner: Family | None = None
        self.by_decades = False

    def over_decades(self, spacing: Spacing) -> None:
        """Times are often doubled as doses are, but have no EC50."""
        series = (*_SERIES, "two-exponentials") if self._is_time else ("dose-response", *_SERIES)
        shapes, share = (series, _HALF) if spacing == "series" else (_SIZES, _SIZE_GAIN)
        name, error = self._best_of(shapes, 1)
        # Below its midpoint the dose-response curve is a power law, so where x is no dose it must do clearly better.
        if name == "dose-response" and not self._is_dose and error > _HALF * self._error_of("power"):
            name, error = "power", self._error_of("power")
        self._offer(name, error, _AS_GOOD if self._degree > 2 else share)
        self.by_decades = self.winner is not None

    def for_measuring(self) -> None:
        sample, misses = self._polynomials.sample, self._polynomials.sweep.train_mse
        noise = _neighbour_variance(sample)
        if noise > _HALF * misses[0] and len(sample) >= _MANY_ROWS and len(sample.variables) == 1:
            return

        def offer(shapes: Sequence[str], share: float) -> None:
            """Shapes can follow noise that wanders, but not down to the scatter between neighbours."""
            name, error = self._best_of(shapes, _BETTER)
            if error < _HALF * misses[0]:  # a faint trend in wide scatter is no evidence of a law
                self._offer(name, error, share if error < _NEAR_NOISE * noise else _BEYOND_DOUBT)

        # Few rows may bend too sharply for any polynomial to validate.
        if self._degree > 1 or (misses[2:5] < _HALF * misses[:2].min()).any():
            share = _FAR_BETTER if len(sample) < _FEW_ROWS else _HALF  # on few rows, some shape halves it by luck
            if self._degree > 2 and self.winner is None and len(sample) >= _FEW_ROWS:
                share = _AS_GOOD
            offer(self._smooth_shapes(), share)
            if self._is_log_dose and self._degree > 2 and self.winner is None:
                offer(["log-dose-response"], _EXPECTED)
        if len(sample.variables) == 1 and noise < _FAR_BETTER * self._least:
            offer(_SIGNALS, _FAR_BETTER)
        if not self.by_decades:
            self._check_against_a_spline(noise)

    def _check_against_a_spline(self, noise: float) -> None:
        """A shape can beat every polynomial and still be wrong, and the best polynomial may be wrong too."""
        shapes = self._evaluated(self.winner) if self.winner else None
        if shapes and shapes.sweep.best >= _MANY_PEAKS:
            if self._are_real_peaks(shapes):
                return
            self.winner = shapes = None
        if not (shapes or self._degree > _CUBIC) or (splines := self._evaluated(Spline())) is None:
            return
        held, at = (shapes, shapes.sweep.best) if shapes else (self._polynomials, self._degree)
        knots = Comparison(splines).choice()
        error = splines.sweep.cv_mse[knots]
        is_plain_to_see = held.sweep.cv_mse[at] - error > _VISIBLE * self._polynomials.sweep.train_mse[0]
        may_wander = shapes is None and error > _NEAR_NOISE * noise
        if is_plain_to_see and not may_wander and _fits_clearly_better(splines, knots, held, at):
            self.winner = Spline()

    def _are_real_peaks(self, peaks: Evaluation) -> bool:
        """Enough of them trace any series that wanders, but neither down to its noise nor far better than a spline."""
        at = peaks.sweep.best
        if peaks.sweep.cv_mse[at] < _NEAR_NOISE * _neighbour_variance(peaks.sample, 2):
            return True
        free = self._evaluated(Spline(min(_KNOTS_A_PEAK * at, MAX_DEGREE)))
        return free is None or bool(peaks.sweep.cv_mse[at] < _HALF * free.sweep.cv_mse[free.sweep.best])

    def _error_of(self, name: str) -> float:
        found = self._evaluated(Curve(name))
        return float(np.nanmin(found.sweep.cv_mse)) if found else np.inf

    def _smooth_shapes(self) -> list[str]:
        shapes = [*_BENDS, *(_TURNS if self._degree > 3 else ())]
        if self._is_time:
            return [*shapes, "two-exponentials"]
        if self._is_log_dose:
            return ["log-dose-response", *shapes]
        return ["michaelis-menten", *shapes, "dose-response"] if self._is_dose else shapes

    def _best_of(self, shapes: Sequence[str], share: float) -> tuple[str, float]:
        """A later shape must have under this share of the error so far."""
        best, least = shapes[0], np.inf
        for name in shapes:
            if (error := self._error_of(name)) < share * least and self._suits_x(name):
                best, least = name, error
        return best, least

    def _suits_x(self, name: str) -> bool:
        """A standard curve that levels off looks like an approach in time, but a dose has no half-life."""
        if not (self._is_named_dose and name in _OF_TIME):
            return True
        usual = self._error_of("dose-response")
        return usual > self._least or self._error_of(name) < _FAR_BETTER * usual

    def _offer(self, name: str, error: float, share: float) -> None:
        if error < share * self._least:
            self.winner, self._least, self.by_decades = Curve(name), error, False


def _fits_clearly_better(splines: Evaluation, knots: int, others: Evaluation, at: int) -> bool:
    """On held-out rows, and by the F-test of lack of fit, as if the spline held the other curve."""
    from scipy.special import fdtrc

    spline, other = splines.fit(knots), others.fit(at)
    if not (spline and other and splines.sweep.cv_mse[knots] < _CLEAR_GAIN * others.sweep.cv_mse[at]):
        return False
    extra = max(spline.predictor.parameters - other.predictor.parameters, 1)
    spare = len(splines.sample) - spline.predictor.parameters
    with np.errstate(all="ignore"):
        excess = others.sweep.train_mse[at] / splines.sweep.train_mse[knots] - 1
    return bool(fdtrc(extra, spare, excess * spare / extra) < _CHANCE)


def _neighbour_variance(sample: Sample, order: int = 1) -> float:
    """Von Neumann's estimate of the noise, from the differences between rows that are next in x.

    Second differences leave out the curve's own slope too.
    """
    differences = np.diff(sample.y[np.argsort(sample.x[:, 0], kind="stable")], order)
    return float(np.mean(differences**2) / math.comb(2 * order, order))


def _is_skewed(values: Floats) -> bool:
    """Sizes, such as incomes or body weights: nearly all lie in a small part of their range."""
    is_wide = len(values) >= _FEWEST_SIZES and 0 < _SIZE_RANGE * values[0] <= values[-1]
    return bool(is_wide and np.median(values) < values[-1] / 10)


def _is_geometric(doses: Floats) -> bool:
    """A dilution series: a few values, with like ratios between them."""
    if not 4 < len(doses) <= 30 or doses[-1] < _DOSE_RANGE * doses[0]:
        return False
    ratios = np.diff(np.log(doses))
    return bool(ratios.std() < 0.6 * ratios.mean())
