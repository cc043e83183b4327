"""A yes or no, or a count, for a family that chooses its own terms and penalties from the rows.

Reweighting such a family until it settles is slow, and can run away: a fit that meets its own rows too well is handed
a working response that lies further out still. So the additive model, which seldom does that, is reweighted for a few
rounds as a pilot, and the family takes one step of Fisher scoring from there (Bickel's one-step estimator).
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.sample import Sample, Variable
from ...linalg.one_step import levelling, pilot, steadied
from ..additive.family import Additive
from ..family import Family, Path
from ..predictor import Levels, Predictor
from ..shifted import Offset
from .deviance import Deviance


def one_step_path(loss: Deviance, family: Family, sample: Sample) -> Path:
    def additive(response: Floats, weights: Floats) -> Floats:
        return np.asarray(_fitted(Additive().fit_path(replace(sample, y=response, weights=weights)), sample)[-1])

    y, prior = sample.y, sample.row_weights
    response, weights = steadied(loss, y, prior, pilot(loss, y, prior, additive))
    path = family.fit_path(replace(sample, y=response, weights=weights))
    return _Levelled(path, levelling(loss, y, prior, np.nan_to_num(_fitted(path, sample))))


def _fitted(path: Path, sample: Sample) -> Floats:
    return path.predict_fitted(sample.x, slice(None))


class _Levelled(Path):
    def __init__(self, path: Path, levels: Floats) -> None:
        self._path, self._levels = path, levels
        self.reasons, self.cells, self.distinct = path.reasons, path.cells, path.distinct

    def predictor(self, complexity: int) -> Predictor:
        return Raised(self._path.predictor(complexity), float(self._levels[complexity]))

    def predict_all(self, x: Floats) -> Floats:
        return self._path.predict_all(x) + self._levels[:, None]

    def predict_fitted(self, x: Floats, rows: slice) -> Floats:
        return self._path.predict_fitted(x, rows) + self._levels[:, None]


class Raised(Predictor, Struct, frozen=True, eq=False):
    inner: Predictor
    by: float

    def predict(self, x: Floats) -> Floats:
        return self.inner.predict(x) + self.by

    @property
    def parameters(self) -> float:
        return self.inner.parameters

    def leverage(self, x: Floats) -> Floats:
        return self.inner.leverage(x)

    @property
    def levels(self) -> Levels | None:
        if (levels := self.inner.levels) is None:
            return None
        return replace(levels, fits={code: Offset(fit, self.by) for code, fit in levels.fits.items()})

    @property
    def typical(self) -> Predictor:
        return self if self.inner.levels is None else Raised(self.inner.typical, self.by)

    def reads(self, variables: Sequence[Variable]) -> list[int]:
        return self.inner.reads(variables)
