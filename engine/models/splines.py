"""Cubic splines along the first numeric input, with knots at quantiles of its distinct values."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from ..base.settings import Model
from ..base.wording import counted
from ..data.sample import Sample
from .design import Design, assemble
from .family import Family, Learned, Stage, check_size, curved_input, level_count, straight_parts
from .terms import Expansion, Frame, Hinge, in_frame, powers_of, times_line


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


def spline_family(model: Model, sample: Sample) -> Family:
    inputs = sample.numeric()
    curved_input(sample, inputs, "Splines")
    terms = model.max_complexity + 3 + min(len(inputs), model.keep_top or len(inputs)) + level_count(sample)
    check_size(len(sample), terms, "Use fewer knots, inputs or categories.")
    counts = range(model.max_complexity + 1)
    stages = tuple(Stage(1, partial(_learn, count, model.intercept), partial(_signature, count)) for count in counts)
    names = tuple(f"the spline with {counted(count, 'knot')}" for count in counts)
    piecewise = partial(_designs, counts, model.intercept)
    return Family("Number of knots", tuple(map(str, counts)), names, stages, model.keep_top, piecewise=piecewise)


def _learn(knots: int, intercept: bool, sample: Sample, inputs: list[int]) -> Learned:
    (design,) = _designs([knots], intercept, sample, inputs)
    return design, design.matrix(sample.x)


def _designs(counts: Sequence[int], intercept: bool, sample: Sample, inputs: list[int]) -> list[Design]:
    """For each number of knots. With too few values of x, a design determines nothing."""
    distinct, straight = np.unique(sample.x[:, inputs[0]]), straight_parts(sample, inputs[1:], intercept)
    designs = []
    for knots in counts:
        if len(distinct) < knots + 4:
            designs.append(assemble([], -1, intercept=False))
            continue
        below, part = np.divmod((len(distinct) - 1) * np.arange(1, knots + 1), knots + 1)
        placed = distinct[below] + (distinct[below + 1] - distinct[below]) * (part / (knots + 1))
        splines = BSplines(inputs[0], float(distinct[0]), float(distinct[-1]), placed, intercept)
        designs.append(assemble([splines, *straight], 0, intercept))
    return designs


def _signature(knots: int, sample: Sample, inputs: list[int]) -> Ints:
    """A knot lies between two order statistics, so it depends only on which side of each the missing value was.

    Each end has a label of its own: B-splines learned without a far end are useless as a basis on all rows.
    """
    order = np.argsort(sample.x[:, inputs[0]])
    pulse()
    _, counts = np.unique(sample.x[order, inputs[0]], return_counts=True)
    below = (len(counts) - 2) * np.arange(1, knots + 1) // (knots + 1)
    sides = np.searchsorted(np.unique([below, below + 1]), np.arange(len(counts)))
    sides[[0, -1]] = -2, -3
    labels = np.empty(len(sample), int)
    labels[order] = np.repeat(np.where(counts > 1, -1, sides), counts)
    return labels
