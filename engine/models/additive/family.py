"""The additive family, as the engine meets it. Its complexity is how many stages have been grown."""

from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import ClassVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.progress import batches
from ...base.settings import Settings
from ...data.sample import Sample, Variable
from ...linalg import evidence
from ...linalg.laws import Law, steadied
from .. import encoding
from ..carried import CARRIER_SCRIPT, Carrying
from ..family import Axis, Path
from ..predictor import Predictor
from ..remembered import remembered
from . import growth, likelihood, terms
from .growth import Stage, grow
from .likelihood import grow_by_likelihood

_STAGES = {
    "mean": "the mean",
    "lines": "the additive model with straight lines",
    "curves": "the additive model with curves",
    "products": "the additive model with products",
    "surfaces": "the additive model with surfaces",
}
_SCRIPT = """
class Additive(Carrier):
    def learn(self, x, y, weights, categories):
        stage = {{ "grow_by_likelihood(LAW, " if linked else "grow(" }}x, y, weights, categories)[self.complexity]
        return lambda new: stage.combine(stage.columns(new))


def estimator(complexity):
    return Additive(complexity)
"""


class AdditiveFit(Predictor, Struct, frozen=True, eq=False):
    stage: Stage
    total_weight: float
    mean_weight: float

    @property
    def parameters(self) -> float:
        return self.stage.fit.parameters

    def predict(self, x: Floats) -> Floats:
        return np.concatenate([self.stage.combine(columns) for columns in _columns(self.stage, x)])

    def leverage(self, x: Floats) -> Floats:
        spreads = [((self.stage.fit.root @ columns) ** 2).sum(axis=0) for columns in _columns(self.stage, x)]
        return np.asarray(np.concatenate(spreads) / self.mean_weight + 1 / self.total_weight)


class _Stages(Path):
    def __init__(self, stages: list[Stage], sample: Sample) -> None:
        super().__init__(
            [AdditiveFit(stage, sample.total_weight, sample.total_weight / len(sample)) for stage in stages]
        )
        self._stages, self.cells = stages, sum(stage.fit.factor.size for stage in stages)
        sizes = [len(stage.means) for stage in stages]
        self.distinct = 1 + sizes.index(sizes[-1])

    def predict_all(self, x: Floats) -> Floats:
        batched = _columns(self._stages[-1], x)
        return np.hstack([[stage.combine(columns) for stage in self._stages] for columns in batched])

    def predict_fitted(self, x: Floats, rows: slice) -> Floats:
        known = [stage.fitted[rows] for stage in self._stages if stage.fitted is not None]
        return np.array(known) if known else self.predict_all(x)


def _columns(stage: Stage, x: Floats) -> Iterator[Floats]:
    return (stage.columns(x[rows]) for rows in batches(len(x), len(stage.means) // 4))


class Additive(Carrying, Settings, frozen=True, tag="additive"):
    title: ClassVar[str] = "Additive (a curve each)"
    knob: ClassVar[str] = "Up to"
    script: ClassVar[str] = CARRIER_SCRIPT + _SCRIPT
    carries: ClassVar[tuple[ModuleType, ...]] = evidence, encoding, terms, growth
    likelihood: ClassVar[tuple[ModuleType, ...]] = (likelihood,)
    method: ClassVar[str] = (
        "The model is additive: a penalised curve for each input, then products and surfaces of the pairs that need "
        "them, with each penalty set by the evidence in the rows."
    )

    @property
    def starts_at_mean(self) -> bool:
        return True

    def axis(self, variables: Sequence[Variable]) -> Axis:
        return Axis("Terms, each added to those before", tuple(_STAGES), tuple(_STAGES.values()))

    @remembered
    def fit_path(self, sample: Sample) -> Path:
        return _Stages(grow(sample.x, sample.y, sample.weights, sample.categorical()), sample)

    @remembered
    def fit_likelihood(self, sample: Sample, law: Law, /) -> Path:
        y, prior = sample.y, sample.row_weights
        stages = grow_by_likelihood(law, sample.x, y, prior, sample.categorical())
        last = _Stages(stages, sample).predict_fitted(sample.x, slice(None))[-1]
        return _Stages(stages, replace(sample, weights=steadied(law, y, prior, last)[1]))


def pilot_of(sample: Sample, law: Law) -> Floats:
    """η at each row, for a more flexible model to start from."""
    return np.asarray(Additive().fit_likelihood(sample, law).predict_fitted(sample.x, slice(None))[-1])
