"""Cubic splines along the first numeric input, with knots at quantiles of its distinct values."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import ClassVar

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import batches
from ..base.settings import Settings
from ..base.wording import counted
from ..data.sample import Sample, Variable
from ..linalg.cubics import Cubics
from .design import Design, Part, assemble
from .family import Axis, Family, Highest, Intercept, Path
from .linear import LinearFit, LinearPath, beside_a_curve, least_squares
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


class BSplines(Struct, frozen=True, eq=False, dict=True):
    """B-splines from `low` to `high`, continued as cubics beyond the ends.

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
        return np.asarray(self._cubics.at(x[:, self.input])[0, :, :count])

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        """Each spline is its first cubic piece, plus a hinge for the jump in its cubic term at each knot."""
        table, widths = self._cubics.table[:, 0], self._cubics.widths[0]
        with np.errstate(all="ignore"):  # between knots a hair apart there is no such form, as the equation then says
            jumps = np.nan_to_num(np.diff(table[3] / widths[:, None] ** 3, axis=0))
        line = in_frame(self.input, self.low, float(widths[0]), frame)
        expansions = []
        for column in range(count):
            cubic: list[Decimal] = []
            for coefficient in table[::-1, 0, column]:
                cubic = times_line(cubic, *line)
                cubic[0] += Decimal(coefficient)
            if not self.intercept and self.input not in frame and np.all(self.knots >= 0):
                cubic[0] = Decimal(0)  # it is zero but for rounding
            hinges: Expansion = {
                (Hinge(self.input, float(knot)),): Decimal(jump)
                for knot, jump in zip(self.knots, jumps[:, column], strict=True)
            }
            expansions.append(powers_of(self.input, cubic) | hinges)
        return expansions

    @cached_property
    def _cubics(self) -> Cubics:
        return cubics_of([self])


def cubics_of(curves: Sequence[BSplines]) -> Cubics:
    """Curves of one family."""
    most = max(len(curve.knots) for curve in curves)
    ends = [[curve.low, *curve.knots.tolist()] + [curve.high] * (most + 1 - len(curve.knots)) for curve in curves]
    cubics = Cubics.between(np.array(ends))
    if not curves[0].intercept:
        cubics.table[0] -= cubics.at(np.zeros(1))
    return cubics


@np.errstate(over="ignore", invalid="ignore")
def splines_side_by_side(fits: Sequence[LinearFit], x: Floats) -> Floats | None:
    """(rows, inputs) -> (fits, rows), several times sooner than one by one. None unless each is only a curve."""
    splines = [part for fit in fits if isinstance(part := fit.lone_part, BSplines)]
    if not fits or len(splines) < len(fits):
        return None
    coefficients = np.zeros((len(fits), max(fit.size for fit in fits)))
    for own, fit in zip(coefficients, fits, strict=True):
        own[: fit.size] = fit.estimate.coefficients
    summed, along = cubics_of(splines).summed(coefficients[:, 1:]), x[:, splines[0].input]
    return coefficients[:, :1] + np.hstack([summed.at(along[rows])[..., 0] for rows in batches(len(x), 8 * len(fits))])


class KnottedPath(Path):
    """Each number of knots has a design of its own."""

    def __init__(self, stages: Sequence[LinearPath]) -> None:
        self.stages, self.cells = stages, sum(stage.cells for stage in stages)
        self.reasons = tuple(stage.reasons[0] for stage in stages)

    def predictor(self, complexity: int) -> LinearFit:
        return self.stages[complexity].predictor(0)

    def predict_all(self, x: Floats) -> Floats:
        together = None if any(self.reasons) else splines_side_by_side([each.predictor(0) for each in self.stages], x)
        return np.vstack([stage.predict_all(x) for stage in self.stages]) if together is None else together

    def sse(self, fitted: Sample) -> Floats:
        return np.concatenate([stage.sse(fitted) for stage in self.stages])


class Spline(Family, Settings, frozen=True, tag="spline"):
    max_complexity: Highest = 10
    intercept: Intercept = True

    title: ClassVar[str] = "Cubic spline"
    knob: ClassVar[str] = "Knots"
    script: ClassVar[str] = _SCRIPT
    method: ClassVar[str] = "Cubic splines with ever more knots, at quantiles of x, were fitted by least squares."
    has_fixed_basis: ClassVar[bool] = True
    bends_one_input: ClassVar[bool] = True

    def axis(self, variables: Sequence[Variable]) -> Axis:
        names = [f"the spline with {counted(count, 'knot')}" for count in range(self.max_complexity + 1)]
        return Axis.counting("Number of knots", names)

    def fit_path(self, sample: Sample) -> KnottedPath:
        return KnottedPath([self.solve(design, design.matrix(sample.x), sample) for design in self.designs(sample)])

    def fit_knots(self, sample: Sample, knots: int) -> LinearPath:
        (design,) = self.designs(sample, [knots])
        return self.solve(design, design.matrix(sample.x), sample)

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        return least_squares(design, matrix, sample, 1)

    def designs(self, sample: Sample, counts: Iterable[int] | None = None) -> list[Design]:
        """For each number of knots. With too few values of x, a design determines nothing."""
        index, straight = beside_a_curve(sample, self.intercept, self.max_complexity + 3, "knots")
        return self.knotted(index, np.unique(sample.x[:, index]), straight, counts)

    def knotted(
        self, index: int, distinct: Floats, straight: Sequence[Part], counts: Iterable[int] | None = None
    ) -> list[Design]:
        wanted = list(range(self.max_complexity + 1) if counts is None else counts)
        pieces = np.array(wanted)[:, None] + 1
        below, part = np.divmod((len(distinct) - 1) * np.arange(1, pieces.max()), pieces)
        lower, upper = distinct.take([below, below + 1], mode="clip")
        ends = float(distinct[0]), float(distinct[-1])
        return [
            assemble([BSplines(index, *ends, placed[:knots], self.intercept), *straight], 0, self.intercept)
            if len(distinct) >= knots + 4
            else assemble([], -1, intercept=False)
            for knots, placed in zip(wanted, lower + (upper - lower) * (part / pieces), strict=True)
        ]
