"""A project's data, split and sweep: everything that does not depend on which complexity is shown."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats
from ..base.problems import Notice
from ..base.progress import Progress, pulse, unreported
from ..base.settings import Model
from ..base.wording import listed
from ..data.sample import Sample
from ..models.families import family_of
from ..models.family import Family
from ..models.features import check_domain
from ..project.project import Project
from ..project.split import split_of
from ..project.usable import UsableRows, check_sample, usable_rows
from ..validation.fast.single import sweeper_for
from ..validation.folds import Split
from ..validation.refits import Sweeper
from ..validation.sweep import Sweep
from .advice import Advice, split_advice, uneven_test_share, unseen_levels, unused_inputs


@dataclass(frozen=True, eq=False)
class Study:
    """It holds the values of training rows only; of the test rows it keeps just the indices and a digest."""

    project: Project
    usable: UsableRows
    split: Split
    sweeper: Sweeper
    baseline_mse: float  # the validation error of predicting the mean
    true_mse: Floats | None
    notices: tuple[Notice, ...]
    advice: tuple[Advice, ...]

    @property
    def sweep(self) -> Sweep:
        return self.sweeper.sweep

    @property
    def family(self) -> Family:
        return self.sweeper.family

    @property
    def sample(self) -> Sample:
        return self.sweeper.sample

    @cached_property
    def held_out_count(self) -> int:
        return int(self.split.folds.sizes.sum())

    @cached_property
    def held_out_spread(self) -> float:
        """The total sum of squares of the rows that are scored."""
        return float(np.var(self.sample.y[self.split.folds.labels >= 0]) * self.held_out_count)

    @cached_property
    def _digest(self) -> str:
        project = self.project
        digest = hashlib.sha256(
            repr((project.target, project.inputs, replace(project.model, max_complexity=0))).encode()
        )
        test = Sample.of_table(project.table, project.inputs, project.target, self.split.test_rows)
        for array in (self.sample.x.T, self.sample.y, test.x.T, test.y):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:24]

    def fingerprint(self, complexity: int) -> str:
        """Names one fitted model facing one test set. Changing only the folds leaves it the same."""
        return f"{self._digest}-{complexity}"


def study_key(project: Project) -> Project:
    """Two projects with equal keys have the same study."""
    unplotted = replace(project, along=None, colour_by=None, log_x=False, log_y=False)
    return replace(unplotted, complexity=None, rule="best", metric="mse")


def study_of(project: Project, progress: Progress = unreported) -> Study:
    usable = usable_rows(project)
    split = split_of(project, usable)
    sample = Sample.of_table(project.table, project.inputs, project.target, split.training_rows)
    pulse()
    constant = check_sample(sample, project.target)
    check_domain(project.model, sample, split.training_rows)
    sweeper = sweeper_for(family_of(project.model, sample), sample, split.folds, progress)
    advice = split_advice(project, split)
    pulse()
    notices = [*(item.notice for item in advice), *unseen_levels(sample, split.folds)]
    notices += uneven_test_share(project, usable, split) + unused_inputs(project.model, sample)
    if constant:
        named = listed([f"“{name}”" for name in constant])
        notices.append(Notice("constant-column", f"Left out for being the same in every training row: {named}."))
    true_mse = None
    if truth := project.truth:
        true_mse = truth.true_mse(sweeper.predict_all(truth.quadrature()[0][:, None]))
    return Study(project, usable, split, sweeper, _baseline(project.model, sweeper), true_mse, tuple(notices), advice)


def _baseline(model: Model, sweeper: Sweeper) -> float:
    if not (model.intercept and model.family in ("polynomial", "features")):  # else candidate 0 is the mean
        sample = Sample.of_pairs(sweeper.sample.y, sweeper.sample.y)
        sweeper = sweeper_for(family_of(Model(max_complexity=0), sample), sample, sweeper.folds)
    return float(sweeper.sweep.cv_mse[0])
