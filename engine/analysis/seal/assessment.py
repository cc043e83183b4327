"""The only code that reads the values of test rows."""

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError, merged
from ...base.progress import batches
from ...data.dependence import INDEPENDENT
from ...data.sample import Sample, check_sample
from ...models.losses.loss import Loss
from ...project.split import sample_of, weighted_sample
from ...validation.sweep import Tally
from ..advice import unseen_notices
from ..analysis import Analysis, Assessment
from ..forecast.result import forecast_of
from ..inference.model import FittedModel
from ..study import Study


def assessed(analysis: Analysis, refit: bool = False) -> Analysis:
    """With the test error revealed. The caller counts the look."""
    if analysis.refitted:  # its model has now seen the test rows, so it must not be scored on them
        return analysis
    study, model = analysis.study, analysis.model
    assessment = assess(study, model)
    model = refit_on_all_rows(study, model) if refit else model
    notices = merged(analysis.notices + assessment.notices)
    forecast = forecast_of(study, model) if refit else analysis.forecast
    return replace(analysis, assessment=assessment, model=model, refitted=refit, notices=notices, forecast=forecast)


def assess(study: Study, model: FittedModel) -> Assessment:
    sample = _test_sample(study)
    predictions = model.fit.predict(sample.x)
    tally = Tally(1)
    with np.errstate(over="ignore"):
        tally.add(_shares(sample, model.loss) * model.loss.squares(sample.y, (sample.y - predictions)[None]))
    unseen = {}
    for index in sample.categorical():
        variable, codes = sample.variables[index], np.setdiff1d(sample.present(index), model.sample.present(index))
        unseen[variable.name] = [variable.levels[int(code)] for code in codes]
    notices = unseen_notices(unseen, "Test rows")
    mse, se = float(tally.mean[0]), float(tally.standard_error[0])
    return Assessment(study.split.test_rows, sample, predictions, mse, se, tuple(notices))


def peek(study: Study) -> Floats:
    """The test MSE of every candidate. Choosing by it spoils the test set: it is for teaching that."""
    sample = _test_sample(study)
    tally, shares = Tally(len(study.axis)), _shares(sample, study.project.recipe.objective)
    with np.errstate(over="ignore"):
        for rows in batches(len(sample), len(study.axis)):
            errors = sample.y[rows] - study.evaluation.predict_all(sample.x[rows])
            tally.add(shares[rows] * study.project.recipe.objective.squares(sample.y[rows], errors))
    return tally.mean


def refit_on_all_rows(study: Study, model: FittedModel) -> FittedModel:
    project, rows = study.project, study.split.rows
    sample = sample_of(project, rows)
    check_sample(sample, project.target)
    project.recipe.check(sample, project.target, rows)
    if (refitted := model.refitted(sample)) is None:
        raise InputError("With the test rows' categories the model has too many terms. Use a simpler one.", "model")
    dependence = INDEPENDENT if model.errors == "classical" else study.dependence.take(rows)
    return replace(refitted, fit=refitted.fit.with_local_smearing(refitted.prepared), dependence=dependence)


def _test_sample(study: Study) -> Sample:
    project, rows = study.project, study.split.test_rows
    if not len(rows):
        raise InputError("There are no test rows to assess on. Set a test fraction above 0.", "validation")
    sample = weighted_sample(project, rows)
    project.recipe.check_inputs(sample, rows)
    return sample


def _shares(sample: Sample, loss: Loss) -> Floats:
    """The weights, scaled so that a plain mean over the rows is the loss's own average."""
    return sample.row_weights * (len(sample) / float(loss.units(sample).sum()))
