"""Rows that repeat a few values of x: their means, and whether the curve misses those by more than the rows scatter."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...project.figure_style import Spread
from ..analysis import Analysis
from ..inference.model import FittedModel
from ..inference.summary import f_test
from .influence import has_influence

_FEWEST_VALUES, _MOST_VALUES = 3, 30
MOST_MEANS = 500  # values of x, where their means are asked for
_CLEAR = 0.05


class Replicates(Struct, frozen=True, eq=False):
    """One entry for each value of x, within each group."""

    inputs: Floats  # (entries, inputs)
    counts: Ints
    means: Floats
    sds: Floats  # NaN for a single row
    lack_of_fit: float  # the p-value; NaN where there is no test

    @property
    def standard_errors(self) -> Floats:
        return np.asarray(self.sds / np.sqrt(self.counts))

    def bars(self, spread: Spread) -> tuple[Floats, Floats]:
        """The ends of the mean ± one SD, or ± one standard error."""
        reach = self.sds if spread == "sd" else self.standard_errors
        return self.means - reach, self.means + reach

    @property
    def misfits(self) -> bool:
        return bool(self.lack_of_fit < _CLEAR)


def has_replicates(analysis: Analysis, most_values: int = _MOST_VALUES) -> bool:
    sample = analysis.study.sample
    if (
        analysis.project.inputs[:1] != analysis.project.ungrouped_inputs
        or sample.variables[0].kind == "category"
        or sample.gappy
    ):
        return False
    if analysis.forecast or len(np.unique(sample.x[:1000, 0])) > most_values:
        return False
    counts = np.unique(sample.x[:, 0], return_counts=True)[1]
    return _FEWEST_VALUES <= len(counts) <= most_values and bool(np.median(counts) >= 2)


def replicates_of(analysis: Analysis, most_values: int = _MOST_VALUES) -> Replicates | None:
    if not has_replicates(analysis, most_values):
        return None
    model, sample = analysis.model, analysis.model.sample
    inputs, cells, counts = np.unique(sample.x[:, ::-1], axis=0, return_inverse=True, return_counts=True)
    means = np.bincount(cells, sample.y) / counts
    with np.errstate(invalid="ignore"):
        sds = np.sqrt(np.bincount(cells, (sample.y - means[cells]) ** 2) / (counts - 1))
    return Replicates(inputs[:, ::-1], counts, means, sds, _lack_of_fit(model, cells))


def _lack_of_fit(model: FittedModel, cells: Ints) -> float:
    """The model against one with a mean for each cell, on the fitted scale."""
    if not has_influence(model):
        return np.nan
    rows = model.prepared
    means = np.bincount(cells, rows.weighed(rows.y)) / np.bincount(cells, rows.weights)
    pure = float(rows.weighed((rows.y - means[cells]) ** 2).sum())
    return f_test(model.sse, model.parameters, pure, len(means), len(rows))
