"""A yes or no, or a count, for a penalised family with no `fit_likelihood`, such as one that is shifted by group.

Reweighting it until it settles is slow, and can run away: a fit that meets its own rows too well is handed a working
response that lies further out still. So it takes one step of Fisher scoring from the additive model.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.sample import Sample, Variable
from ...linalg.laws import levelling, steadied
from ..additive.family import pilot_of
from ..family import Family, Path
from ..predictor import Levels, Predictor
from ..shifted import Offset
from .deviance import Deviance


def one_step_path(loss: Deviance, family: Family, sample: Sample) -> Path:
    y, prior = sample.y, sample.row_weights
    response, weights = steadied(loss, y, prior, pilot_of(sample, loss))
    path = family.fit_path(replace(sample, y=response - response.mean(), weights=weights))  # η has no floor at 0
    eta = np.nan_to_num(path.predict_fitted(sample.x, slice(None)))
    return _Levelled(path, levelling(loss, y, prior, eta))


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
