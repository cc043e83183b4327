"""A polynomial for each of many groups that are laid out and split alike, as a simulation's samples are."""

import numpy as np

from ...base.arrays import Bools, Floats
from ...data.sample import Sample
from ...linalg.recurrences import CEILING, arnoldi, coordinates_in
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ..folds import Folds
from .errors_first import MOST_CELLS, ErrorsFirst
from .left_out import SHORTCUT_FLOOR


class Replicas(ErrorsFirst):
    """The groups' recurrences run side by side."""

    is_for_groups = True

    @staticmethod
    def accepts(recipe: Recipe, sample: Sample, folds: Folds) -> bool:
        family = recipe.family
        is_plain = type(family) is Polynomial and family.intercept and recipe == Recipe(family, grouping="separate")
        if not (is_plain and sample.numeric() == [0] and len(sample.variables) == 2 and sample.weights is None):
            return False
        groups = len(sample.variables[1].levels)
        if sample.gappy or len(sample) % groups or len(sample) * len(family.axis(sample.variables)) > MOST_CELLS:
            return False
        codes, labels = sample.x[:, 1].reshape(groups, -1), folds.labels.reshape(groups, -1)
        return bool((np.arange(groups) == codes.T).all() and (labels == labels[0]).all())

    def errors(self) -> tuple[Floats, Floats] | None:
        shape, size = (len(self.sample.variables[1].levels), -1), len(self.axis)
        x, y = self.sample.x[:, 0].reshape(shape), self.sample.y.reshape(shape)
        groups, folds = (
            _Groups(x, y, size),
            Folds(self.folds.labels[: x.shape[1]], self.folds.count, self.folds.forward),
        )
        if not (whole := groups.fitted(np.ones(x.shape[1], bool))):
            return None
        basis, residuals = whole
        sse = np.vecdot(residuals, residuals).sum(axis=0)
        held_out, to_refit = residuals, np.arange(folds.count)
        if folds.is_leave_one_out and not folds.forward:
            slack = 1 - np.square(basis).cumsum(axis=1)
            held_out = residuals / np.maximum(slack, SHORTCUT_FLOOR)
            to_refit = folds.labels[(slack[:, -1] < SHORTCUT_FLOOR).any(axis=0)]
        for fold in to_refit.tolist():
            if not (fitted := groups.fitted(folds.fitting(fold))):
                return None
            rows = np.flatnonzero(folds.held_out(fold))
            held_out[..., rows] = fitted[1][..., rows]
        return held_out.swapaxes(0, 1).reshape(size, -1), sse


class _Groups:
    """Each group is a subset of its own entries. x and y are (groups, rows)."""

    def __init__(self, x: Floats, y: Floats, size: int) -> None:
        ordered = np.sort(x)
        reach = ordered[:, -1:] - ordered[:, :1]
        self._u = (x - ordered[:, [x.shape[1] // 2]]) / np.where(reach > 0, reach, 1)
        self._y, self._size, self.ones = y, size, np.ones(x.shape[1])
        self._twins = None  # for each row, one that stands for all of its group with the same x
        if (repeats := np.diff(ordered, prepend=np.nan) == 0).any():
            order, firsts = x.argsort(), np.maximum.accumulate(np.where(repeats, 0, np.arange(x.shape[1])), axis=1)
            self._twins = np.take_along_axis(np.take_along_axis(order, firsts, 1), order.argsort(), 1)[:, None]

    def times_x(self, vectors: Floats) -> Floats:
        return (vectors.reshape(self._u.shape) * self._u).reshape(vectors.shape)

    def even_out_ties(self, vectors: Floats) -> None:
        if self._twins is not None:
            vectors[:] = np.take_along_axis(vectors, self._twins, 2)

    def fitted(self, fitting: Bools) -> tuple[Floats, Floats] | None:
        """The basis and the residuals on every row, each (groups, degrees, rows)."""
        distinct = np.count_nonzero(fitting)
        if self._twins is not None:
            distinct = 1 + np.count_nonzero(np.diff(np.sort(self._u[:, fitting])), axis=1).min()
        if distinct < self._size:
            return None
        basis, _, ranks = arnoldi(self, np.broadcast_to(fitting, self._u.shape), self._size)
        if ranks.min() < self._size or np.abs(basis).max() >= CEILING:
            return None
        y = self._y - self._y @ (fitting / np.count_nonzero(fitting))[:, None]
        residuals = (np.tri(self._size) * coordinates_in(basis, y, fitting)[:, None]) @ basis
        return basis, np.subtract(y[:, None], residuals, residuals)
