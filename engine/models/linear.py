"""Families that are linear in their coefficients: they learn a design from the rows, and solve it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.problems import InputError
from ..base.progress import batches
from ..data.sample import Sample, Variable
from ..linalg.absorbed import AbsorbedSolution
from ..linalg.laws import Law
from ..linalg.nested import NestedSolution, solve_nested
from ..linalg.qr import r_factor_of
from ..linalg.solution import Estimate, Solution
from ..linalg.sparse import Matrix, beside_levels
from .categories import Indicators, learn_indicators
from .coefficients import Coefficients, coefficients_of
from .design import Design, Part
from .family import UNDETERMINED, Family, Path
from .orthogonal import learn_powers
from .predictor import Coefficient, Covariance, Predictor, intervals
from .terms import Frame, term_label

MAX_CELLS = 150_000_000  # 1.2 GB; fitting holds about four copies
MAX_TERMS = 2_000
IMPRECISE = (
    "Its terms are so nearly alike on these rows that rounding would decide its error. Use a simpler model, exclude "
    "any far outlier, or drop a term that nearly repeats another. For Fourier terms, set the period."
)


class LinearFit(Predictor, Struct, frozen=True, eq=False):
    design: Design
    estimate: Estimate

    @property
    def size(self) -> int:
        """How many of the design's columns it uses."""
        return len(self.estimate.coefficients)

    @property
    def lone_part(self) -> Part | None:
        """If the design is an intercept and one part."""
        return self.design.parts[0] if len(self.design.parts) == 1 and self.design.has_intercept else None

    @property
    def parameters(self) -> float:
        return self.estimate.parameters

    @property
    def is_penalised(self) -> bool:
        return self.estimate.penalty is not None

    def predict(self, x: Floats) -> Floats:
        return self._times(x, self.estimate.coefficients)

    def leverage(self, x: Floats) -> Floats:
        # Where columns repeat each other, a row unlike the fitted ones rests on the means of several levels.
        totals = None if self.estimate.left_out else self.estimate.level_totals
        root = self.estimate.root if totals is None else self._root_within_levels
        with np.errstate(over="ignore", invalid="ignore"):
            found = np.concatenate([np.vecdot(some, some) for some in self.design.times(x, root)])
        if totals is not None:  # a level that was not seen is the mean of all rows
            found += 1 / np.append(totals, totals.sum())[self.design.by_level.category.places(x)]
        return found

    def basis(self, x: Floats) -> Floats:
        return self._times(x, self.estimate.root)

    def fitting_basis(self, x: Floats) -> Matrix:
        if (totals := self.estimate.level_totals) is None:
            return self.basis(x)
        return beside_levels(self.within_levels(x), self.design.by_level.category.places(x), totals)

    def within_levels(self, x: Floats) -> Floats:
        """The basis without the indicators of a category that was absorbed."""
        return self._times(x, self._root_within_levels)

    @property
    def _root_within_levels(self) -> Floats:
        root, totals = self.estimate.root, self.estimate.level_totals
        return root if totals is None else root[:, : -len(totals)]

    @property
    def linear(self) -> "LinearFit":
        return self

    @property
    def term_count(self) -> int:
        return self.size

    def expansion(self, frame: Frame, refine_on: Sample | None = None) -> Coefficients:
        return coefficients_of(self, frame, refine_on)

    def tidy(self, sample: Sample, covariance: Covariance) -> list[Coefficient]:
        """In plain powers of the user's own units, to as many digits as can be had."""
        found = self.expansion({}, sample)
        spreads = np.full((len(found.terms), 4), np.nan)
        if found.loadings is not None:
            spreads = intervals(found.values, found.loadings, covariance)
        loadings = [None] * len(spreads) if found.loadings is None else list(found.loadings)
        rows = zip(found.terms, found.values.tolist(), spreads.tolist(), loadings, strict=True)
        return [
            Coefficient(term_label(term, sample.variables), value, error, low, high, p, term=term, loading=loading)
            for term, value, (error, low, high, p), loading in rows
        ]

    def reads(self, variables: Sequence[Variable]) -> list[int]:
        """All, but for numbers that none of its formulas names."""
        for part, count in zip(self.design.parts, self.design.layout.needed(self.size), strict=True):
            if (formulas := getattr(part, "formulas", None)) is not None:
                named = {index for formula in formulas[:count] for index in formula.inputs}
                return [index for index, own in enumerate(variables) if index in named or own.kind == "category"]
        return list(range(len(variables)))

    def _times(self, x: Floats, coefficients: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.concatenate(list(self.design.times(x, coefficients)))


class LinearPath(Path):
    """Candidates that share one design and one solution."""

    def __init__(self, design: Design, solution: Solution, rows: int, cells: int = 0) -> None:
        self.design, self.solution, width = design, solution, len(design.products)
        reason = IMPRECISE if isinstance(solution, NestedSolution) and solution.imprecise else UNDETERMINED
        self.reasons = tuple([None if sse == sse else reason for sse in solution.sse.tolist()])
        self.cells = cells + width * min(width, rows)
        if isinstance(solution, NestedSolution | AbsorbedSolution) and len(set(design.sizes)) < len(design.sizes):
            self.distinct = 1 + [a == b for a, b in pairwise(design.sizes)].index(True)

    def predictor(self, complexity: int) -> LinearFit:
        return LinearFit(self.design, self.solution.estimate(complexity))

    def predict_all(self, x: Floats) -> Floats:
        if isinstance(self.solution, AbsorbedSolution) and self.design.has_many_levels(len(x), self.design.sizes[-1]):
            return Path([reason or self.predictor(at) for at, reason in enumerate(self.reasons)]).predict_all(x)
        with np.errstate(over="ignore", invalid="ignore"):
            some_rows = batches(len(x), len(self.design.products))
            return np.hstack([self.solution.predict(self.design.matrix(x[rows])) for rows in some_rows])

    def sse(self, fitted: Sample) -> Floats:
        return self.solution.sse


class LinearFamily(Family):
    """Give `design`. Each complexity then uses more of its columns, by least squares, unless `solve` says otherwise."""

    __slots__ = ()

    has_fixed_basis: ClassVar[bool] = True

    def design(self, sample: Sample) -> Design:
        raise NotImplementedError

    def solve(self, design: Design, matrix: Floats, sample: Sample) -> LinearPath:
        return least_squares(design, matrix, sample, len(self.axis(sample.variables)))

    def solve_likelihood(self, design: Design, sample: Sample, law: Law) -> LinearPath:
        """For a family with a penalty, which so has no fixed basis."""
        raise NotImplementedError

    def fit_likelihood(self, sample: Sample, law: Law, /) -> LinearPath | None:
        return None if self.has_fixed_basis else self.solve_likelihood(self.design(sample), sample, law)

    def fit_path(self, sample: Sample) -> LinearPath:
        design = self.design(sample)
        return self.solve(design, design.matrix(sample.x), sample)


def least_squares(design: Design, matrix: Floats, sample: Sample, candidates: int) -> LinearPath:
    offset = sample.mean(sample.y) if design.has_intercept else 0.0
    r_factor = r_factor_of(matrix, sample.y - offset, sample.weights)
    return from_r_factor(design, r_factor, offset, len(sample), candidates, sample.total_weight)


def from_r_factor(
    design: Design, r_factor: Floats, offset: float, rows: int, candidates: int, total_weight: float | None = None
) -> LinearPath:
    """From the R of the design's columns and y - offset. A candidate needs a row for each of its columns."""
    sizes = [size for size in design.sizes if size <= rows]
    solution = solve_nested(r_factor, offset, sizes, candidates, total_weight or rows, design.independent_to)
    return LinearPath(design, solution, rows)


def line_terms(sample: Sample) -> int:
    levels = (np.count_nonzero(np.bincount(sample.present(index).astype(int))) for index in sample.categorical())
    return len(sample.numeric()) + sum(max(int(count) - 1, 1) for count in levels)


def check_size(rows: int, terms: int, remedy: str, most_terms: int = MAX_TERMS) -> None:
    if terms > most_terms or rows * terms > MAX_CELLS:
        size = f"{terms:,} terms on {rows:,} rows" if terms < 10**15 else "astronomically many terms"
        limit = f"the limit is {most_terms:,} terms and {MAX_CELLS:,} cells"
        raise InputError(f"This model is too large for memory: it has {size}, and {limit}. {remedy}", "model")


def checked_indicators(sample: Sample, step: int, intercept: bool, other_terms: int, fewer: str) -> list[Indicators]:
    """The categories' columns, if they leave room for the other terms. `fewer` names what makes those."""
    parts = learn_indicators(sample, step, intercept)
    for part in parts:
        if len(part.seen) > MAX_TERMS:
            name = sample.variables[part.input].name
            cause = (
                f"This model is too large for memory: “{name}” has {len(part.seen):,} levels, and each needs a term."
            )
            raise InputError(f"{cause} The limit is {MAX_TERMS:,} terms. Untick it.", "model")
    terms = other_terms + sum(len(part.seen) for part in parts)
    check_size(len(sample), terms, f"Use fewer {fewer}, inputs or categories.")
    return parts


def beside_a_curve(sample: Sample, intercept: bool, terms: int, fewer: str) -> tuple[int, list[Part]]:
    """For a curve of so many terms along the first numeric input: that input, and the others as lines or indicators."""
    if not (numeric := sample.numeric()):
        raise InputError(f"Models with {fewer} need a number or date as x. Choose one, or use a polynomial.", "model")
    indicators = checked_indicators(sample, 0, intercept, terms + len(numeric), fewer)
    return numeric[0], [*(learn_powers(sample.x, index, 1, intercept, step=0) for index in numeric[1:]), *indicators]
