"""Growing the additive model for a yes or no, or a count: penalised quasi-likelihood.

A stage chooses its terms from the working residuals of the one before. With those terms fixed it then alternates a
damped step of Fisher scoring with an update of the penalties.
"""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.progress import pulse
from ...linalg.evidence import Moments
from ...linalg.laws import Law, known_noise, levelling, steadied, step_shares
from .growth import CELLS_IN_A_BATCH, Growth, Stage, choosing_rows
from .terms import Term

_MOST_SCORING_ROUNDS = 12
_SMALL_MOVE = 0.1  # the weighted root mean square, in η
_SPREAD = 1.5  # of η, as a first guess


def grow_by_likelihood(law: Law, x: Floats, y: Floats, prior: Floats, categories: list[int]) -> list[Stage]:
    """As `grow`, but its stages predict η."""
    if (some := choosing_rows(len(y))) is None:
        return _ScoredGrowth(law, x, y, prior).stages(categories)
    growth = _ScoredGrowth(law, np.asfortranarray(x[some]), y[some], prior[some])
    stages = growth.stages(categories)
    response, weights = steadied(law, y, prior, _etas(stages, x)[-1])
    stages = growth.refitted(stages, x, response, weights / weights.mean())
    levels = levelling(law, y, prior, _etas(stages, x))
    return [replace(stage, centre=stage.centre + level) for stage, level in zip(stages, levels, strict=True)]


def _etas(stages: list[Stage], x: Floats) -> Floats:
    parts = np.array_split(x, len(x) * len(stages[-1].means) // CELLS_IN_A_BATCH + 1)
    return np.hstack([[stage.combine(columns) for stage in stages] for columns in map(stages[-1].columns, parts)])


class _ScoredGrowth(Growth):
    def __init__(self, law: Law, x: Floats, y: Floats, prior: Floats) -> None:
        super().__init__(x, y, prior)
        self.law, self.y, self.prior = law, y, prior
        self.scale, self.floor, self.columns = _SPREAD, -np.inf, np.empty((0, len(y)))
        self.eta: Floats | None = None  # until there are terms
        self.dispersion = self.known = known_noise(law, y, prior)
        self._reweigh(law.start(y, prior))

    def stages(self, categories: list[int]) -> list[Stage]:
        """All about the last one's means, so that its columns serve them all."""
        found = []
        for stage in super().stages(categories):
            means = self.means[: len(stage.means)]
            centre = float(stage.unscaled(np.asarray(stage.fit.coefficients @ (means - stage.means))))
            found.append(replace(stage, means=means, centre=centre))
        return found

    def _reweigh(self, eta: Floats) -> None:
        response, weights = steadied(self.law, self.y, self.prior, eta)
        self.weights, self.centre = weights / weights.mean(), float(np.average(response, weights=weights))
        self.roots, self.unit = np.sqrt(self.weights), weights.mean() * self.scale**2
        self.target = self.roots * (response - self.centre) / self.scale
        self.residuals = self.roots * (response - eta) / self.scale
        self.noise, self.least_noise = self.dispersion / self.unit, self.known / self.unit

    def _add(self, terms: list[Term], first_variances: Floats | float, rounds: int = 2) -> Stage:
        columns = [term.columns(self.columns_of) for term in terms]
        self._enlist(terms, columns)
        self.columns = np.vstack([self.columns, *columns])
        self.variances = np.append(self.variances, np.broadcast_to(first_variances, len(terms)))
        for count in range(1, _MOST_SCORING_ROUNDS + 1):
            pulse()
            self.means = self.columns @ self.weights / len(self.y)
            block = (self.columns - self.means[:, None]) * self.roots
            moments = Moments(block @ block.T, block @ self.target, float(self.target @ self.target), len(self.y))
            stage = self._solved(moments, self.means, self.centre, self.variances, self.noise, int(bool(terms)))
            eta = stage.unscaled(stage.fit.coefficients @ block / self.roots)
            level = float(levelling(self.law, self.y, self.prior, eta))
            stage = replace(stage, centre=stage.centre + level, fitted=eta + level)
            if not terms:
                break
            self.variances, self.dispersion = stage.fit.variances, stage.fit.noise * self.unit
            if self._moved_to(eta + level) < _SMALL_MOVE and count >= rounds:
                break
        return stage

    def _moved_to(self, eta: Floats) -> float:
        """Or part of the way, if that fits better. Gives the length of the whole move."""
        length = np.inf
        if self.eta is not None:
            moves = eta - self.eta
            length = float(np.sqrt(np.mean(self.weights * moves**2)))
            if length > 1:
                eta = self.eta + moves * step_shares(self.law, self.y, self.prior, self.eta, moves, lambda _: 0)
        self.eta = eta
        self._reweigh(eta)
        return length
