"""The only code that reads the values of test rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import InputError, Notice
from ..base.progress import batches
from ..data.sample import Sample, check_sample
from ..data.table import Column, Table
from ..project.split import sample_of
from ..validation.grouped import row_keys
from ..validation.sweep import Tally
from .advice import unseen_notices
from .model import FittedModel
from .prediction import TablePredictions, input_columns
from .study import Study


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
    tally = Tally(len(study.axis))
    with np.errstate(over="ignore"):
        for rows in batches(len(sample), len(study.axis)):
            tally.add((sample.y[rows] - study.evaluation.predict_all(sample.x[rows])) ** 2)
    return tally.mean


def refit_on_all_rows(study: Study, model: FittedModel, complexity: int) -> FittedModel:
    project, rows = study.project, np.flatnonzero(study.usable.used)
    sample = sample_of(project, rows)
    check_sample(sample, project.target)
    project.recipe.check(sample, project.target, rows)
    fits = project.recipe.up_to(complexity).fit(sample)
    if fits.reasons[complexity]:
        raise InputError("With the test rows' categories the model has too many terms. Use a simpler one.", "model")
    return replace(model, fit=fits.predictor(complexity), sample=sample, prepared=fits.preparation.sample(sample))


def without_sealed_targets(study: Study, predicted: TablePredictions) -> TablePredictions:
    """A file that holds sealed rows loses its target column: beside the predictions it would be an uncounted look."""
    project, sealed, table = study.project, study.split.sealed_rows, predicted.table
    inputs = [(project.table.column(own.name), column) for own, column in input_columns(study.sample, table)]
    read = {column.name for _, column in inputs}
    telling = []
    for column in table.columns:
        if column.name.casefold() == project.target.casefold() and column.name not in read:
            pairs = inputs + [(project.table.column(project.target), column)] * (column.kind == "number")
            ours = row_keys(_comparable(own, own.values[sealed]) for own, _ in pairs)
            theirs = row_keys(_comparable(other, other.values) for _, other in pairs)
            telling += [column.name] * bool(np.isin(theirs, ours).any())
    if not telling:
        return predicted
    message = (
        f"“{telling[0]}” is left out: this file holds sealed test rows, and their values beside the predictions "
        "would give the test error away. Reveal the test error to see it."
    )
    kept = Table(tuple(column for column in table.columns if column.name not in telling))
    return replace(predicted, table=kept, notices=(Notice("sealed-targets", message), *predicted.notices))


def _comparable(column: Column, values: Floats) -> Floats:
    """Levels by their text, and numbers to about nine digits, so that a copy saved by a spreadsheet still matches."""
    if column.kind == "category":
        hashes = np.array([*(hash(level.casefold()) for level in column.levels), 0], float)
        return np.asarray(hashes[np.nan_to_num(values, nan=-1).astype(int)])
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fraction * 2**30), exponent - 31))


def _test_sample(study: Study) -> Sample:
    project, rows = study.project, study.split.test_rows
    if not len(rows):
        raise InputError("There are no test rows to assess on. Set a test fraction above 0.", "validation")
    sample = Sample.of_table(project.table, project.inputs, project.target, rows)
    project.recipe.family.check(sample, rows)
    return sample
