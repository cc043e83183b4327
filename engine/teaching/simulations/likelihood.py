"""The likelihood of a line with Gaussian noise, and its maximum."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import InputError


class NoisyLine(Struct, frozen=True):
    offset: float
    slope: float
    sigma: float

    def at(self, x: Floats) -> Floats:
        return self.offset + self.slope * x

    def density(self, residuals: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * (residuals / self.sigma) ** 2) / (self.sigma * np.sqrt(2 * np.pi)))


class Likelihood(Struct, frozen=True, eq=False):
    x: Floats
    y: Floats
    line: NoisyLine
    best: NoisyLine

    def sse(self, line: NoisyLine) -> float:
        return float(np.sum((self.y - line.at(self.x)) ** 2))

    def contour(self, sse: float) -> tuple[Floats, Floats]:
        """The slopes and offsets of the lines with this error: an ellipse around the best one."""
        angles, reach = np.linspace(0, 2 * np.pi, 90), np.sqrt(max(sse - self.sse(self.best), 0) / len(self.x))
        tilts = reach * np.cos(angles) / self.x.std()
        return self.best.slope + tilts, self.best.offset + reach * np.sin(angles) - tilts * self.x.mean()

    def gradient(self) -> tuple[float, float]:
        """Of the sum of squares, in the offset and in the slope. A sum that cancels but for rounding is 0."""
        residuals = self.y - self.line.at(self.x)
        sums = np.array([residuals.sum(), residuals @ self.x])
        by_offset, by_slope = -2 * sums * (np.abs(sums) > 1e-9 * np.abs(residuals).sum())
        return float(by_offset), float(by_slope)

    def log(self, line: NoisyLine) -> float:
        return float(self.log_by_sigma(line, np.array(line.sigma)))

    def log_by_sigma(self, line: NoisyLine, sigmas: Floats) -> Floats:
        return np.asarray(-len(self.y) / 2 * np.log(2 * np.pi * sigmas**2) - self.sse(line) / (2 * sigmas**2))


def likelihood(x: Floats, y: Floats, line: NoisyLine | None = None) -> Likelihood:
    """Without a `line`, that of the maximum."""
    best = NoisyLine(*running_estimates(x, y)[:, -1].tolist())
    if not best.sigma > 1e-6 * np.std(y):
        raise InputError("The points lie on a line, so the likelihood has no maximum. Move one off it.")
    return Likelihood(x, y, line or best, best)


def running_estimates(x: Floats, y: Floats) -> Floats:
    """The maximum-likelihood offset, slope and σ from the first n rows, for every n: (3, rows). NaN below 3 rows."""
    u, v, count = x - x.mean(), y - y.mean(), np.arange(1, len(x) + 1)
    mean_u, mean_v, uu, uv, vv = np.cumsum([u, v, u * u, u * v, v * v], axis=1) / count
    spread, product = uu - mean_u**2, uv - mean_u * mean_v
    slope = product / np.where((spread > 1e-12 * uu) & (count >= 3), spread, np.nan)
    sigma = np.sqrt(np.maximum(vv - mean_v**2 - slope * product, 0))
    return np.array([y.mean() + mean_v - slope * (x.mean() + mean_u), slope, sigma])
