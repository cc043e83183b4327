"""The effects of inputs whose future is known, and of a yearly cycle that is no whole number of steps."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, Ints

_MOST_HARMONICS = 10
_FEWEST_CYCLES = 1.3
_SPARE_STEPS = 4  # beyond the number of coefficients


@dataclass(frozen=True, eq=False)
class Regression:
    cycle: float
    waves: Floats  # the coefficients of each harmonic's sine and cosine
    effects: Floats  # of the inputs
    covariance: Floats  # of those
    freedom: int = 0

    @classmethod
    def of_nothing(cls, inputs: int) -> "Regression":
        return cls(1.0, np.zeros(0), np.zeros(inputs), np.full((inputs, inputs), np.nan))

    def scaled(self, factor: float) -> "Regression":
        waves, effects = factor * self.waves, factor * self.effects
        return replace(self, waves=waves, effects=effects, covariance=factor**2 * self.covariance)

    def swing(self, steps: Ints) -> Floats:
        return fourier_terms(steps, self.cycle, len(self.waves) // 2) @ self.waves


def fourier_terms(steps: Ints, cycle: float, harmonics: int) -> Floats:
    turns = np.exp(2j * np.pi * steps / cycle)[:, None].repeat(harmonics, axis=1).cumprod(axis=1)
    return np.asarray(turns.view(float))


def harmonic_regression(z: Floats, weights: Floats, inputs: Floats, season: int, cycle: float) -> Regression:
    """Feasible generalised least squares of one series on a line, the inputs (steps, inputs) and Fourier terms.

    The errors are AR(1), by Cochrane and Orcutt (1949), or the wandering of a random walk would pass for an effect.
    The season is a random effect, by the partial demeaning of Fuller and Battese (1973), so that an offer which
    mostly falls in December is not credited with December. BIC chooses the number of harmonics.
    """
    steps, count = np.arange(len(z)), inputs.shape[1]
    pairs = np.flatnonzero(weights[1:] * weights[:-1]) + 1
    harmonics = min(_MOST_HARMONICS, int(cycle / 4), len(pairs) // 12) if len(z) >= _FEWEST_CYCLES * cycle else 0
    varying = np.flatnonzero(np.ptp(inputs[weights > 0], axis=0))
    fixed = 2 + len(varying)
    if len(pairs) < fixed + 2 * harmonics + _SPARE_STEPS or not (harmonics or len(varying)):
        return Regression.of_nothing(count)
    sizes = inputs[weights > 0][:, varying].std(axis=0)
    standard = (inputs[:, varying] - inputs[weights > 0][:, varying].mean(axis=0)) / sizes
    waves = fourier_terms(steps, cycle or 1.0, harmonics)
    table = np.column_stack([np.ones(len(z)), steps / len(z), standard, waves, z])
    points = pairs % season
    repeats = np.maximum(np.bincount(points, minlength=season), 1)

    correlation, demeaning = 0.0, 0.0
    for _ in range(4):
        whitened = table[pairs] - correlation * table[pairs - 1]
        if demeaning:
            sums = np.array([np.bincount(points, column, season) for column in whitened.T])
            whitened -= demeaning * (sums / repeats).T[points]
        whitened *= np.sqrt(weights[pairs, None])
        gram = whitened.T @ whitened
        gram[np.diag_indices_from(gram)] += 1e-9 * len(pairs)  # inputs may repeat each other
        residuals = table @ np.append(-np.linalg.solve(gram[:-1, :-1], gram[:-1, -1]), 1)
        shape = demeaning * np.bincount(points, residuals[pairs], season) / repeats
        irregular = residuals - shape[steps % season]
        correlation = np.clip(
            irregular[pairs] @ irregular[pairs - 1] / (irregular[pairs] @ irregular[pairs] + 1e-20), 0, 0.99
        )
        demeaning = _demeaning(residuals[pairs] - correlation * residuals[pairs - 1], points, repeats)

    factor = np.linalg.cholesky(gram)
    nested = np.arange(fixed, table.shape[1], 2)
    left = np.cumsum(factor[-1, ::-1] ** 2)[::-1][nested]
    best = np.argmin(len(pairs) * np.log(left) + nested * np.log(len(pairs)))
    size = int(nested[best])
    inverse = np.linalg.inv(gram[:size, :size])
    found, freedom = inverse @ gram[:size, -1], max(len(pairs) - size - round(demeaning * (season - 1)), 1)
    effects, covariance = np.zeros(count), np.full((count, count), np.nan)
    effects[varying] = found[2:fixed] / sizes
    covariance[np.ix_(varying, varying)] = inverse[2:fixed, 2:fixed] * left[best] / freedom / np.outer(sizes, sizes)
    return Regression(cycle or 1.0, found[fixed:], effects, covariance, freedom)


def _demeaning(residuals: Floats, points: Ints, repeats: Ints) -> float:
    """1 − 1/√F, for the F statistic of the season."""
    season = len(repeats)
    if season == 1 or len(points) < season + _SPARE_STEPS:
        return 0.0
    centred = residuals - residuals.mean()
    shape = np.bincount(points, centred, season) / repeats
    between, within = repeats @ shape**2 / (season - 1), np.sum((centred - shape[points]) ** 2) / (len(points) - season)
    return float(np.clip(1 - np.sqrt(within / (between + 1e-20)), 0, 0.999))
