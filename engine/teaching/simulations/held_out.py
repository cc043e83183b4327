"""A model's errors on rows that it did not see: each fold's, and newly drawn ones."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...analysis.study import Study
from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.synthetic import Synthetic
from ...models.fit import Fit
from ...validation.evaluate import evaluate
from ...validation.shuffled import shuffled_folds
from ...validation.sweep import Sweep
from .repeats import draw

RIVAL_FOLDS = 8


class FoldErrors(Struct, frozen=True, eq=False):
    by_complexity: Floats  # (complexities, folds), with NaN for one that cannot be scored
    mse: Floats  # (folds,)

    @property
    def running_mean(self) -> Floats:
        return np.cumsum(self.mse) / np.arange(1, len(self.mse) + 1)


def fold_errors(study: Study, complexity: int) -> FoldErrors:
    if reason := study.sweep.unavailable[complexity]:
        raise InputError(reason)
    errors = study.evaluation.errors_by_fold
    return FoldErrors(errors, errors[complexity])


def shuffled_sweep(study: Study) -> Sweep:
    """The same models by plain k-fold, to set beside the study's own method."""
    rows, project = len(study.sample), study.project
    folds = shuffled_folds(rows, min(RIVAL_FOLDS, rows), project.validation.seed)
    return evaluate(project.recipe, study.sample, folds).sweep


class NewRows(Struct, frozen=True, eq=False):
    x: Floats
    y: Floats
    predictions: Floats

    @property
    def mse(self) -> float:
        return float(np.mean((self.y - self.predictions) ** 2))


def new_rows(source: Synthetic, fit: Fit, rows: int = 100) -> NewRows:
    (x,), (y,) = draw(replace(source, rows=rows), 1, np.random.default_rng(source.seed))
    return NewRows(x, y, fit.predict(x[:, None]))
