"""Powers of one input, as polynomials that are orthonormal on the fitting rows."""

import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.progress import pulse
from ..linalg.recurrences import lanczos, singled_out
from .terms import Expansion, Frame, in_frame, powers_of, times_line


def unit_range(x: Floats) -> tuple[float, float]:
    """A centre among the data, so a cluster keeps its digits beside a far point, and an exact power of two."""
    probe = np.sort(x[:: max(1, len(x) // 256)])
    centre = float(probe[len(probe) // 2])
    reach = max(float(x.max()) - centre, centre - float(x.min()))
    return centre, float(2.0 ** np.ceil(np.log2(reach))) if reach else 1.0


def distinct_values(x: Floats, enough: int) -> Floats:
    """The distinct values, or `enough` of them. The first few rows nearly always settle it."""
    found = np.unique(x[: 4 * enough])
    return (found if len(found) >= enough else np.unique(x))[:enough]


class Anchors(Struct, frozen=True, eq=False):
    """The polynomials at those fitted values of x where the recurrence cannot be trusted."""

    u: Floats  # ascending
    basis: Floats  # (size, values)

    @classmethod
    def of(cls, u: Floats, basis: Floats, weights: Floats) -> "Anchors | None":
        """From a basis on ascending values, each of which it holds multiplied by its weight."""
        found = singled_out(basis)
        return cls(u[found], basis[:, found] / weights[found]) if found.any() else None

    def correct(self, u: Floats, basis: Floats) -> None:
        nearest = np.minimum(self.u.searchsorted(u), len(self.u) - 1)
        rows = np.flatnonzero(self.u[nearest] == u)
        basis[:, rows] = self.basis[: len(basis), nearest[rows]]


class OrthogonalPowers(Struct, frozen=True, eq=False):
    """Polynomials of degree 1 and up in one input, each with mean square 1 on the fitting rows.

    Through the origin, the recurrence starts from x / `origin_scale`, not from 1, so no column has a constant.
    """

    input: int
    centre: float
    scale: float
    recurrence: Floats
    anchors: Anchors | None = None
    origin_scale: float | None = None
    step: int | None = None  # the complexity at which every column enters; None is each at its own degree

    @property
    def slots(self) -> list[tuple[int, int]]:
        degrees = range(1, len(self.recurrence) - self._skipped + 1)
        return [(degree if self.step is None else self.step, self.input) for degree in degrees]

    @property
    def _skipped(self) -> int:
        return int(self.origin_scale is None)

    def columns(self, x: Floats, count: int) -> Floats:
        if not count:
            return np.empty((len(x), 0))
        u = (x[:, self.input] - self.centre) / self.scale
        basis = np.empty((count + self._skipped, len(x)))
        basis[0] = 1 if self.origin_scale is None else x[:, self.input] / self.origin_scale
        latest, shares, lengths = basis[0], self.recurrence.T, self.recurrence.diagonal(-1).tolist()
        for step in range(1, len(basis)):
            vector = u * latest
            vector -= shares[step - 1, :step].dot(basis[:step])
            latest = np.divide(vector, lengths[step - 1], basis[step])
        if self.anchors:
            self.anchors.correct(u, basis)
        return basis[self._skipped :].T

    def expand(self, frame: Frame, count: int) -> list[Expansion]:
        if not count:
            return []
        line = in_frame(self.input, self.centre, self.scale, frame)
        polynomials = [[Decimal(1)]]
        if self.origin_scale is not None:
            polynomials = [list(in_frame(self.input, 0.0, self.origin_scale, frame))]
        for step in range(count + self._skipped - 1):
            *overlaps, length = map(Decimal, self.recurrence[: step + 2, step].tolist())
            latest = times_line(polynomials[step], *line)
            for overlap, earlier in zip(overlaps, polynomials, strict=True):
                for power, coefficient in enumerate(earlier):
                    latest[power] -= overlap * coefficient
            polynomials.append([coefficient / length for coefficient in latest])
        return [powers_of(self.input, polynomial) for polynomial in polynomials[self._skipped :]]


def side_by_side(parts: Sequence[OrthogonalPowers], coefficients: Floats, x: Floats) -> Floats:
    """Polynomials of one degree with an intercept, their recurrences run together: (parts, size) -> (parts, rows)."""
    size = coefficients.shape[1]
    shares = np.array([part.recurrence[:size, : size - 1].T for part in parts])
    basis = np.ones((len(parts), size, len(x)))
    with np.errstate(over="ignore", invalid="ignore"):
        u = np.array([(x[:, part.input] - part.centre) / part.scale for part in parts])
        for step in range(1, size):
            vector = u * basis[:, step - 1] - (shares[:, step - 1 : step, :step] @ basis[:, :step])[:, 0]
            np.divide(vector, shares[:, step - 1, step, None], basis[:, step])
        for part, own, values in zip(parts, u, basis, strict=True):
            if part.anchors:
                part.anchors.correct(own, values)
        return (coefficients[:, None] @ basis)[:, 0]


def possible_degree(x: Floats, degree: int, intercept: bool) -> int:
    """The highest degree, up to `degree`, that these values of x can determine."""
    return len(distinct_values(x, degree + 1)) - 1 if intercept else len(distinct_values(x[x != 0], degree))


def learn_powers(x: Floats, index: int, degree: int, intercept: bool, step: int | None = None) -> OrthogonalPowers:
    """Equal values of x are merged into one weighted entry, so that rounding cannot tell them apart."""
    pulse()
    if degree == 1 and intercept:
        return _line(x[:, index], index, step)
    values, counts = np.unique(x[:, index], return_counts=True)
    pulse()
    degree = min(degree, len(values) - 1 if intercept else int(np.count_nonzero(values)))
    if not degree:
        return OrthogonalPowers(index, 0.0, 1.0, np.zeros((1, 0)))
    centre, scale = unit_range(x[:, index])
    u, weights = (values - centre) / scale, np.sqrt(counts / len(x))
    start, origin_scale = weights, None
    if not intercept:
        largest = float(np.abs(values).max())  # divided out, so that the squares cannot underflow
        start = weights * (values / largest)
        origin_scale = largest * float(np.linalg.norm(start))
    basis, recurrence, _ = lanczos(u, start, degree + intercept)
    return OrthogonalPowers(index, centre, scale, recurrence, Anchors.of(u, basis, weights), origin_scale, step)


def _line(x: Floats, index: int, step: int | None) -> OrthogonalPowers:
    """It needs only a mean and a spread, and wide tables have hundreds."""
    centre, scale = unit_range(x)
    u = (x - centre) / scale
    u -= (mean := u.sum() / len(u))
    spread = math.sqrt(u @ u / len(u))
    return OrthogonalPowers(
        index, centre, scale, np.array([[mean], [spread]]) if spread else np.zeros((1, 0)), step=step
    )
