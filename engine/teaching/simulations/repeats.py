"""Many samples from one generator, with every polynomial degree fitted to all of them at once."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from numpy.polynomial.legendre import legvander

from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.synthetic import Synthetic

MOST_ROWS = 1_000
MOST_DEGREE = 15
_CELLS_AT_ONCE = 150_000  # some 10 ms of work, which is how long a cancellation waits


class Repeats(Struct, frozen=True, eq=False):
    """`estimates[method, sample]` is the error that a method reported, and `truths` what it was trying to report."""

    methods: tuple[str, ...]
    estimates: Floats
    truths: Floats

    @property
    def count(self) -> int:
        return int(self.estimates.shape[1])

    def mean(self, method: int) -> float:
        return float(self.estimates[method].mean())

    def truth(self, method: int) -> float:
        return float(self.truths[method].mean())

    def bias(self, method: int) -> float:
        """As a share of the true error; positive is pessimistic."""
        return self.mean(method) / self.truth(method) - 1

    def spread(self, method: int) -> float:
        return float(self.estimates[method].std())

    def extended(self, estimates: Floats, truths: Floats) -> "Repeats":
        return Repeats(self.methods, np.hstack([self.estimates, estimates]), np.hstack([self.truths, truths]))

    @classmethod
    def none(cls, methods: tuple[str, ...]) -> "Repeats":
        return cls(methods, np.empty((len(methods), 0)), np.empty((len(methods), 0)))


def check_size(source: Synthetic, degree: int, fitting_rows: int) -> None:
    if source.rows > MOST_ROWS or degree > MOST_DEGREE:
        raise InputError(f"This simulation takes up to {MOST_ROWS:,} rows and degree {MOST_DEGREE}. Use less of each.")
    if fitting_rows <= degree:
        raise InputError(f"Degree {degree} cannot be fitted to {fitting_rows} rows. Lower the degree, or add rows.")
    if source.noise < 1e-6:
        raise InputError("This simulation needs noise. Raise it above 0.")


def batches(total: int, cells_each: int) -> Iterator[int]:
    """How many samples to take at a time."""
    size = max(1, _CELLS_AT_ONCE // cells_each)
    return (min(size, total - start) for start in range(0, total, size))


def noisy(source: Synthetic, x: Floats, random: np.random.Generator) -> Floats:
    return np.asarray(source.true_values(x.ravel()).reshape(x.shape) + source.noise * random.standard_normal(x.shape))


def draw(source: Synthetic, samples: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """x and y, each (samples, rows)."""
    x = random.uniform(source.low, source.high, (samples, source.rows))
    return x, noisy(source, x, random)


def basis(x: Floats, low: float, high: float, degree: int) -> Floats:
    """(..., rows) -> (..., rows, degree + 1). Legendre polynomials are well conditioned on evenly spread x."""
    return np.asarray(legvander((2 * x - low - high) / (high - low), degree))


def nested_weights(matrix: Floats, y: Floats) -> Floats:
    """(samples, rows, terms) and (samples, rows) -> (samples, terms, degrees).

    R is triangular, so the fit to the first d columns has weights R⁻¹[:, :d] · (Qᵀy)[:d]: a cumulative sum.
    """
    with_y = np.concatenate([matrix, y[..., None]], axis=-1)  # the last column of its R is Qᵀy
    triangle = np.asarray(np.linalg.qr(with_y, mode="r"))[..., : matrix.shape[-1], :]
    return np.cumsum(np.linalg.inv(triangle[..., :-1]) * triangle[..., None, :, -1], axis=-1)


def errors(matrix: Floats, y: Floats, weights: Floats) -> Floats:
    """The MSE of each degree on these rows: (samples, degrees)."""
    return np.asarray(np.mean((matrix @ weights - y[..., None]) ** 2, axis=-2))


def true_errors(source: Synthetic, weights: Floats) -> Floats:
    """The expected squared error of each degree on new rows: (samples, degrees)."""
    matrix = basis(source.quadrature()[0], source.low, source.high, weights.shape[-2] - 1)
    return source.true_mse(np.swapaxes(weights, -1, -2) @ matrix.T)
