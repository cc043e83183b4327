"""A weighted average of the additive model, the kernel and boosted trees. The search sets the shares."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..base.problems import InputError
from ..base.settings import Setting, Settings
from ..data.sample import Sample, Variable
from ..linalg.laws import Law
from .additive.family import Additive
from .carried import CARRIER_SCRIPT, Carrying
from .family import Axis, Option, Path
from .kernel.family import CHASES_OUTLIERS, Kernel
from .mean import Mean, flat_of, mean_of
from .predictor import Predictor
from .trees.family import Trees

MEMBERS: dict[str, Carrying] = {"additive": Additive(), "kernel": Kernel(only_learned=True), "trees": Trees()}

_SCRIPT = """
{{ constant("SHARES", family.mix) }}


class Blend(Carrier):
    def learn(self, x, y, weights, categories):
        mean = {{ "flat_eta(LAW, y, weights)" if linked else "np.average(y, weights=weights)" }}
        members = dict.fromkeys(SHARES, lambda new: np.full(len(new), mean))
        if self.complexity:
{% if "additive" in family.mix or (linked and "kernel" in family.mix) %}
            stage = {{ "grow_by_likelihood(LAW, " if linked else "grow(" }}x, y, weights, categories)[-1]
            members["additive"] = lambda new: stage.combine(stage.columns(new))
{% endif %}
{% if "kernel" in family.mix and linked %}
            for surface in surfaces_by_likelihood(LAW, x, y, weights, categories, members["additive"](x), [1.0]):
                members["kernel"] = surface.predict
{% elif "kernel" in family.mix %}
            if field := learn_field(x, y, weights, categories):
                members["kernel"] = field.surface(1.0).predict
{% endif %}
{% if "trees" in family.mix %}
            count = {{ family.members.trees.counts[-1] }}
            grove = {{ "boost_by_likelihood(LAW, " if linked else "boost(" }}x, y, weights, categories, count)
            members["trees"] = lambda new: grove.predict(new, [len(grove.leaves)])[0]
{% endif %}
        return lambda new: sum(share * members[name](new) for name, share in SHARES.items())


def estimator(complexity):
    return Blend(complexity)
"""


def _share(member: str) -> Setting:
    meaning = "Its part in the average, in percent. The search chooses it."
    return Setting(f"{member} share", meaning, low=0, high=100, is_minor=True)


class BlendFit(Predictor, Struct, frozen=True, eq=False):
    members: list[Predictor]
    shares: Floats

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.shares @ [member.predict(x) for member in self.members])

    @property
    def parameters(self) -> float:
        return float(self._mixed([np.array(member.parameters) for member in self.members]))

    def leverage(self, x: Floats) -> Floats:
        return self._mixed([member.leverage(x) for member in self.members])

    def _mixed(self, values: list[Floats]) -> Floats:
        """The average over those members that can tell how sure they are."""
        known = np.isfinite([member.parameters for member in self.members])
        return np.average(np.array(values)[known], 0, self.shares[known]) if known.any() else values[0]


class _Blended(Path):
    def __init__(self, mean: Mean, paths: list[Path], shares: dict[str, float]) -> None:
        self._paths, self._mean = paths, mean
        self._shares, self.cells = np.array(list(shares.values())), sum(path.cells for path in self._paths)
        members = [path.predictor(len(path.reasons) - 1) for path in self._paths]
        super().__init__([self._mean, BlendFit(members, self._shares)])

    def predict_fitted(self, x: Floats, rows: slice) -> Floats:
        return np.array([self._mean.predict(x), self._shares @ [p.predict_fitted(x, rows)[-1] for p in self._paths]])


class Blend(Carrying, Settings, frozen=True, tag="blend"):
    additive_share: Annotated[int, _share("Additive")] = 35
    kernel_share: Annotated[int, _share("Kernel")] = 45
    trees_share: Annotated[int, _share("Trees'")] = 20

    title: ClassVar[str] = "Blend"
    knob: ClassVar[str] = "Model"
    script: ClassVar[str] = CARRIER_SCRIPT + _SCRIPT
    method: ClassVar[str] = (
        "The model is a weighted average of an additive model, kernel ridge regression and shallow boosted trees."
    )
    refuses: ClassVar[Mapping[Option, str]] = {"robust": CHASES_OUTLIERS}
    is_slow: ClassVar[bool] = True
    smooth: ClassVar[bool] = False
    members: ClassVar[dict[str, Carrying]] = MEMBERS

    @property
    def starts_at_mean(self) -> bool:
        return True

    @property
    def mix(self) -> dict[str, float]:
        """The share of each member that has one. They sum to 1."""
        parts = self.additive_share, self.kernel_share, self.trees_share
        return {name: part / sum(parts) for name, part in zip(MEMBERS, parts, strict=True) if part}

    def axis(self, variables: Sequence[Variable]) -> Axis:
        if not self.mix:
            raise InputError("Every share of the blend is 0. Raise at least one.", "model")
        return Axis("Model", ("mean", "blend"), ("the mean", "the blend"))

    def fit_path(self, sample: Sample) -> Path:
        return _Blended(mean_of(sample), [MEMBERS[name].fit_path(sample) for name in self.mix], self.mix)

    def fit_likelihood(self, sample: Sample, law: Law, /) -> Path:
        """The average is of η."""
        paths = [MEMBERS[name].fit_likelihood(sample, law) for name in self.mix]
        return _Blended(flat_of(sample, law), paths, self.mix)

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        return [f"{share:.0%} {name}" for name, share in self.mix.items()] if complexity else []

    def modules(self, linked: bool) -> tuple[ModuleType, ...]:
        return tuple(module for name in self.mix for module in MEMBERS[name].modules(linked))
