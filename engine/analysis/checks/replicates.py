"""Rows that repeat a few values of x: their means, and whether the curve misses those by more than the rows scatter."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.wording import quoted
from ...data.phrases import p_text
from ...project.edits import with_validation
from ...project.figure_style import Spread
from ..analysis import Analysis
from ..inference.model import FittedModel
from ..inference.summary import f_test
from ..notes import Note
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
    def sentence(self) -> str:
        if np.isnan(self.lack_of_fit):
            return "There is no lack-of-fit test: it needs plain least squares, with fewer parameters than values of x."
        p = f"lack-of-fit p {'' if self.lack_of_fit < 1e-4 else '= '}{p_text(self.lack_of_fit)}"
        if self.lack_of_fit < _CLEAR:
            return f"The curve misses the means by more than the replicates scatter ({p}). Another shape may suit."
        return f"The curve passes as near the means as the replicates' scatter allows ({p})."


def has_replicates(analysis: Analysis, most_values: int = _MOST_VALUES) -> bool:
    sample = analysis.study.sample
    if len(analysis.project.ungrouped_inputs) > 1 or sample.variables[0].kind == "category" or sample.gappy:
        return False
    if analysis.outlook or len(np.unique(sample.x[:1000, 0])) > most_values:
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


def replicate_notes(analysis: Analysis) -> Iterator[Note]:
    project = analysis.project
    if project.invented or (found := replicates_of(analysis)) is None:
        return
    if found.lack_of_fit < _CLEAR:
        yield Note("lack-of-fit", "The curve misses the means by more than the replicates scatter.", (found.sentence,))
    if project.validation.method in ("kfold", "loo", "holdout") and project.validation.column is None:
        name, count = project.inputs[0], len(np.unique(found.inputs[:, 0]))
        sentence = f"{quoted(name)} takes only {count} values, so these folds never test between them."
        why = "Each held-out row has fellows at its own x. Holding out whole values tests the curve where no rows lie."
        remedy = with_validation(project, method="group", group_column=name, folds=None)
        yield Note("replicates", sentence, (f"{sentence} {why}",), "Hold out whole values", remedy)
