"""Cubic splines along the first numeric input, with knots at quantiles of its distinct values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..base.arrays import Floats
from ..base.settings import Settings
from ..base.wording import counted
from ..data.sample import Sample, Variable
from .design import Design, assemble
from .family import Axis, Family, Highest, Intercept
from .linear import LinearPath, StagedPath, beside_a_curve, least_squares
from .terms import Expansion, Frame, Hinge, in_frame, powers_of, times_line

_SCRIPT = """
from sklearn.preprocessing import SplineTransformer


def terms(X, fitted, complexity):
    name = X.select_dtypes("number").columns[0]
    knots = np.quantile(fitted[name].unique(), np.linspace(0, 1, complexity + 2))[:, None]
    splines = SplineTransformer(knots=knots, extrapolation="continue", include_bias=False).fit(knots)
    curve = splines.transform(X[[name]].to_numpy()){{ "" if family.intercept else " - splines.transform([[0.0]])" }}
    return list(curve.T) + beside(X, fitted, [name])


def estimator(complexity):
    return least_squares(complexity)
"""


@dataclass(frozen=True, eq=False)
class BSplines:
    """B-splines in (x - low) / (high - low), continued as cubics beyond the ends.

    They sum to 1, so one is left out: the first beside an intercept. Without an intercept each is lowered by
    its value at x = 0, which pins the curve to the origin.
    """

    input: int
    low: float
    high: float
    knots: Floats
    intercept: bool

    @property
    def slots(self) -> list[tuple[int, int]]:
        return [(0, self.input)] * (len(self.knots) + 3)

    def columns(self, x: Floats, count: int) -> Floats:
        return np.asarray(self._splines(self._unit(x[:, self.input])) - self._at_origin())[:, :count]

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        """Each spline is its first cubic piece, plus a hinge for the jump in its third derivative at each knot."""
        splines, width = self._splines, self.high - self.low
        first_piece = np.array([splines(0.0, order) / [1, 1, 2, 6][order] for order in range(4)])
        first_piece[0] -= self._at_origin()
        jumps = np.diff(splines(np.append(0.0, self._unit(self.knots)), 3), axis=0)
        line = in_frame(self.input, self.low, width, frame)
        expansions = []
        for column in range(count):
            cubic: list[Decimal] = []
            for coefficient in first_piece[::-1, column]:
                cubic = times_line(cubic, *line)
                cubic[0] += Decimal(coefficient)
            if not self.intercept and self.input not in frame and np.all(self.knots >= 0):
                cubic[0] = Decimal(0)  # it is zero but for rounding
            hinges: Expansion = {
                (Hinge(self.input, float(knot)),): Decimal(jump) / (6 * Decimal(width) ** 3)
                for knot, jump in zip(self.knots, jumps[:, column], strict=True)
            }
            expansions.append(powers_of(self.input, cubic) | hinges)
        return expansions

    def _unit(self, x: Floats) -> Floats:
        return (x - self.low) / (self.high - self.low)

    def _at_origin(self) -> Any:
        return 0.0 if self.intercept else self._splines(self._unit(np.zeros(1)))[0]

    @cached_property
    def _splines(self) -> Any:
        from scipy.interpolate import BSpline

        knots = np.concatenate([np.zeros(4), self._unit(self.knots), np.ones(4)])
        return BSpline.construct_fast(knots, np.eye(len(self.knots) + 4, len(self.knots) + 3, -1), 3)


class Spline(Family, Settings, frozen=True, tag="spline"):
    max_complexity: Highest = 10
    intercept: Intercept = True

    title: ClassVar[str] = "Cubic spline"
    knob: ClassVar[str] = "Knots"
    script: ClassVar[str] = _SCRIPT

    def axis(self, variables: Sequence[Variable]) -> Axis:
        names = [f"the spline with {counted(count, 'knot')}" for count in range(self.max_complexity + 1)]
        return Axis.counting("Number of knots", names)

    def fit_path(self, sample: Sample) -> StagedPath:
        return StagedPath([self.solve(design, design.matrix(sample.x), sample) for design in self.designs(sample)])

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        return least_squares(design, matrix, sample, 1)

    def designs(self, sample: Sample, counts: Iterable[int] | None = None) -> list[Design]:
        """For each number of knots. With too few values of x, a design determines nothing."""
        index, straight = beside_a_curve(sample, self.intercept, self.max_complexity + 3, "knots")
        distinct, designs = np.unique(sample.x[:, index]), []
        for knots in range(self.max_complexity + 1) if counts is None else counts:
            if len(distinct) < knots + 4:
                designs.append(assemble([], -1, intercept=False))
                continue
            below, part = np.divmod((len(distinct) - 1) * np.arange(1, knots + 1), knots + 1)
            placed = distinct[below] + (distinct[below + 1] - distinct[below]) * (part / (knots + 1))
            splines = BSplines(index, float(distinct[0]), float(distinct[-1]), placed, self.intercept)
            designs.append(assemble([splines, *straight], 0, self.intercept))
        return designs
