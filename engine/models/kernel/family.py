"""The kernel family. Its complexity is its smoothness: the penalty, as a multiple of the one that it learned."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Annotated, ClassVar

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.settings import Setting, Settings
from ...data.sample import Sample, Variable
from ...linalg.laws import Law, steadied
from .. import encoding
from ..additive.family import Additive, pilot_of
from ..carried import CARRIER_SCRIPT, Carrying
from ..family import Axis, Option, Path
from ..mean import Mean, flat_of, mean_of
from ..remembered import remembered
from . import covariance, learning, likelihood, posterior
from .fit import KernelFit
from .learning import Surface, learn_field
from .likelihood import surfaces_by_likelihood

_SMOOTHNESS = {100.0: "very smooth", 10.0: "smooth", 1.0: "as learned", 0.1: "rough"}
_ONLY_LEARNED = Setting("Learned smoothness only", "Try no smoother or rougher fit. It is about three times as quick.")
CHASES_OUTLIERS = (
    "A model this flexible bends to meet a far row, so its own residuals cannot say how to weigh the rows. "
    "Fit it by least squares, or choose the additive model."
)
_SCRIPT = """
{{ constant("FACTORS", family.factors) }}  # on the learned penalty


class Kernel(Carrier):
    def learn(self, x, y, weights, categories):
{% if linked %}
        stage, factors = grow_by_likelihood(LAW, x, y, weights, categories)[-1], [FACTORS[self.complexity - 1]]
        found = surfaces_by_likelihood(LAW, x, y, weights, categories, stage.combine(stage.columns(x)), factors)
        if not (found and self.complexity):
            return lambda new: np.full(len(new), flat_eta(LAW, y, weights))
        return found[0].predict
{% else %}
        field = self.complexity and learn_field(x, y, weights, categories)
        if not field:
            return lambda new: np.full(len(new), np.average(y, weights=weights))
        return field.surface(FACTORS[self.complexity - 1]).predict
{% endif %}


def estimator(complexity):
    return Kernel(complexity)
"""


class _Surfaces(Path):
    def __init__(self, sample: Sample, mean: Mean, surfaces: list[Surface], candidates: int) -> None:
        self._mean, self._surfaces, field = mean, surfaces, surfaces[0].field if surfaces else None
        fits = [KernelFit(surface, sample.total_weight / len(sample)) for surface in surfaces]
        super().__init__([mean, *fits] if fits else [mean] * (1 + candidates))
        self._has_every_row = field is not None and len(field.y) == len(sample)
        self.distinct = 1 + len(fits)
        self.cells = field.x.size + len(field.y) * (4 + 5 * len(fits)) if field else 0

    def predict_fitted(self, x: Floats, rows: slice) -> Floats:
        if not self._has_every_row:
            return self.predict_all(x)
        return np.array([self._mean.predict(x), *(each.field.unscaled(each.fitted[rows]) for each in self._surfaces)])


class Kernel(Carrying, Settings, frozen=True, tag="kernel"):
    only_learned: Annotated[bool, _ONLY_LEARNED] = False

    title: ClassVar[str] = "Kernel (Gaussian process)"
    knob: ClassVar[str] = "Smoothness"
    script: ClassVar[str] = CARRIER_SCRIPT + _SCRIPT
    carries: ClassVar[tuple[ModuleType, ...]] = encoding, covariance, posterior, learning
    likelihood: ClassVar[tuple[ModuleType, ...]] = (*Additive.carries, *Additive.likelihood, likelihood)
    method: ClassVar[str] = (
        "The model is kernel ridge regression, in which nearby rows predict each other. How near is learned for each "
        "input, by the marginal likelihood of the fitting rows."
    )
    refuses: ClassVar[Mapping[Option, str]] = {"robust": CHASES_OUTLIERS}
    is_slow: ClassVar[bool] = True

    @property
    def starts_at_mean(self) -> bool:
        return True

    @property
    def factors(self) -> list[float]:
        return [1.0] if self.only_learned else list(_SMOOTHNESS)

    def axis(self, variables: Sequence[Variable]) -> Axis:
        ticks = [_SMOOTHNESS[factor] for factor in self.factors]
        names = ["the kernel model" if tick == _SMOOTHNESS[1] else f"the {tick} kernel model" for tick in ticks]
        return Axis("Smoothness", ("mean", *ticks), ("the mean", *names))

    @remembered
    def fit_path(self, sample: Sample) -> Path:
        field = learn_field(sample.x, sample.y, sample.weights, sample.categorical())
        surfaces = [field.surface(factor) for factor in self.factors] if field else []
        return _Surfaces(sample, mean_of(sample), surfaces, len(self.factors))

    @remembered
    def fit_likelihood(self, sample: Sample, law: Law, /) -> Path:
        y, prior, pilot = sample.y, sample.row_weights, pilot_of(sample, law)
        surfaces = surfaces_by_likelihood(law, sample.x, y, prior, sample.categorical(), pilot, self.factors)
        working = replace(sample, weights=steadied(law, y, prior, pilot)[1])
        return _Surfaces(working, flat_of(sample, law), surfaces, len(self.factors))

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        return []
