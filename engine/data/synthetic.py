"""Noisy samples from a known function, so that the true error can be shown."""

from functools import cache, cached_property

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.problems import InputError
from ..base.seeds import Stream, generator
from ..base.settings import MAX_SEED
from .formulas.parser import parse_formulas
from .formulas.syntax import Formula
from .table import Table

TRUTHS = {
    "Line": "1 + 2*x",
    "Cubic": "4*x^3 - 2*x",
    "Sine": "sin(pi*x)",
    "Runge's bump": "1/(1 + 25*x^2)",
    "Step": "step(x)",
}
MAX_ROWS = 10_000_000


class Synthetic(Struct, frozen=True, dict=True):
    """y = truth(x) + Gaussian noise, with x uniform from `low` to `high`."""

    truth: str = TRUTHS["Sine"]
    rows: int = 60
    noise: float = 0.25
    seed: int = 0
    low: float = -1.0
    high: float = 1.0

    @property
    def name(self) -> str:
        return next((name for name, truth in TRUTHS.items() if truth == self.truth), self.truth)

    @cached_property
    def formula(self) -> Formula:
        formulas = parse_formulas(self.truth, ["x"])
        if len(formulas) > 1:
            raise InputError("The true function is a list. Give one formula, with a point as the decimal mark.")
        return formulas[0]

    def true_values(self, x: Floats) -> Floats:
        return self.formula.values(x[:, None])

    def table(self) -> Table:
        """More rows extend the same sample, and more noise scales the same errors."""
        if not (2 <= self.rows <= MAX_ROWS and 0 <= self.noise < 1e50 and 0 <= self.seed <= MAX_SEED):
            raise InputError(f"A sample needs 2 to {MAX_ROWS:,} rows, and a noise and a seed of 0 or more.")
        if not -1e50 < self.low < self.high < 1e50:
            raise InputError("The range of x is empty. Make its start smaller than its end.")
        x = generator(self.seed, Stream.SYNTHETIC_X).uniform(self.low, self.high, self.rows)
        truth = self.true_values(np.concatenate([x, self.quadrature()[0]]))
        if not np.all(np.abs(truth) < 1e50):
            cause = f"“{self.truth}” is undefined or too large for some x from {self.low:g} to {self.high:g}."
            raise InputError(f"{cause} Change the function or the range of x.")
        noise = generator(self.seed, Stream.SYNTHETIC_NOISE).standard_normal(self.rows)
        return Table.of_numbers({"x": x, "y": truth[: self.rows] + self.noise * noise})

    def quadrature(self) -> tuple[Floats, Floats]:
        """Points and weights that average a function over the range of x."""
        nodes, weights = _unit_quadrature()
        return self.low + (self.high - self.low) * nodes, weights

    def true_mse(self, predictions: Floats) -> Floats:
        """Expected squared error on new rows, from predictions at the quadrature points: (..., points) -> (...)."""
        x, weights = self.quadrature()
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray((predictions - self.true_values(x)) ** 2 @ weights + self.noise**2)


@cache
def _unit_quadrature(panels: int = 4, order: int = 48) -> tuple[Floats, Floats]:
    """Gauss-Legendre panels: exact for squared polynomials of degree 40, and for a step in the middle."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    return ((np.arange(panels)[:, None] + (nodes + 1) / 2) / panels).ravel(), np.tile(weights, panels) / (2 * panels)
