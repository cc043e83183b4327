"""Many inputs as lines and levels, perhaps beside one curve: every fold by downdating one Gram matrix."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, batches, portion
from ...data.sample import Sample, Variable
from ...linalg.gram import ridge_coefficients
from ...linalg.partialled import partial_out
from ...linalg.ridge import ridge_from_r_factor
from ...models.design import Design
from ...models.family import Path
from ...models.fit import Fits
from ...models.fourier import Fourier
from ...models.linear import LinearPath, line_terms
from ...models.polynomial import Polynomial
from ...models.predictor import Predictor
from ...models.recipe import Recipe
from ...models.ridge import PENALTIES, Ridge
from ...models.splines import Spline, cubics_of
from ...models.steps import FillGaps
from ..folds import Folds
from ..refits import Accelerator, Fold, Misses, Refits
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
        if not (is_known and only_fills) or folds.is_leave_one_out:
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

    def misses_in(self, fold: int, complexity: int | None = None) -> Iterator[Misses]:
        if not isinstance((fits := self.fits(fold)).path, _Sums):
            return super().misses_in(fold, complexity)
        rows = np.flatnonzero(self.folds.held_out(fold))
        return iter([Misses(rows, self.sample.y[rows] - fits.restored(fits.path.held_out))])

    @cached_property
    def _otherwise(self) -> Refits:
        given = self.recipe, self.sample, self.folds
        return Piecewise(*given) if Piecewise.accepts(*given) else Refits(*given)

    @cached_property
    def _shared(self) -> LineColumns:
        return LineColumns.of(*self.recipe.prepare(self.sample), self.folds)

    def _fitted(self, fold: Fold) -> Fits | None:
        """A fold only has to predict. The fit to all rows also needs its own terms."""
        family = self.recipe.family
        fitting = np.ones(len(self.sample), bool) if fold is None else self.folds.fitting(fold)
        columns = self._shared if fold is None else self._shared.refilled(self.sample, fitting)
        if len(columns.gram) > np.count_nonzero(fitting):
            return None
        rows = FoldColumns(columns, fold, fitting)
        if isinstance(family, Spline | Fourier):
            path = _beside_a_curve(rows, family, is_whole=fold is None)
        else:
            path = (_ridge if isinstance(family, Ridge) else _line)(rows, is_whole=fold is None)
        if not path:
            return None
        if fold is not None and isinstance(path, _Sums):  # while the held-out rows' columns are at hand
            held = np.flatnonzero(self.folds.held_out(fold))
            path.held_out = path.predict_from(columns.matrix[held], columns.sample.x[held])
        return Fits(columns.preparation, path, columns.sample.take(fitting) if self.recipe.scale else None)


class _Sums(Path):
    """Each candidate is the shared columns times its coefficients, plus its curve."""

    held_out: Floats  # a fold's predictions of the rows that it scores

    def __init__(self, design: Design, coefficients: Floats, curves: Columns = lambda _: np.zeros(1)) -> None:
        self._design, self._coefficients, self._curves = design, coefficients, curves
        self.reasons, self.cells = (None,) * len(coefficients), coefficients.size

    def predictor(self, complexity: int) -> Predictor:
        return _Candidate(self, complexity)

    def predict_all(self, x: Floats) -> Floats:
        batched = (x[rows] for rows in batches(len(x), self._coefficients.shape[1]))
        return np.hstack([self.predict_from(self._design.matrix(some), some) for some in batched])

    @np.errstate(over="ignore", invalid="ignore")
    def predict_from(self, matrix: Floats, x: Floats) -> Floats:
        return self._coefficients @ matrix.T + self._curves(x)


class _Candidate(Predictor, Struct, frozen=True, eq=False):
    path: Path
    complexity: int

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.path.predict_all(x)[self.complexity])


class _WholeSplines(Path):
    """A number of knots is solved again, in its own terms, when it is asked for."""

    def __init__(self, sums: _Sums, sse: Floats, solve: Callable[[int], Path]) -> None:
        self.reasons, self.cells, self._sums, self._sse, self._solve = sums.reasons, sums.cells, sums, sse, cache(solve)

    def predictor(self, complexity: int) -> Predictor:
        return self._solve(complexity).predictor(0)

    def predict_all(self, x: Floats) -> Floats:
        return self._sums.predict_all(x)

    def sse(self, fitted: Sample) -> Floats:
        return self._sse


def _line(rows: FoldColumns, is_whole: bool) -> Path | None:
    if not (span := rows.span()):
        return None
    if is_whole:
        y = np.append(span.coordinates, np.sqrt(span.sse))
        return rows.reduced(span).solve(Polynomial(1).design(rows.columns.sample), np.empty((len(y) + 1, 0)), y, 2)
    return _Sums(rows.columns.design, rows.coefficients(np.outer([0, 1], span.coefficients), span.kept))


def _ridge(rows: FoldColumns, is_whole: bool) -> Path | None:
    if not (span := rows.span()):
        return None
    rescaling = 1 / np.where(rows.ranges > 0, rows.ranges, np.inf)  # to the fold's own scaling, which is penalised
    r_factor = span.of_columns(np.arange(len(rescaling))) * rescaling
    design, penalties = rows.columns.design, np.array(PENALTIES)
    if not is_whole:
        of_lines = (
            ridge_coefficients(r_factor, span.coordinates, penalties * rows.total_weight / rows.count) * rescaling
        )
        return _Sums(design, rows.coefficients(of_lines[:, 1:], np.arange(1, len(rescaling))))
    columns = np.vstack([np.sqrt(rows.total_weight) * rows.means, r_factor, np.zeros(len(rescaling))])
    r_factor = np.column_stack([columns, [0, *span.coordinates, np.sqrt(span.sse)]])
    solution = ridge_from_r_factor(r_factor, rows.offset, rows.count, rows.total_weight, True, penalties)
    return LinearPath(design, solution, rows.count)


def _beside_a_curve(rows: FoldColumns, family: Spline | Fourier, is_whole: bool) -> Path | None:
    sample = rows.columns.sample
    index = sample.numeric()[0]
    if not (span := rows.span(without=index)):
        return None
    values, places, sums = rows.along(span.kept)
    if not (curve := _curve(family, sample.variables[index], values, places)):
        return None
    at, sizes = curve
    columns = at(values)
    means = (np.bincount(places, rows.weights) @ columns / rows.total_weight)[:, None]
    if not (
        partialled := partial_out(span, columns - means, np.arange(columns.shape[2]) < sizes[:, -1:], places, sums)
    ):
        return None

    found = partialled.fits(sizes)
    if isinstance(family, Fourier) and (is_whole or not found):
        design = family.design(sample if is_whole else sample.take(rows.chosen))
        return rows.reduced(span).solve(design, *partialled.compressed(0, means), sizes.size)
    if not found:
        return None
    of_lines, of_curve, sse = found

    def curves(x: Floats) -> Floats:
        distinct, where = np.unique(x[:, index], return_inverse=True)
        return np.asarray(of_curve @ (at(distinct) - means).mT).reshape(sizes.size, -1)[:, where]

    path = _Sums(rows.columns.design, rows.coefficients(of_lines, span.kept), curves)
    if not (is_whole and isinstance(family, Spline)):
        return path
    # Only these are kept, since the rows' own matrix is large.
    reduced, sets = rows.reduced(span), [partialled.compressed(knots, means) for knots in range(len(sizes))]
    return _WholeSplines(path, sse.ravel(), lambda at: reduced.solve(family.designs(sample, [at])[0], *sets[at], 1))


def _curve(family: Spline | Fourier, variable: Variable, values: Floats, places: Ints) -> tuple[Columns, Ints] | None:
    """Its columns, from (x,) to (sets, x, columns), and how many of its set's each candidate uses."""
    if isinstance(family, Spline):
        designs = family.knotted(0, values, [])
        if not designs[-1].parts:
            return None
        cubics = cubics_of([curve_of(design) for design in designs])
        return cubics.at, np.arange(family.max_complexity + 1)[:, None] + 3
    if len(values) <= 2 * family.max_complexity + family.trend_degree:
        return None
    design = family.design(Sample((variable,), values[places, None], values[places]))
    return (lambda x: design.matrix(x[:, None])[None, :, 1:]), np.array([design.sizes]) - 1
