"""Levenberg-Marquardt with variable projection, on many problems at once.

The parameters that enter linearly are solved for at every step, so that only the others need a start (Golub and
Pereyra's method, with Kaufman's Jacobian). Arrays are (samples, starts, ...). No problem affects another: each takes
the steps that it would take alone. Overflow is expected, and shows as an infinite SSE, so callers silence numpy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import batches, pulse
from ...data.sample import Sample
from .form import Form, at_limits

_EPSILON = float(np.finfo(float).eps)
_HIGHEST_LEVEL = 1e7  # as a multiple of y
_DEPENDENT = 1e-26  # a column with no more of its square than this left over follows from the earlier ones


class Rows(Struct, frozen=True, eq=False):
    """Samples side by side, each array (samples, 1, rows). A short one repeats its first row, with no weight."""

    x: Sequence[Floats]
    y: Floats  # times `roots`
    roots: Floats  # of the weights

    @classmethod
    def of(cls, samples: Sequence[Sample], inputs: int) -> "Rows":
        shape = len(samples), 1, max(map(len, samples))
        x, y, roots = np.empty((inputs, *shape)), np.zeros(shape), np.zeros(shape)
        for at, sample in enumerate(samples):
            count, own = len(sample), sample.x.T[:inputs]
            x[:, at, 0, :count], x[:, at, 0, count:], y[at, 0, :count] = own, own[:, :1], sample.y
            roots[at, 0, :count] = 1 if sample.weights is None else np.sqrt(sample.weights / sample.weights.max())
        return cls(list(x), y * roots, roots)


class Points(NamedTuple):
    values: Floats  # (samples, starts, parameters)
    sse: Floats  # (samples, starts); infinite where the curve is undefined

    def best(self, count: int) -> "Points":
        return self.picked(np.argsort(self.sse, axis=1, kind="stable")[:, :count])

    def picked(self, starts: Ints) -> "Points":
        samples = np.arange(len(starts))[:, None]
        return Points(self.values[samples, starts], self.sse[samples, starts])


def together(parts: Sequence[Points]) -> Points:
    return Points(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True)))


class _Projection:
    """The best linear parameters for the others' values, by modified Gram-Schmidt. It writes them into `values`."""

    def __init__(self, form: Form, rows: Rows, values: Floats) -> None:
        self._form, self._rows = form, rows
        self._slots = form.split.slots([*rows.x, *values.transpose(2, 0, 1)[..., None]])
        rest, *columns = form.split.run(self._slots)
        self._basis: list[tuple[Floats, Floats]] = []
        shares: list[list[Floats]] = []
        along: list[Floats] = []
        for column in columns:
            column = column * rows.roots
            size = whole = np.vecdot(column, column)
            shares.append([])
            if self._basis:
                column = self._beyond(column, shares[-1])
                size = np.vecdot(column, column)
            self._basis.append((column, (size > _DEPENDENT * whole) / (size + 1e-300)))
        self.residuals = self._beyond(rows.y - rest * rows.roots if rest.ndim or rest else rows.y, along)
        for position in reversed(range(len(columns))):
            values[..., form.linear[position]] = along[position]
            for earlier, share in enumerate(shares[position]):
                along[earlier] = along[earlier] - share * along[position]
        self.sse = np.fmin(np.vecdot(self.residuals, self.residuals), np.full(values.shape[:2], np.inf))

    def _beyond(self, columns: Floats, shares: list[Floats]) -> Floats:
        """What the basis leaves of them. Their shares of it are added to the list."""
        for column, inverse in self._basis:
            shares.append(np.vecdot(columns, column) * inverse)
            columns = columns - shares[-1][..., None] * column
        return columns

    def normal_equations(self) -> Floats:
        """(samples, starts, nonlinear, nonlinear + 1): JᵀJ beside Jᵀr."""
        slopes = self._form.split.run(self._slots, 1)
        stack = np.empty((len(slopes), *self.sse.shape, self._rows.y.shape[2]))
        for row, slope in zip(stack, slopes, strict=True):
            np.multiply(slope, self._rows.roots, out=row)
        stack = self._beyond(at_limits(stack), []).transpose(1, 2, 0, 3)
        return np.concatenate([stack @ stack.mT, stack @ self.residuals[..., None]], axis=3)


def screened(form: Form, rows: Rows, values: Floats) -> Points:
    """Each start, within its bounds and with its linear parameters solved for."""
    values = np.minimum(np.maximum(values, form.low), form.high)
    parts = [_Projection(form, rows, values[:, some]).sse for some in batches(values.shape[1], 8 * rows.y.size)]
    return Points(values, np.concatenate(parts, axis=1))


def descend(form: Form, rows: Rows, values: Floats, steps: int, tolerance: float) -> Points:
    """A problem stops once its next step would be under `tolerance` standard errors, or lost in rounding."""
    if not (moving := form.nonlinear):
        return screened(form, rows, values)
    values = np.minimum(np.maximum(values, form.low), form.high)
    here = _Projection(form, rows, values)
    sse, normal = here.sse, here.normal_equations()
    rounding, share = 4 * _EPSILON**2 * np.vecdot(rows.y, rows.y), tolerance**2 / np.count_nonzero(rows.roots, axis=2)
    damping, identity, running = np.full(sse.shape, 1e-3), np.eye(len(moving)), sse < np.inf
    most = _HIGHEST_LEVEL * np.abs(rows.y).max(axis=2) / rows.roots.min(axis=2, where=rows.roots > 0, initial=1)
    scale = np.full((*sse.shape, len(moving)), 1e-150)
    for count in range(steps):
        pulse()
        # A parameter that has just lost its effect keeps some of its scale, or it would leap far away.
        scale = np.fmax(np.sqrt(normal.diagonal(0, 2, 3)), scale * 0.5)
        inverse = 1 / scale
        if form.is_bounded:
            at, pull = values[..., moving], normal[..., -1]
            inverse *= ~np.where(pull > 0, at >= form.high[moving], at <= form.low[moving])
        scaled = normal * inverse[..., None]
        matrix = scaled[..., :-1] * inverse[..., None, :] + damping[..., None, None] * identity
        step = np.linalg.solve(matrix, scaled[..., -1:])[..., 0]
        promised = np.vecdot(step, scaled[..., -1])
        running &= promised > share * sse + rounding
        if not running.any():
            break
        trial = values.copy()
        trial[..., moving] += step * inverse
        if form.is_bounded:
            trial = np.minimum(np.maximum(trial, form.low), form.high)
        there = _Projection(form, rows, trial)
        # Close to the optimum the SSE is too flat to show a gain, but the gradient still knows the way.
        gain = (sse - there.sse + 2 * np.sqrt(rounding * sse)) / promised
        if form.levels:  # one that dwarfs y is cancelled by another term, and would go on to fit the rounding
            gain[np.abs(trial[..., form.levels]).max(axis=2) > most] = -1
        taken = running & (gain > 0)
        damping = np.maximum(damping * np.where(gain > 0.6, 0.1, np.where(gain > 0.25, 1, 6)), 1e-14)
        if not count:  # a first step that overshoots goes straight to a damping that shortens the next
            damping[~taken] = 0.3
        if taken.all():
            values, sse, normal = trial, there.sse, there.normal_equations()
        elif taken.any():
            values, sse = np.where(taken[..., None], trial, values), np.where(taken, there.sse, sse)
            normal = np.where(taken[..., None, None], there.normal_equations(), normal)
    return Points(values, sse)
