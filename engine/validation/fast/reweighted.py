"""A loss other than squared error, on a fixed basis: IRLS for every fold and candidate side by side.

Reweighting changes no column, so each fold's least-squares fit supplies its basis. On many rows a fold starts from the
fit to all rows, and otherwise from its own least squares, as the plain loop does.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, batches, portion
from ...data.sample import Sample
from ...linalg.absorbed_glm import fit_absorbed
from ...linalg.glm import fit_glms
from ...linalg.huber_bands import Folded
from ...linalg.irls import CACHED_CELLS, Problems, irls
from ...linalg.qr import root_weighted
from ...models.family import Path
from ...models.features import Features
from ...models.fit import Fits, Preparation
from ...models.fourier import Fourier
from ...models.linear import LinearFamily
from ...models.losses.deviance import Deviance
from ...models.losses.huber import BEND_IN_MEDIANS, Huber
from ...models.losses.irls import reweighted_path, settled_path
from ...models.losses.loss import Loss
from ...models.losses.scoring import path_through
from ...models.polynomial import Polynomial
from ...models.predictor import Predictor
from ...models.recipe import Recipe
from ...models.ridge import Ridge
from ...models.splines import Spline
from ..folds import Folds
from ..refits import MOST_REFITS, Accelerator, Fold, Refits
from .bases import Basis, Combination, bases_of
from .complete import is_complete
from .one_input import OneInput
from .shared_basis import SharedBasis, SharedPenalty
from .splines import Piecewise

_MANY_LEVELS = 40
_WARM_ROWS = 200  # for each column. With so many, a fold's fit lies close to that of all rows
_BANDED_ROWS, _MOST_BANDED_FITS = 100, 51  # for each column; with fewer, the bands hold nearly every row
_MOST_PADDED_ROWS = 1_000_000


class Reweighted(Accelerator):
    is_for_groups = True
    _fold_sse: Floats | None = None

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        is_plain = type(recipe.family) in (Polynomial, Features, Fourier, Spline)
        is_ridge = type(recipe.family) is Ridge and recipe.grouping != "shifted"
        stacks = is_plain if recipe.objective.link else recipe.objective.stacks and (is_plain or is_ridge)
        if not stacks or folds.count > MOST_REFITS:
            return False
        if recipe.grouping != "separate":
            return True
        recipe.axis(sample.variables)  # which refuses a group that is no input
        place = [variable.name for variable in sample.variables].index(recipe.by or "")
        counts = np.unique(sample.x[:, place], return_counts=True)[1]  # every group is padded to the largest
        return bool(len(counts) * counts.max() <= max(_MOST_PADDED_ROWS, 4 * len(sample)))

    def start(self, progress: Progress) -> Progress:
        self._least_squares.start(portion(progress, 0, 0.1))
        folds: list[Fold] = [None, *range(self.folds.count)]
        if self._solve_in_bands(folds):
            return portion(progress, 0.9, 1)
        step = max(1, 3 * CACHED_CELLS // (len(self.sample) * len(self.axis)))
        for first in range(0, len(folds), step):
            progress(0.1 + 0.8 * first / len(folds))
            some = folds[first : first + step]
            for fold, fits in zip(some, self.fit_each(some), strict=True):
                self.keep(fold, fits)
        vars(self).pop("_whole", None)  # it is large, and an evaluation is kept
        return portion(progress, 0.9, 1)

    def fold_sse(self, progress: Progress) -> Floats:
        return super().fold_sse(progress) if self._fold_sse is None else self._fold_sse

    def _solve_in_bands(self, folds: list[Fold]) -> bool:
        """Huber's polynomials on many rows, where one basis spans every fold's. Whether that suited the rows."""
        recipe, sample, labels = self.recipe, self.sample, self.folds.labels
        is_plain = type(self.loss) is Huber and type(recipe.family) is Polynomial and not recipe.by
        if not (is_plain and is_complete(recipe, sample)) or self.folds.forward or len(folds) > _MOST_BANDED_FITS:
            return False
        start = self._least_squares.fits(None)
        rows, fitted = start.preparation.sample(sample), [at for at, why in enumerate(start.path.reasons) if not why]
        bases = bases_of(start.path, True, rows.total_weight)
        if not bases or (basis := bases[0]).candidates != fitted or not basis.sizes.all():
            return False
        if len(rows) < _BANDED_ROWS * basis.sizes.max():
            return False
        ordered = rows.take(np.argsort(labels.astype(np.int16), kind="stable"))
        ((_, columns),) = basis.blocks(ordered.x)
        columns, y = (root_weighted(own, ordered.weights) for own in (np.ascontiguousarray(columns), ordered.y))
        folded = Folded(columns, y, np.bincount(labels + 1), BEND_IN_MEDIANS)
        if (found := folded.fits(basis.sizes[:, 0].tolist())) is None:
            return False
        preparation = replace(start.preparation, loss=self.loss)
        sse = np.full((len(folds), len(self.axis)), np.nan)  # of all rows, and then of each fold's held-out ones
        for fold, own, scored, total in zip(folds, found, [slice(None), *folded.runs[1:]], sse, strict=True):
            total[fitted] = _sse(own, columns[:, scored], y[scored])
            fitting = partial(_rows, start.preparation, sample, self.folds, fold)
            path = _Path(recipe, start.path, [(basis, own[:, None])], rows, fitting, only_predicts=fold is not None)
            path.known_sse = total if fold is None else None
            self.keep(fold, Fits(preparation, path, fitting() if recipe.scale else None))
        self._fold_sse = None if recipe.scale else sse[1:]
        return True

    def fit_each(self, folds: Sequence[Fold]) -> Iterator[Fits]:
        is_nested = isinstance(self.recipe.family, LinearFamily) and self.recipe.grouping != "shifted"
        starts = [self._least_squares.fits(fold) for fold in folds]
        fitting = [
            partial(_rows, own.preparation, self.sample, self.folds, fold)
            for own, fold in zip(starts, folds, strict=True)
        ]
        samples = [rows() for rows in fitting]
        bases = [bases_of(own.path, is_nested, rows.total_weight) for own, rows in zip(starts, samples, strict=True)]
        sets = (self._set(fold, samples[at], basis) for at, fold in enumerate(folds) for basis in bases[at])
        found = _solved(sets, self.recipe.objective)
        for at, fold in enumerate(folds):
            solved = [(basis, next(found)) for basis in bases[at]]
            path = _Path(self.recipe, starts[at].path, solved, samples[at], fitting[at], only_predicts=fold is not None)
            yield Fits(replace(starts[at].preparation, loss=self.loss), path, samples[at])

    def _set(self, fold: Fold, rows: Sample, basis: Basis) -> "_Set":
        places, columns = zip(*basis.blocks(rows.x), strict=True)
        y, prior = (_padded([values[own] for own in places]) for values in (rows.y, rows.row_weights))
        warm = None
        if fold is not None and None in self.kept and len(rows) >= _WARM_ROWS * basis.sizes[-1].sum():
            eta = self._whole[basis.candidates].compress(self.folds.fitting(fold), axis=1)
            warm = _padded([eta[:, own] for own in places]).swapaxes(0, 1)
        return _Set(_padded(columns), y, prior, basis.sizes, basis.penalties, warm, self._members(rows))

    def _members(self, rows: Sample) -> Ints | None:
        """Each row's level in the largest category, where a likelihood would gain by absorbing it."""
        sizes = {len(rows.variables[index].levels): index for index in rows.categorical()}
        if not self.loss.link or self.recipe.grouping == "separate" or max(sizes, default=0) < _MANY_LEVELS:
            return None
        return np.unique(rows.x[:, sizes[max(sizes)]], return_inverse=True)[1]

    @cached_property
    def _whole(self) -> Floats:
        """η of the fits to all rows: (candidates, rows)."""
        fits = self.kept[None]
        return np.nan_to_num(fits.path.predict_all(fits.preparation.inputs(self.sample.x)))

    @cached_property
    def _least_squares(self) -> Refits:
        given = replace(self.recipe, loss=Loss.tag), self.sample, self.folds
        ways = (OneInput, Piecewise, SharedBasis, SharedPenalty) if given[0].is_direct else ()
        return next((way for way in ways if way.accepts(*given)), Refits)(*given)


class _Set(Struct, frozen=True, eq=False):
    """One of `Problems`' sets, with any η to start from, shaped (fits, blocks, rows)."""

    bases: Floats
    y: Floats
    prior: Floats
    sizes: Ints
    penalties: Floats | None
    warm: Floats | None
    members: Ints | None


def _solved(sets: Iterator[_Set], loss: Loss) -> Iterator[Floats]:
    """Each one's coefficients. They are taken as many at a time as the processor's cache holds."""

    def working(y: Floats, eta: Floats, prior: Floats) -> tuple[Floats, Floats]:
        return loss.working(Sample((), np.empty((0, 0)), y, prior), eta)

    for batch in _batched(sets):
        if isinstance(loss, Deviance) and batch[0].members is not None:
            yield from (_absorbed(loss, own) for own in batch)
            continue
        bases, y, prior = (
            _padded(arrays) for arrays in zip(*((own.bases, own.y, own.prior) for own in batch), strict=True)
        )
        penalties = [own.penalties for own in batch if own.penalties is not None]
        sizes = _padded([own.sizes for own in batch])
        problems = Problems(bases, y, prior, sizes, _padded(penalties) if penalties else None)
        warm = [own.warm for own in batch if own.warm is not None]
        start = problems.projected(_padded(warm)) if len(warm) == len(batch) else None
        if isinstance(loss, Deviance):
            solved = _by_likelihood(loss, problems, start)
        else:
            solved = irls(problems, working, problems.least_squares(y[:, None]) if start is None else start)
        for own, found in zip(batch, solved, strict=True):
            yield found[: len(own.sizes), : len(own.bases)]


def _sse(coefficients: Floats, columns: Floats, y: Floats) -> Floats:
    errors = (coefficients @ columns[:, rows] - y[rows] for rows in batches(len(y), 4 * len(coefficients)))
    return np.asarray(sum(np.vecdot(own, own) for own in errors))


def _absorbed(loss: Deviance, own: _Set) -> Floats:
    """It has one block. A candidate that lacks the levels, such as the mean, is fitted as it stands."""
    found, y, prior = np.zeros((len(own.sizes), 1, own.bases.shape[1])), own.y[0], own.prior[0]
    for coefficients, size in zip(found[:, 0], own.sizes[:, 0].tolist(), strict=True):
        basis = own.bases[0, :size]
        quick = None if own.members is None else fit_absorbed(loss, basis, y, prior, own.members)
        if quick is None:
            quick = fit_glms(loss, basis[None], own.y, own.prior, np.array([[size]]))[0, 0]
        coefficients[:size] = quick
    return found


def _by_likelihood(loss: Deviance, problems: Problems, start: Floats | None) -> Floats:
    """The blocks share no scale, so each is a set by itself."""

    def merged(array: NDArray[Any]) -> NDArray[Any]:
        return array.reshape(array.shape[0] * array.shape[1], *array.shape[2:])

    rows = merged(problems.bases), merged(problems.y), merged(problems.prior)
    warm = None if start is None else merged(start.swapaxes(1, 2))
    found = fit_glms(loss, *rows, merged(problems.sizes.swapaxes(1, 2)), warm=warm)
    return found.reshape(*problems.bases.shape[:2], *found.shape[1:]).swapaxes(1, 2)


def _batched(sets: Iterator[_Set]) -> Iterator[list[_Set]]:
    batch: list[_Set] = []
    for own in sets:
        batch.append(own)
        if len(batch) * len(own.sizes) * max(own.y.size, own.bases.shape[1] ** 2) > CACHED_CELLS / 2:
            yield batch
            batch = []
    if batch:
        yield batch


def _padded(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Stacked, with zeros to make up the largest shape."""
    if len(arrays) == 1:
        return np.ascontiguousarray(arrays[0])[None]
    stack = np.zeros((len(arrays), *map(max, zip(*(each.shape for each in arrays), strict=True))), arrays[0].dtype)
    for place, each in zip(stack, arrays, strict=True):
        place[tuple(map(slice, each.shape))] = each
    return stack


def _rows(preparation: Preparation, sample: Sample, folds: Folds, fold: Fold) -> Sample:
    return preparation.sample(sample if fold is None else sample.take(folds.fitting(fold)))


class _Path(Path):
    """The coefficients predict. A candidate gets terms of its own on demand, by one fit with its final weights.

    It needs those for a level that it has not seen too, since the average level depends on the weights.
    """

    known_sse: Floats | None = None

    def __init__(
        self,
        recipe: Recipe,
        start: Path,
        solved: list[tuple[Basis, Floats]],
        rows: Sample,
        rows_again: Callable[[], Sample],
        only_predicts: bool,
    ) -> None:
        self._family, self._loss = recipe.fitted_family, recipe.objective
        self._solved, self._rows, self._only_predicts = solved, rows_again, only_predicts
        self._seen = {index: np.unique(rows.x[:, index]) for index in rows.categorical()}
        self._is_apart = recipe.grouping == "separate"
        self._is_crossed = self._is_apart and len(self._seen) > 1  # a group may lack a level
        self._combinations = {
            at: Combination(basis, own)
            for basis, found in solved
            for at, own in zip(basis.candidates, found, strict=True)
        }
        self._own: dict[int, Predictor] = {}
        reasons = list(start.reasons)
        for at in (at for at, reason in enumerate(start.reasons) if not reason and at not in self._combinations):
            path = start
            if at < start.distinct:
                path = self._plain(at, rows, start)
            if not (reason := path.reasons[at]):
                self._own[at] = path.predictor(at)
            reasons[at] = reason
        self.reasons, self.distinct, self.cells = tuple(reasons), start.distinct, 2 * start.cells

    def sse(self, fitted: Sample) -> Floats:
        return super().sse(fitted) if self.known_sse is None else self.known_sse

    def predictor(self, complexity: int) -> Predictor:
        return _Candidate(self, complexity) if self._only_predicts else self.refitted(complexity)

    def predict_one(self, complexity: int, x: Floats) -> Floats:
        is_quick = complexity in self._combinations and self._has_seen(x)
        return (self._combinations[complexity] if is_quick else self.refitted(complexity)).predict(x)

    def predict_all(self, x: Floats) -> Floats:
        found, solved = np.full((len(self.reasons), len(x)), np.nan), self._solved if self._has_seen(x) else []
        for basis, coefficients in solved:
            for rows in batches(len(x), coefficients.shape[2]):
                found[basis.candidates, rows] = basis.combined(coefficients, x[rows])
        for at, reason in enumerate(self.reasons):
            if not reason and not (solved and at in self._combinations):
                found[at] = self.refitted(at).predict(x)
        return found

    def refitted(self, at: int) -> Predictor:
        if at not in self._own:
            rows, combination = self._rows(), self._combinations[at]
            family, fitted = self._family.up_to(at), combination.predict(rows.x)
            if not self._loss.link:
                response, weights = self._loss.working(rows, fitted)
                path = family.fit_path(replace(rows, y=response, weights=weights))
            elif self._is_apart:  # a level with no fit of its own needs the one through all the rows
                path = reweighted_path(self._loss, family, rows)
            else:
                path = path_through(self._loss, family, rows, fitted)
            self._own[at] = combination if path.reasons[at] else path.predictor(at)
        return self._own[at]

    def _plain(self, at: int, rows: Sample, start: Path) -> Path:
        if self._loss.link and self._is_apart:
            return reweighted_path(self._loss, self._family.up_to(at), rows)
        return settled_path(self._loss, self._family.up_to(at), start.predictor(at), at, rows)

    def _has_seen(self, x: Floats) -> bool:
        return not self._is_crossed and all(np.isin(x[:, at], codes).all() for at, codes in self._seen.items())


class _Candidate(Predictor, Struct, frozen=True, eq=False):
    path: _Path
    complexity: int

    def predict(self, x: Floats) -> Floats:
        return self.path.predict_one(self.complexity, x)
