"""Polynomials that are orthonormal on the data, by the Arnoldi process.

Each column is the last one multiplied by x and orthogonalised twice. Raw powers of a year lose every digit by
degree 6; these columns lose almost none at degree 40.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ..arrays import Bools, Floats, Ints
from .terms import Expansion, Frame, in_frame, powers_of, times_line

# A new direction this much shorter than the vector it came from is rounding error.
BREAKDOWN = 1e-14
# Values far outside the fitting rows are capped here, so that they cannot turn other rows into NaN.
CEILING = 1e140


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


def arnoldi(
    times_x: Callable[[Floats], Floats], start: Floats, fitting: Bools, size: int
) -> tuple[Floats, Floats, Ints]:
    """Orthonormalise start, x·start, x²·start, ... on several subsets of the same entries at once.

    `fitting` is (subsets, entries). Entries outside a subset take no part in its inner products but follow the
    same recurrence, so they receive its polynomials' values. Returns the bases (subsets, size, entries), the
    recurrences (subsets, size, size - 1), and how many columns each subset could determine.
    """
    mask = fitting.astype(float)
    basis = np.empty((len(mask), size, len(start)))
    recurrence = np.zeros((len(mask), size, size - 1))
    basis[:, 0] = start / np.sqrt(mask @ start**2)[:, None]
    for step in range(size - 1):
        known = basis[:, : step + 1]
        vector = times_x(basis[:, step])
        for _ in range(2):
            overlap = (known @ (vector * mask)[:, :, None]).transpose(0, 2, 1)
            vector -= (overlap @ known)[:, 0]
            recurrence[:, : step + 1, step] += overlap[:, 0]
        inside = vector * mask
        length = np.sqrt(np.einsum("ij,ij->i", inside, inside))
        recurrence[:, step + 1, step] = length
        vector /= np.maximum(length, 1e-100)[:, None]
        np.clip(vector, -CEILING, CEILING, out=basis[:, step + 1])
    lengths = np.diagonal(recurrence, -1, 1, 2)
    sound = lengths > BREAKDOWN * np.linalg.norm(recurrence, axis=1)
    return basis, recurrence, 1 + np.cumprod(sound, axis=1).sum(axis=1)


@dataclass(frozen=True, eq=False)
class OrthogonalPowers:
    """Polynomials of degree 1 and up in one input, each with mean square 1 on the fitting rows.

    Through the origin, the recurrence starts from x / `origin_scale`, not from 1, so no column has a constant.
    """

    input: int
    centre: float
    scale: float
    recurrence: Floats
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
        for step in range(len(basis) - 1):
            overlap = self.recurrence[: step + 1, step] @ basis[: step + 1]
            basis[step + 1] = (u * basis[step] - overlap) / self.recurrence[step + 1, step]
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


def possible_degree(x: Floats, degree: int, intercept: bool) -> int:
    """The highest degree, up to `degree`, that these values of x can determine."""
    return len(distinct_values(x, degree + 1)) - 1 if intercept else len(distinct_values(x[x != 0], degree))


def learn_powers(
    x: Floats, index: int, degree: int, intercept: bool, step: int | None = None
) -> tuple[OrthogonalPowers, Floats]:
    """The polynomials, and their columns on these rows. At a far point those beat the recurrence for accuracy."""
    values = x[:, index]
    degree = possible_degree(values, degree, intercept)
    if not degree:
        return OrthogonalPowers(index, 0.0, 1.0, np.zeros((1, 0))), np.empty((len(x), 0))
    centre, scale = unit_range(values)
    u = (values - centre) / scale
    origin_scale = None if intercept else float(np.sqrt(np.mean(values**2)))
    start = np.ones(len(x)) if intercept else values
    basis, recurrence, (size,) = arnoldi(lambda v: u * v, start, np.ones((1, len(x)), bool), degree + intercept)
    part = OrthogonalPowers(index, centre, scale, recurrence[0, :size, : size - 1], origin_scale, step)
    return part, basis[0, int(intercept) : size].T * np.sqrt(len(x))
