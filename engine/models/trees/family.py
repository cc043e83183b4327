"""The family of boosted trees. Its complexity is how many there are."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import ClassVar

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.progress import batches
from ...base.settings import Settings
from ...data.sample import Sample, Variable
from ...linalg.laws import Law
from ..carried import CARRIER_SCRIPT, Carrying
from ..family import Axis, Option, Path
from ..kernel.family import CHASES_OUTLIERS
from ..predictor import Predictor
from ..remembered import remembered
from . import boosting, likelihood
from .boosting import Grove, boost
from .likelihood import boost_by_likelihood

COUNTS = [0, 10, 25, 50, 100, 200]
_SCRIPT = """
{{ constant("COUNTS", family.counts) }}  # of trees


class Trees(Carrier):
    def learn(self, x, y, weights, categories):
        count = COUNTS[self.complexity]
        grove = {{ "boost_by_likelihood(LAW, " if linked else "boost(" }}x, y, weights, categories, count)
        return lambda new: grove.predict(new, [count])[0]


def estimator(complexity):
    return Trees(complexity)
"""


class TreesFit(Predictor, Struct, frozen=True, eq=False):
    grove: Grove
    count: int

    def predict(self, x: Floats) -> Floats:
        return np.asarray(_predictions(self.grove, x, [self.count])[0])


class _Counts(Path):
    def __init__(self, grove: Grove) -> None:
        super().__init__([TreesFit(grove, count) for count in COUNTS])
        self._grove, self.cells = grove, grove.leaves.size + sum(each.edges.size for each in grove.inputs)

    def predict_all(self, x: Floats) -> Floats:
        return _predictions(self._grove, x, COUNTS)


def _predictions(grove: Grove, x: Floats, counts: list[int]) -> Floats:
    return np.hstack([grove.predict(x[rows], counts) for rows in batches(len(x), len(grove.leaves) // 2)])


class Trees(Carrying, Settings, frozen=True, tag="trees"):
    title: ClassVar[str] = "Boosted trees"
    knob: ClassVar[str] = "Trees"
    script: ClassVar[str] = CARRIER_SCRIPT + _SCRIPT
    carries: ClassVar[tuple[ModuleType, ...]] = (boosting,)
    likelihood: ClassVar[tuple[ModuleType, ...]] = (likelihood,)
    method: ClassVar[str] = (
        "The model is a sum of shallow trees, each fitted by least squares to what the ones before it missed."
    )
    refuses: ClassVar[Mapping[Option, str]] = {"robust": CHASES_OUTLIERS}
    is_slow: ClassVar[bool] = True
    smooth: ClassVar[bool] = False
    counts: ClassVar[list[int]] = COUNTS

    @property
    def starts_at_mean(self) -> bool:
        return True

    def axis(self, variables: Sequence[Variable]) -> Axis:
        names = ("the mean", *(f"the model of {count} trees" for count in COUNTS[1:]))
        return Axis("Number of trees", tuple(map(str, COUNTS)), names)

    @remembered
    def fit_path(self, sample: Sample) -> Path:
        return _Counts(boost(sample.x, sample.y, sample.weights, sample.categorical(), COUNTS[-1]))

    @remembered
    def fit_likelihood(self, sample: Sample, law: Law, /) -> Path:
        rows = sample.x, sample.y, sample.row_weights
        return _Counts(boost_by_likelihood(law, *rows, sample.categorical(), COUNTS[-1]))
