"""A project's data, split and sweep: everything that does not depend on which complexity is shown."""

import hashlib
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.problems import Notice
from ..base.progress import Progress, pulse, unreported
from ..base.settings import changed
from ..base.wording import listed
from ..data.sample import Sample, check_sample
from ..models.family import Axis
from ..models.polynomial import Polynomial
from ..models.recipe import Recipe
from ..project.project import Project
from ..project.split import sample_of, split_of
from ..project.usable import UsableRows, usable_rows
from ..validation.evaluate import Evaluation, evaluate
from ..validation.folds import Folds, Split
from ..validation.sweep import Sweep
from .advice import Advice, filled_gaps, split_advice, uneven_test_share, unseen_levels, unused_inputs


class Study(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """It holds the values of training rows only; of the test rows it keeps just the indices and a digest."""

    project: Project
    usable: UsableRows
    split: Split
    evaluation: Evaluation
    baseline_mse: float  # the validation error of predicting the mean
    true_mse: Floats | None
    notices: tuple[Notice, ...]
    advice: tuple[Advice, ...]

    @property
    def sweep(self) -> Sweep:
        return self.evaluation.sweep

    @property
    def axis(self) -> Axis:
        return self.evaluation.axis

    @property
    def sample(self) -> Sample:
        return self.evaluation.sample

    @cached_property
    def held_out_count(self) -> int:
        return int(self.split.folds.sizes.sum())

    @cached_property
    def held_out_spread(self) -> float:
        """The total sum of squares of the rows that are scored."""
        scored, sample = self.split.folds.labels >= 0, self.sample
        y, weights = sample.y[scored], None if sample.weights is None else sample.weights[scored]
        if not np.ptp(y):  # the mean of equal numbers can miss them by a rounding
            return 0.0
        return float(sample.weighed((y - np.average(y, 0, weights)) ** 2, np.flatnonzero(scored)).sum())

    @cached_property
    def _digest(self) -> str:
        project = self.project
        recipe = changed(project.recipe, family=project.recipe.family.up_to(0).as_fitted())
        digest = hashlib.sha256(repr((project.target, project.inputs, recipe)).encode())
        test = Sample.of_table(project.table, project.inputs, project.target, self.split.test_rows)
        for array in (self.sample.x.T, self.sample.y, test.x.T, test.y):
            digest.update(np.ascontiguousarray(array).data)
        digest.update(b"" if self.sample.weights is None else self.sample.weights.tobytes())
        return digest.hexdigest()[:24]

    @cached_property
    def rows_digest(self) -> str:
        return rows_digest(self.sample, self.split.folds)

    def fingerprint(self, complexity: int) -> str:
        """Names one fitted model facing one test set. Changing only the folds leaves it the same."""
        return f"{self._digest}-{complexity}"


def rows_digest(sample: Sample, folds: Folds) -> str:
    """Errors compare only where this is the same."""
    digest = hashlib.sha256(repr((folds.forward, [variable.kind for variable in sample.variables])).encode())
    for array in (sample.x.T, sample.y, folds.labels.astype(np.int64), sample.weights):
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]


def study_key(project: Project) -> Project:
    """Two projects with equal keys have the same study."""
    unplotted = replace(project, along=None, colour_by=None, log_x=False, log_y=False, figures=())
    unchosen = replace(unplotted, complexity=None, rule="best", metric="mse", board=None)
    return replace(unchosen, intervals="classical", below_zero=False, readings=())


def study_of(project: Project, progress: Progress = unreported) -> Study:
    usable = usable_rows(project)
    split = split_of(project, usable)
    sample = sample_of(project, split.training_rows)
    pulse()
    constant = check_sample(sample, project.target)
    project.recipe.check(sample, project.target, split.training_rows)
    evaluation = evaluate(project.recipe, sample, split.folds, progress)
    advice = split_advice(project, split)
    pulse()
    notices = [
        *(item.notice for item in advice),
        *filled_gaps(project.recipe, sample),
        *unseen_levels(sample, split.folds),
    ]
    notices += uneven_test_share(project, usable, split) + unused_inputs(project.recipe, sample)
    if constant:
        named = listed([f"“{name}”" for name in constant])
        notices.append(Notice("constant-column", f"Left out for being the same in every training row: {named}."))
    true_mse = None
    if truth := project.truth:
        true_mse = truth.true_mse(evaluation.predict_all(truth.quadrature()[0][:, None]))
    return Study(project, usable, split, evaluation, _baseline(evaluation), true_mse, tuple(notices), advice)


def _baseline(evaluation: Evaluation) -> float:
    if not evaluation.recipe.starts_at_mean:
        y = evaluation.sample.y
        sample = replace(Sample.of_pairs(y, y), weights=evaluation.sample.weights)
        evaluation = evaluate(Recipe(Polynomial(0)), sample, evaluation.folds)
    return float(evaluation.sweep.cv_mse[0])
