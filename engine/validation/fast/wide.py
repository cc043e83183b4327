"""Many inputs as lines and levels, perhaps beside one curve: every fold from one matrix of inner products."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, batches, portion
from ...data.sample import Sample, Variable
from ...linalg.gram import shrunken_slopes, with_curves
from ...linalg.ridge import ridge_from_triangle
from ...models.design import Design
from ...models.family import Path, Predictor
from ...models.fit import Fits
from ...models.fourier import Fourier
from ...models.linear import LinearPath, line_terms
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...models.ridge import PENALTIES, Ridge
from ...models.splines import Spline, cubics_of
from ...models.steps import FillGaps
from ..folds import Folds
from ..refits import Accelerator, Fold, Refits
from .line_columns import FoldColumns, LineColumns
from .pieces import curve_of
from .splines import Piecewise

MANY_TERMS = 40  # with fewer, the other ways are as quick
_MOST_TERMS, _MOST_CELLS = 1_000, 20_000_000

Columns = Callable[[Floats], Floats]


class WideTable(Accelerator):
    """A fold that it cannot vouch for is refitted."""

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        family = recipe.family
        is_curve = isinstance(family, Spline | Fourier) and type(family) in (Spline, Fourier) and family.intercept
        is_known = (is_curve and bool(sample.numeric())) or family in (Polynomial(1), Ridge(1))
        only_fills = all(type(step) is FillGaps for step in recipe.steps)
        if not (is_known and only_fills and sample.weights is None) or folds.is_leave_one_out:
            return False
        return MANY_TERMS <= line_terms(sample) <= min(_MOST_TERMS, len(sample) // 3, _MOST_CELLS // len(sample))

    def start(self, progress: Progress) -> Progress:
        super().start(progress)
        for fold in range(self.folds.count):
            progress(0.8 * fold / self.folds.count)
            self.fits(fold)
        vars(self).pop("_shared", None)  # it is large, and an evaluation is kept
        return portion(progress, 0.8, 1)

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        return (self._fitted(fold) or next(self._otherwise.fit_each([fold])) for fold in folds)

    @cached_property
    def _otherwise(self) -> Refits:
        given = self.recipe, self.sample, self.folds
        return Piecewise(*given) if Piecewise.accepts(*given) else Refits(*given)

    @cached_property
    def _shared(self) -> LineColumns:
        return LineColumns.of(*self.recipe.prepare(self.sample))

    def _fitted(self, fold: Fold) -> Fits | None:
        """A fold only has to predict. The fit to all rows also needs its own terms, which only ridge has here."""
        family = self.recipe.family
        if fold is None and isinstance(family, Polynomial | Fourier):
            return None
        fitting = np.ones(len(self.sample), bool) if fold is None else self.folds.fitting(fold)
        columns = self._shared if fold is None else self._shared.refilled(self.sample, fitting)
        if len(columns.gram) > np.count_nonzero(fitting):
            return None
        rows = FoldColumns(columns, fitting)
        if isinstance(family, Spline | Fourier):
            path = _beside_a_curve(rows, family, is_whole=fold is None)
        else:
            path = _ridge(rows, is_whole=fold is None) if isinstance(family, Ridge) else _line(rows)
        if not path:
            return None
        return Fits(columns.preparation, path, columns.sample.take(fitting) if self.recipe.scale else None)


class _Sums(Path):
    """Each candidate is the shared columns times its coefficients, plus its curve."""

    def __init__(self, design: Design, coefficients: Floats, curves: Columns = lambda _: np.zeros(1)) -> None:
        self._design, self._coefficients, self._curves = design, coefficients, curves
        self.reasons, self.cells = (None,) * len(coefficients), coefficients.size

    def predictor(self, complexity: int) -> Predictor:
        return _Candidate(self, complexity)

    @np.errstate(over="ignore", invalid="ignore")
    def predict_all(self, x: Floats) -> Floats:
        batched = (x[rows] for rows in batches(len(x), self._coefficients.shape[1]))
        return np.hstack([self._coefficients @ self._design.matrix(some).T + self._curves(some) for some in batched])


class _Candidate(Struct, frozen=True, eq=False):
    path: Path
    complexity: int

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.path.predict_all(x)[self.complexity])


class _WholeSplines(Path):
    """A number of knots is fitted again, in its own terms, when it is asked for."""

    def __init__(self, sums: _Sums, sse: Floats, family: Spline, sample: Sample) -> None:
        self.reasons, self.cells, self._sums, self._sse = sums.reasons, sums.cells, sums, sse
        self._fit = cache(lambda knots: family.fit_knots(sample, knots))

    def predictor(self, complexity: int) -> Predictor:
        return self._fit(complexity).predictor(0)

    def predict_all(self, x: Floats) -> Floats:
        return self._sums.predict_all(x)

    def sse(self, fitted: Sample) -> Floats:
        return self._sse


def _line(rows: FoldColumns) -> Path | None:
    if not (span := rows.span()):
        return None
    return _Sums(rows.columns.design, rows.coefficients(np.outer([0, 1], span.slopes), span.kept))


def _ridge(rows: FoldColumns, is_whole: bool) -> Path | None:
    if not (span := rows.span()):
        return None
    stretch = 1 / np.where(rows.reaches > 0, rows.reaches, np.inf)  # to the fold's own scaling, which is penalised
    triangle, design, penalties = span.root.T @ rows.gram[span.kept] * stretch, rows.columns.design, np.array(PENALTIES)
    if not is_whole:
        slopes = shrunken_slopes(triangle, span.coordinates, penalties) * stretch
        return _Sums(design, rows.coefficients(slopes[:, 1:], np.arange(1, len(stretch))))
    columns = np.vstack([np.sqrt(rows.count) * rows.means, triangle, np.zeros(len(stretch))])
    triangle = np.column_stack([columns, [0, *span.coordinates, np.linalg.norm(span.residuals)]])
    return LinearPath(design, ridge_from_triangle(triangle, rows.offset, rows.count, True, penalties), rows.count)


def _beside_a_curve(rows: FoldColumns, family: Spline | Fourier, is_whole: bool) -> Path | None:
    sample = rows.columns.sample
    index = sample.numeric()[0]
    values, places, counts = np.unique(sample.x[rows.chosen, index], return_inverse=True, return_counts=True)
    if not (curve := _curve(family, sample.variables[index], values)) or not (span := rows.span(without=index)):
        return None
    at, sizes = curve
    columns = at(values)
    means = (counts @ columns / rows.count)[:, None]
    if not (found := with_curves(span, columns - means, places, sizes)):
        return None
    slopes, bends, sse = found

    def curves(x: Floats) -> Floats:
        distinct, where = np.unique(x[:, index], return_inverse=True)
        return np.asarray(bends @ (at(distinct) - means).mT).reshape(sizes.size, -1)[:, where]

    sums = _Sums(rows.columns.design, rows.coefficients(slopes.reshape(sizes.size, -1), span.kept), curves)
    return _WholeSplines(sums, sse.ravel(), family, sample) if is_whole and isinstance(family, Spline) else sums


def _curve(family: Spline | Fourier, variable: Variable, values: Floats) -> tuple[Columns, Ints] | None:
    """Its columns, from (x,) to (sets, x, columns), and how many of its set's each candidate uses."""
    if isinstance(family, Spline):
        designs = family.knotted(0, values, [])
        if not designs[-1].parts:
            return None
        cubics = cubics_of([curve_of(design) for design in designs])
        return cubics.at, np.arange(family.max_complexity + 1)[:, None] + 3
    if len(values) <= 2 * family.max_complexity + family.trend_degree:
        return None
    design = family.design(Sample((variable,), values[:, None], values))
    return (lambda x: design.matrix(x[:, None])[None, :, 1:]), np.array([design.sizes]) - 1
