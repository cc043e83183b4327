"""A family fitted by group: one shape with an offset for each level of a category, or a curve for each."""

from functools import cached_property
from typing import Literal, cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.progress import pulse
from ..base.wording import quoted
from ..data.sample import Sample
from ..linalg.singular import thin_svd
from .categories import Indicators, learn_indicators
from .curves.fit import CurveFit
from .family import UNDETERMINED, Estimated, Family, JoinedPath, Path, Predictor
from .linear import LinearFit
from .steps import Selected, Without, transformed

Grouping = Literal["common", "shifted", "separate"]
MOST_GROUPS = 50
_MOST_STEPS, _SETTLED, _SINGULAR = 50, 1e-10, 1e-9


class Separate(Struct, frozen=True, eq=False):
    """A level that the fitting rows lacked is predicted by the curve through them all."""

    group: int  # the input that holds the levels
    others: Selected
    fits: dict[int, Estimated]
    pooled: Estimated | None

    is_penalised = False

    @property
    def parameters(self) -> float:
        return sum(fit.parameters for fit in self.fits.values())

    def predict(self, x: Floats) -> Floats:
        return self._each("predict", x)

    def leverage(self, x: Floats) -> Floats:
        return self._each("leverage", x)

    def _each(self, method: str, x: Floats) -> Floats:
        found, codes, rest = np.full(len(x), np.nan), x[:, self.group], self.others.apply(x)
        for code in np.unique(codes[~np.isnan(codes)]):
            if fit := self.fits.get(int(code), self.pooled):
                found[codes == code] = getattr(fit, method)(rest[codes == code])
        return found


class Shifted(Struct, frozen=True, eq=False, dict=True):
    others: Selected
    shape: Estimated
    levels: Indicators  # the first level has no column if the shape has a constant of its own
    offsets: Floats
    sample: Sample

    is_penalised = False

    @property
    def parameters(self) -> float:
        return int(self._root.shape[1])

    def predict(self, x: Floats) -> Floats:
        return self.shape.predict(self.others.apply(x)) + self.levels.columns(x, len(self.offsets)) @ self.offsets

    def leverage(self, x: Floats) -> Floats:
        return np.asarray(((self._slopes(x) @ self._root) ** 2).sum(axis=1))

    def step(self) -> Floats:
        """Gauss and Newton's step for the offsets, allowing for how the shape will follow them."""
        sample = self.sample
        gradient = sample.weighed(sample.y - self.predict(sample.x)) @ self._slopes(sample.x)
        return np.asarray(self._root @ (gradient @ self._root))[len(gradient) - len(self.offsets) :]

    def _slopes(self, x: Floats) -> Floats:
        return np.hstack([_slopes(self.shape, self.others.apply(x)), self.levels.columns(x, len(self.offsets))])

    @cached_property
    def _root(self) -> Floats:
        """σ² · root · rootᵀ is the covariance of the shape's parameters and the offsets."""
        slopes = self._slopes(self.sample.x) * np.sqrt(self.sample.weighed(np.ones(len(self.sample))))[:, None]
        sizes = np.linalg.norm(slopes, axis=0) + 1e-300
        _, singular, right = thin_svd(slopes / sizes)
        kept = singular > _SINGULAR * singular.max(initial=0)
        return np.asarray(right[kept].T / singular[kept] / sizes[:, None])


def grouped_path(name: str, grouping: Grouping, family: Family, sample: Sample) -> Path:
    others = Without(name).learn(sample)
    group = next(index for index in range(len(sample.variables)) if index not in others.kept)
    rest = transformed(sample, others)
    pooled = family.fit_path(rest)
    path = _separate(family, sample, group, others, pooled) if grouping == "separate" else None
    if path is None:
        fits = [
            reason or _shifted(family.up_to(at), at, sample, group, others, pooled.predictor(at))
            for at, reason in enumerate(pooled.reasons)
        ]
        path = JoinedPath(fits, lambda: getattr(getattr(fits[0], "shape", None), "objection", None))
    path.cells, path.distinct = sample.x.size * len(path.reasons), pooled.distinct
    return path


def _separate(family: Family, sample: Sample, group: int, others: Selected, pooled: Path) -> Path:
    codes, rest, levels = sample.x[:, group], transformed(sample, others), sample.variables[group].levels
    paths = {int(code): family.fit_path(rest.take(codes == code)) for code in np.unique(codes)}

    def said_of(code: int, reason: str) -> str:
        few = "Its rows are too few for this model. Choose a simpler one, or one shape for all groups."
        return f"For {quoted(levels[code])}: {few if reason == UNDETERMINED else reason}"

    def candidate(at: int) -> Separate | str:
        for code, path in paths.items():
            if reason := path.reasons[at] or (at >= path.distinct and UNDETERMINED):
                return said_of(code, reason)
        fits = {code: cast(Estimated, path.predictor(at)) for code, path in paths.items()}
        return Separate(group, others, fits, None if pooled.reasons[at] else cast(Estimated, pooled.predictor(at)))

    def objection() -> str | None:
        return next((said_of(code, path.objection) for code, path in paths.items() if path.objection), None)

    return JoinedPath([candidate(at) for at in range(len(pooled.reasons))], objection)


def _shifted(family: Family, at: int, sample: Sample, group: int, others: Selected, start: Predictor) -> Shifted | str:
    rest = transformed(sample, others)
    slopes = _slopes(start, rest.x)
    slopes = slopes / (np.linalg.norm(slopes, axis=0) + 1e-300)
    has_constant = np.allclose(slopes @ np.linalg.lstsq(slopes, np.ones(len(rest)))[0], 1, rtol=0, atol=1e-9)
    (levels,) = (part for part in learn_indicators(sample, 0, True, not has_constant) if part.input == group)
    fit = Shifted(others, cast(Estimated, start), levels, np.zeros(len(levels.levels)), sample)
    for _ in range(1 if isinstance(start, LinearFit) else _MOST_STEPS):
        pulse()
        offsets = fit.offsets + (step := fit.step())
        path = family.fit_path(replace(rest, y=rest.y - levels.columns(sample.x, len(offsets)) @ offsets))
        if reason := path.reasons[at]:
            return reason
        fit = replace(fit, shape=cast(Estimated, path.predictor(at)), offsets=offsets)
        if np.abs(step).max(initial=0) <= _SETTLED * np.ptp(rest.y):
            break
    return fit


def _slopes(fit: Predictor, x: Floats) -> Floats:
    """(rows, parameters): how each prediction moves with each parameter."""
    if isinstance(fit, CurveFit):
        return np.nan_to_num(fit.jacobian(x)[:, fit.estimated], posinf=0, neginf=0)
    assert isinstance(fit, LinearFit)
    return np.delete(fit.design.matrix(x, fit.size), list(fit.estimate.left_out), axis=1)
