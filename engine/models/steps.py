"""Steps that prepare the inputs. Each learns a transform from the fitting rows, and applies it to any rows."""

from typing import Protocol

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.progress import batches
from ..data.sample import Sample, Variable

GIVEN, MISSING = "(given)", "(missing)"


class Transform(Protocol):
    @property
    def variables(self) -> tuple[Variable, ...]:
        """Those that it gives."""

    def apply(self, x: Floats) -> Floats: ...


class Step(Protocol):
    def learn(self, sample: Sample) -> Transform: ...

    def is_idle(self, sample: Sample) -> bool:
        """Whether it would leave all these rows as they are, whichever of them it learned from."""


class Filled(Struct, frozen=True, eq=False):
    variables: tuple[Variable, ...]
    fills: Floats  # for each input
    marked: list[int]  # the inputs that get an indicator, which comes after all the inputs

    def apply(self, x: Floats) -> Floats:
        gaps = np.isnan(x)
        filled = np.where(gaps, self.fills, x) if gaps.any() else x
        return np.vstack([filled.T, gaps.T[self.marked]]).T if self.marked else filled


class FillGaps(Struct, frozen=True):
    """A number takes its median, with an indicator if these rows have gaps in it. A category gets one more level."""

    def learn(self, sample: Sample) -> Filled:
        fills, variables, marked = sample.typical.copy(), list(sample.variables), []
        for index in sample.categorical():
            fills[index] = len(variables[index].levels)
        for index in sample.gappy:
            variable, is_category = variables[index], variables[index].kind == "category"
            variables[index] = replace(variable, levels=variable.levels + (MISSING,) * is_category, fill=fills[index])
            if not is_category:
                marked.append(index)
                variables.append(Variable(variable.name, "category", (GIVEN, MISSING), fill=1, marks_gaps=True))
        return Filled(tuple(variables), fills, marked)

    def is_idle(self, sample: Sample) -> bool:
        return not sample.gappy


class Selected(Struct, frozen=True, eq=False):
    variables: tuple[Variable, ...]
    kept: list[int]

    def apply(self, x: Floats) -> Floats:
        return x.T[self.kept].T


class Screen(Struct, frozen=True):
    """Keep the numbers and dates that are most correlated with y, and every category."""

    keep: int

    def learn(self, sample: Sample) -> Selected:
        numeric, variables = sample.numeric(), sample.variables
        if not self.is_idle(sample):
            _, products, squares = centred_sums(sample, numeric)
            numeric = [numeric[position] for position in strongest(products, squares, self.keep)]
        names = {variables[index].name for index in numeric}
        others = [i for i in sample.categorical() if not variables[i].marks_gaps or variables[i].name in names]
        kept = sorted(numeric + others)
        return Selected(tuple(variables[index] for index in kept), kept)

    def is_idle(self, sample: Sample) -> bool:
        return self.keep >= len(sample.numeric())


class Without(Struct, frozen=True):
    """Leave out the input of this name."""

    name: str

    def learn(self, sample: Sample) -> Selected:
        kept = [index for index, variable in enumerate(sample.variables) if variable.name != self.name]
        return Selected(tuple(sample.variables[index] for index in kept), kept)

    def is_idle(self, sample: Sample) -> bool:
        return False


def transformed(sample: Sample, transform: Transform) -> Sample:
    x = transform.apply(sample.x)
    return sample if x is sample.x else replace(sample, variables=transform.variables, x=x)


def centred_sums(sample: Sample, numeric: list[int]) -> Floats:
    """Three rows: each input's mean less its first value, then its centred sums of products with y and of squares."""
    y, sums = sample.y - sample.mean(sample.y), np.empty((3, len(numeric)))
    for batch in batches(len(numeric), len(sample)):
        x = (sample.x[:, numeric[batch]] - sample.x[0, numeric[batch]]).T  # a constant column becomes exactly zero
        means = sample.weighed(x).sum(axis=1) / sample.total_weight
        x -= means[:, None]
        sums[:, batch] = means, x @ sample.weighed(y), np.einsum("ij,ij->i", sample.weighed(x), x)
    return sums


def strongest(products: Floats, squares: Floats, keep: int) -> Ints:
    """The positions of the `keep` largest correlations along the last axis, ascending."""
    strength = np.abs(products) / np.sqrt(np.where(squares > 0, squares, np.inf))
    # Rounded, so that columns which tie but for rounding are always taken in their own order.
    levels = np.rint(np.fmax(strength / np.maximum(strength.max(axis=-1, keepdims=True), 1e-300), 0) * 1e10)
    count = strength.shape[-1]
    ranks = np.arange(count) - levels.astype(np.int64) * count
    return np.sort(np.argpartition(ranks, min(keep, count) - 1)[..., :keep])
