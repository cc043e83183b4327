"""Least squares for any formula by variable projection (Golub and Pereyra's method, with Kaufman's Jacobian).

The parameters that enter linearly are solved for at every step, so that only the others need a start. Arrays are
(samples, starts, ...). Overflow is expected, and shows as an infinite SSE, so callers silence numpy.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import batches
from .form import Form, at_limits
from .marquardt import Points, Problems, Rows, minimised

_HIGHEST_LEVEL = 1e7  # as a multiple of y
_DEPENDENT = 1e-26  # a column with no more of its square than this left over follows from the earlier ones
_FEW_COLUMNS = 3  # with more, one matrix product is quicker than a pass for each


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
        slopes = self._form.split.run(self._slots, 1)
        stack = np.empty((len(slopes), *self.sse.shape, self._rows.y.shape[2]))
        for row, slope in zip(stack, slopes, strict=True):
            np.multiply(slope, self._rows.roots, out=row)
        if len(self._basis) <= _FEW_COLUMNS:
            stack = self._beyond(at_limits(stack), []).transpose(1, 2, 0, 3)
        else:
            units = np.stack(np.broadcast_arrays(*(c * np.sqrt(inverse)[..., None] for c, inverse in self._basis)), 2)
            stack = at_limits(stack).transpose(1, 2, 0, 3)
            stack = stack - stack @ units.mT @ units
        return np.concatenate([stack @ stack.mT, stack @ self.residuals[..., None]], axis=3)


class _Projected(Problems):
    def __init__(self, form: Form, rows: Rows) -> None:
        self.form, self.rows, self.moving = form, rows, form.nonlinear
        self.bounds = (form.low[self.moving], form.high[self.moving]) if form.is_bounded else None
        lightest = rows.roots.min(axis=2, where=rows.roots > 0, initial=1)
        self._highest = _HIGHEST_LEVEL * np.abs(rows.y).max(axis=2) / lightest

    def allowed(self, values: Floats) -> Floats:
        return self.form.allowed(values) if self.form.is_constrained else values

    def at(self, values: Floats) -> _Projection:
        return _Projection(self.form, self.rows, values)

    def refuse_runaways(self, values: Floats, gain: Floats) -> None:
        """A level that dwarfs y is cancelled by another term, and would go on to fit the rounding."""
        if self.form.levels:
            gain[np.abs(values[..., self.form.levels]).max(axis=2) > self._highest] = -1

    def of(self, samples: Ints) -> "_Projected":
        return _Projected(self.form, self.rows.take(samples))


def screened(form: Form, rows: Rows, values: Floats) -> Points:
    """Each start, within its constraints and with its linear parameters solved for."""
    values = form.allowed(values)
    parts = [_Projection(form, rows, values[:, some]).sse for some in batches(values.shape[1], 8 * rows.y.size)]
    return Points(values, np.concatenate(parts, axis=1))


def descend(form: Form, rows: Rows, values: Floats, steps: int, tolerance: float) -> Points:
    """A problem stops once its next step would be under `tolerance` standard errors, or lost in rounding."""
    if not (form.nonlinear and steps):
        return screened(form, rows, values)
    return minimised(_Projected(form, rows), form.allowed(values), steps, tolerance)


def settled(form: Form, rows: Rows, starts: Floats, steps: int, tolerance: float) -> Points:
    """Linear parameters are solved for first, and only then held to their constraints."""
    found = descend(form.relaxed, rows, starts, steps, tolerance)
    if form.relaxed is form:
        return found
    return descend(form, rows, np.concatenate([found.values, starts], axis=1), 2 * steps, tolerance)
