"""The only code that reads the values of test rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..advice import unseen_notice
from ..arrays import Floats, Ints
from ..bases.families import family_of
from ..bases.features import check_domain
from ..dataset import check_sample
from ..problems import InputError, Notice
from ..progress import batches
from ..sample import Sample
from ..study import Study
from ..sweeps.stages import solve_stage
from ..sweeps.sweep import Tally
from .model import FittedModel


@dataclass(frozen=True, eq=False)
class Assessment:
    rows: Ints
    sample: Sample
    predictions: Floats
    mse: float
    se: float  # of the MSE; NaN for a single row
    notices: tuple[Notice, ...]


def assess(study: Study, model: FittedModel) -> Assessment:
    sample = _test_sample(study)
    predictions = model.fit.predict(sample.x)
    tally = Tally(1)
    with np.errstate(over="ignore"):
        tally.add((sample.y - predictions)[None] ** 2)
    notices = []
    for index in sample.categorical():
        variable = sample.variables[index]
        if len(unseen := np.setdiff1d(sample.x[:, index], model.sample.x[:, index])):
            notices.append(unseen_notice(variable.name, [variable.levels[int(code)] for code in unseen]))
    mse, se = float(tally.mean[0]), float(tally.standard_error[0])
    return Assessment(study.split.test_rows, sample, predictions, mse, se, tuple(notices))


def peek(study: Study) -> Floats:
    """The test MSE of every candidate. Choosing by it spoils the test set: it is for teaching that."""
    sample = _test_sample(study)
    tally = Tally(study.family.candidates)
    with np.errstate(over="ignore"):
        for rows in batches(len(sample), study.family.candidates):
            tally.add((sample.y[rows] - study.sweeper.predict_all(sample.x[rows])) ** 2)
    return tally.mean


def refit_on_all_rows(study: Study, model: FittedModel, complexity: int) -> FittedModel:
    project = study.project
    sample = Sample.of_table(project.table, project.inputs, project.target, np.flatnonzero(study.dataset.used))
    check_sample(sample, project.target)
    family = family_of(project.model.up_to(complexity), sample)
    stage, candidate = family.locate(complexity)
    solution = solve_stage(family, stage, sample)
    if np.isnan(solution.sse[candidate]):
        raise InputError("With the test rows' categories the model has too many terms. Use a simpler one.", "model")
    return replace(model, fit=solution.fit(candidate), sample=sample)


def _test_sample(study: Study) -> Sample:
    project, rows = study.project, study.split.test_rows
    if not len(rows):
        raise InputError("There are no test rows to assess on. Set a test fraction above 0.", "validation")
    sample = Sample.of_table(project.table, project.inputs, project.target, rows)
    check_domain(project.model, sample, rows)
    return sample
