"""Huber's regression on many rows, for all of them and without each fold, by semi-smooth Newton steps.

The fit solves Xᵀ clip(r, -c, c) = 0, where the bend c is a multiple of the median |r|. Both are linear in the
coefficients once it is known which rows lie beyond the bend, and which in the middle. Every fold's fit is close to one
reference, so only rows in two narrow bands can differ from it in that: those near the bend, and those near the median.
The others are summed once. With an orthonormal basis, a step Δ moves a row by at most |Δ|·|x|, which proves
that the bands were wide enough.
"""

from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import pulse

_MOST_REFERENCES, _MOST_WIDENINGS, _MOST_STEPS, _NEWTON_STEPS = 12, 4, 60, 6
_SETTLED = 1e-10  # a step's length, beside that of the residuals
_LEAST_MEDIAN = 1e-6  # of the largest residual. Far below it, the loss has a floor for its scale
_LEAST_SHARE = 0.02  # of any direction, that a fit's rows within the bend must hold
_STEEPEST = 0.7  # the bend's effect on itself. Near 1 there may be several roots, and only IRLS says which is meant
_ALIKE = 0.05  # of the residuals' length: with less between them, two least-squares fits need the same correction


class _Unsuited(Exception):
    """These rows are for plain IRLS."""


class Folded:
    """Rows in order of their fold, those that are never held out first. Fit 0 has them all, and fit i lacks run i."""

    def __init__(self, basis: Floats, y: Floats, sizes: Ints, multiple: float) -> None:
        """`basis` is (columns, rows), and orthonormal. `sizes` are the runs', and the bend is `multiple` medians."""
        self.basis, self.y, self.multiple, self.edges = basis, y, multiple, np.append(0, np.cumsum(sizes))
        self.runs = [slice(*ends) for ends in pairwise(self.edges.tolist())]
        self.fitting = 1 - np.eye(len(sizes))  # (fits, runs)
        self.fitting[0] = 1
        self.counts = (self.fitting @ sizes).astype(int)
        self.grams = np.array([basis[:, run] @ basis[:, run].T for run in self.runs])

    def summed(self, by_run: Floats) -> Floats:
        """(runs, ...) -> (fits, ...)."""
        return (self.fitting @ by_run.reshape(len(by_run), -1)).reshape(by_run.shape)

    def fits(self, sizes: list[int]) -> Floats | None:
        """(fits, candidates, columns), for candidates of so many leading columns, ascending. None if unsuited."""
        found, plain = np.zeros((len(self.runs), len(sizes), len(self.basis))), self.basis @ self.y
        squares, width = np.vecdot(self.basis.T, self.basis.T), len(self.basis)
        correction, length = np.zeros(width), 0.0
        for at, size in reversed(list(enumerate(sizes))):
            for dropped in self.basis[size:width]:
                squares -= dropped * dropped
            is_alike = np.linalg.norm(plain[size:width]) < _ALIKE * length
            try:
                reference = _Reference.near(self, (plain + correction * is_alike)[:size])
                found[:, at, :size] = reference.fits(np.sqrt(np.abs(squares)))
            except _Unsuited:
                return None
            correction, length, width = found[0, at] - plain, reference.length, size
        return found


class _Reference:
    """One pass over the rows. For each fit: XᵀX and Xᵀr of the rows within the bend, and Xᵀ sign(r) of the rest."""

    def __init__(self, rows: Folded, coefficients: Floats) -> None:
        pulse()
        self.rows, self.coefficients, size = rows, coefficients, len(coefficients)
        self.basis = basis = rows.basis[:size]
        self.residuals = rows.y - coefficients @ basis
        self.sizes = np.abs(self.residuals)
        self.median = float(np.partition(self.sizes, len(rows.y) // 2)[len(rows.y) // 2])
        self.bend, self.length = rows.multiple * self.median, self.median * len(rows.y) ** 0.5
        if not self.median > _LEAST_MEDIAN * self.sizes.max():
            raise _Unsuited
        far = np.flatnonzero(self.sizes > self.bend)
        beyond, clipped = basis.take(far, axis=1), self.residuals.clip(-self.bend, self.bend)
        signs, parts = np.sign(clipped[far]), [slice(*ends) for ends in pairwise(far.searchsorted(rows.edges).tolist())]
        lost = np.array([beyond[:, part] @ beyond[:, part].T for part in parts])
        self.grams = rows.summed(rows.grams[:, :size, :size] - lost)
        self.pulls = rows.summed(np.array([beyond[:, part] @ signs[part] for part in parts]))
        scores = rows.summed(np.array([basis[:, run] @ clipped[run] for run in rows.runs]))
        self.scores = scores - self.bend * self.pulls
        try:
            np.linalg.cholesky(self.grams - _LEAST_SHARE * np.eye(size))
        except np.linalg.LinAlgError:
            raise _Unsuited from None
        self.steps, slopes = np.linalg.solve(self.grams, np.stack([scores, self.pulls], axis=2)).transpose(2, 0, 1)
        if rows.multiple * np.linalg.norm(slopes[0]) > _STEEPEST * len(rows.y) ** 0.5:
            raise _Unsuited

    @classmethod
    def near(cls, rows: Folded, coefficients: Floats) -> "_Reference":
        """No further from the fit to all rows than the folds' fits are."""
        for _ in range(_MOST_REFERENCES):
            found = cls(rows, coefficients)
            if np.linalg.norm(found.steps[0]) <= max(_longest(found.steps - found.steps[0]) / 2, found.median / 2):
                return found
            coefficients = coefficients + found.steps[0]
        raise _Unsuited

    def fits(self, lengths: Floats) -> Floats:
        """`lengths` are the rows' |x|."""
        reach, margin = 1.25 * _longest(self.steps) + 0.1 * self.median, 2 * self.median / len(lengths) ** 0.5
        for _ in range(_MOST_WIDENINGS):
            if not (bands := _Bands(self, reach * lengths, margin)).holds_medians:
                margin *= 4
                continue
            steps, medians = bands.solved()
            moved, shifted = _longest(steps), float(np.abs(medians - self.median).max())
            if moved <= reach and shifted <= margin:
                return np.asarray(self.coefficients + steps)
            reach, margin = max(reach, 1.5 * moved), max(margin, 2 * shifted)
        raise _Unsuited


class _Bands:
    """The rows that might cross the bend or the median, if each moves by its `reach` and the median by `margin`."""

    def __init__(self, reference: _Reference, reach: Floats, margin: float) -> None:
        rows, self.reference = reference.rows, reference
        above = reference.sizes - reference.median
        middle = np.flatnonzero(np.abs(above) <= reach + margin)
        below = np.flatnonzero(above < -(reach + margin))
        bent = np.flatnonzero(np.abs(reference.sizes - reference.bend) <= reach + rows.multiple * margin)
        self.middle, self.bent = (
            (reference.basis.take(own, axis=1), reference.residuals[own], rows.fitting.repeat(_by_run(own, rows), 1))
            for own in (middle, bent)
        )
        self.unfitted = np.where(self.middle[2], 0, np.inf)
        self.signs = np.sign(self.bent[1]) * (reference.sizes[bent] > reference.bend)
        lower = (rows.fitting @ _by_run(below, rows)).astype(int)
        self.ranks = np.column_stack([rows.counts - 1, rows.counts]) // 2 - lower[:, None]
        self.holds_medians = self.ranks.min() >= 0 and np.all(self.ranks[:, 1] < self.middle[2].sum(axis=1))

    def solved(self) -> tuple[Floats, Floats]:
        """Each fit's step from the reference, and its median."""
        reference, multiple, steps = self.reference, self.reference.rows.multiple, self.reference.steps
        for count in range(_MOST_STEPS):
            medians, gradients = self._medians(steps)
            bends = multiple * medians
            level, slopes = self._line(steps, bends)
            moves = level + bends[:, None] * slopes - steps
            if count < _NEWTON_STEPS or count % 2:  # plain steps between them break a cycle
                gain = multiple / np.maximum(1 - multiple * np.vecdot(gradients, slopes), 0.3)
                moves += slopes * (gain * np.vecdot(gradients, moves))[:, None]
            steps = steps + moves
            if _longest(moves) <= _SETTLED * reference.length:
                return steps, medians
        raise _Unsuited

    def _medians(self, steps: Floats) -> tuple[Floats, Floats]:
        """With their gradients."""
        basis, residuals, _ = self.middle
        residuals, fits = residuals - steps @ basis, np.arange(len(steps))[:, None]
        sizes = np.abs(residuals) + self.unfitted
        middles = np.sort(sizes)[fits, self.ranks]
        places = (sizes[:, None] == middles[..., None]).argmax(axis=2)
        return middles.sum(axis=1) / 2, (np.sign(residuals[fits, places])[:, None] @ basis.T[places])[:, 0] / -2

    def _line(self, steps: Floats, bends: Floats) -> Floats:
        """While no row crosses the bend, the step is a line in it: this is its level and its slope."""
        (basis, residuals, fitting), reference = self.bent, self.reference
        moved = residuals - steps @ basis
        signs = np.sign(moved) * (np.abs(moved) > bends[:, None])
        turned = (signs - self.signs) * fitting
        crossed = np.flatnonzero(turned.any(axis=0))
        basis, turned = basis[:, crossed], turned[:, crossed]
        left = basis * (turned * (signs[:, crossed] + self.signs[crossed]))[:, None]  # |new| - |old|, for signs
        sides = reference.scores - left @ residuals[crossed], reference.pulls + turned @ basis.T
        try:
            return np.linalg.solve(reference.grams - left @ basis.T, np.stack(sides, axis=2)).transpose(2, 0, 1)
        except np.linalg.LinAlgError:
            raise _Unsuited from None


def _by_run(places: Ints, rows: Folded) -> Ints:
    return np.diff(places.searchsorted(rows.edges))


def _longest(steps: Floats) -> float:
    return float(np.sqrt(np.vecdot(steps, steps).max()))
