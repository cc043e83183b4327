"""The split that a project's settings ask for. The defaults have replaced the method "auto" by now."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..base.arrays import Bools, Ints
from ..base.problems import InputError
from ..base.progress import pulse
from ..base.settings import check
from ..data.sample import Sample
from ..validation.folds import Folds, Split, fold_count, share_of
from ..validation.grouped import grouped_folds, random_test_groups, row_keys
from ..validation.settings import DEFAULT_TEST_FRACTION, MIN_ROWS_FOR_TEST
from ..validation.shuffled import given_folds, holdout_folds, random_test_rows, steady_folds, stratified_folds
from ..validation.timed import forward_folds, latest_rows
from .error_bars import bars_of
from .forecasting import forecast_split
from .gathering import gather
from .outcomes import response_of
from .project import Project
from .series import time_column
from .usable import UsableRows, usable_rows
from .weights import Weighting

_KEPT_TOGETHER = ("group", "duplicates", "replicates")


def split_of(project: Project, usable: UsableRows, fold_seed: int | None = None) -> Split:
    """`fold_seed` reshuffles the folds and leaves the test rows where they are."""
    settings = project.validation
    check(settings, "validation")
    if settings.method == "group" and settings.group_column is None:
        remedy = "Choose the column that says which rows belong together."
        raise InputError(f"A grouped split needs a group column. {remedy}", "validation")
    dealt = _dealt(project, usable)
    keys = split_keys(project)
    is_test = _test_rows(project, dealt, keys)
    pulse()
    training = usable.used & ~is_test
    rows = int(np.count_nonzero(training))
    if rows < 2:
        raise InputError("The test set leaves under 2 rows to fit. Lower the test share.", "validation")
    seed = settings.seed if fold_seed is None else fold_seed
    training_rows: Ints = np.flatnonzero(training)
    test_rows: Ints = np.flatnonzero(usable.used & is_test)
    if project.recipe.family.horizon:
        training_rows, test_rows, folds = forecast_split(project, usable.used, is_test)
    elif settings.method == "loo":
        folds = Folds.leave_one_out(rows)
    elif settings.method == "holdout":
        held = share_of(settings.validation_fraction, usable.used_count)
        folds = holdout_folds(dealt & ~is_test, training, held, seed)
    elif settings.method == "time":
        folds = forward_folds(keys[training], settings.folds, settings.warm_up)
    elif settings.method in _KEPT_TOGETHER:
        folds = grouped_folds(keys[training], settings.folds, seed)
    elif settings.fold_column is not None:
        folds = given_folds(keys[training])
    elif (response := response_of(project)) and response.yes:
        folds = stratified_folds(response.values[training] == 1, fold_count(settings.folds, rows), seed)
    else:
        folds = steady_folds(dealt & ~is_test, training, fold_count(settings.folds, rows), seed)
    pulse()
    sealed = is_test | _incomplete_fellows(project, usable, keys, is_test)
    excluded = project.excluded.difference(project.deleted).array if project.excluded else project.excluded.array
    excluded = excluded[usable.complete[excluded] & usable.inside[excluded] & ~is_test[excluded]]
    return Split(training_rows, test_rows, folds, excluded, np.flatnonzero(sealed))


def sample_of(project: Project, rows: Ints, inputs: tuple[str, ...] | None = None) -> Sample:
    """These rows of the table, with the groups or times that any validation inside them must respect."""
    sample, method = weighted_sample(project, rows, inputs), project.validation.method
    if project.recipe.family.horizon:
        return sample
    if method in _KEPT_TOGETHER:
        return replace(sample, groups=split_keys(project)[rows])
    return replace(sample, times=split_keys(project)[rows]) if method == "time" else sample


def weighted_sample(project: Project, rows: Ints, inputs: tuple[str, ...] | None = None) -> Sample:
    if project.recipe.family.horizon:  # each of its rows stands for a whole step
        return gather(project, usable_rows(project).used, inputs).sample_of(rows)
    sample = Sample.of_table(project.table, inputs or project.inputs, project.target, rows)
    if (weighting := Weighting.of(project)) and weighting.is_absolute:
        is_own_x = project.x_error and inputs in (None, project.inputs)
        x_errors = bars_of(project, project.x_error, rows) if is_own_x else None
        sample = replace(sample, weights=bars_of(project, project.y_error, rows) ** -2.0, x_errors=x_errors)
    elif weighting:
        fitted = project.decided.fitted_y if project.decided else None
        sample = replace(sample, weights=weighting.of_rows(rows, None if fitted is None else fitted[rows]))
    if (response := response_of(project)) and response.totals:
        return replace(sample, weights=sample.weighed(response.totals.values[rows]))
    return sample


def test_mask(project: Project, usable: UsableRows) -> Bools:
    return _test_rows(project, _dealt(project, usable), split_keys(project))


def sealed_mask(project: Project, usable: UsableRows) -> Bools:
    is_test = test_mask(project, usable)
    return is_test | _incomplete_fellows(project, usable, split_keys(project), is_test)


def share_for_testing(project: Project, usable: UsableRows) -> float:
    return test_share(project, int(np.count_nonzero(_dealt(project, usable))))


def test_share(project: Project, rows: int) -> float:
    if project.validation.test_fraction is not None:
        return project.validation.test_fraction
    return DEFAULT_TEST_FRACTION if rows >= MIN_ROWS_FOR_TEST and project.goal == "predict" else 0.0


def _test_rows(project: Project, dealt: Bools, keys: NDArray[Any]) -> Bools:
    settings, method = project.validation, project.validation.method
    fraction = test_share(project, int(np.count_nonzero(dealt)))
    # A whole dose would be too much to lose, and a new row is likelier to be at a dose that was run.
    together = method in _KEPT_TOGETHER and (method != "replicates" or len(project.ungrouped_inputs) > 1)
    if fraction and project.test_rows:
        carried = np.zeros(len(keys), bool)
        carried[project.test_rows.array] = True
        if method == "time":
            return np.asarray(keys >= np.nanmin(keys[carried], initial=np.inf))
        return np.isin(keys, keys[carried]) if together else carried
    if method == "time":
        return latest_rows(keys, dealt, fraction)
    if together:
        return random_test_groups(keys, dealt, project.dealt_rows, fraction, settings.seed)
    return random_test_rows(project.dealt_rows, len(dealt), fraction, settings.seed)


def _incomplete_fellows(project: Project, usable: UsableRows, keys: NDArray[Any], is_test: Bools) -> Bools:
    """Rows with a gap that lie in the test period or a test group. With other inputs they would be test rows."""
    fellows, method = np.zeros(len(keys), bool), project.validation.method
    gaps = np.flatnonzero(~usable.complete[: project.dealt_rows])
    if len(gaps) and is_test.any() and method in ("time", "group"):
        fellows[gaps] = keys[gaps] >= keys[is_test].min() if method == "time" else np.isin(keys[gaps], keys[is_test])
    return fellows


def _dealt(project: Project, usable: UsableRows) -> Bools:
    dealt = usable.complete.copy()
    dealt[project.dealt_rows :] = False
    return dealt


def split_keys(project: Project) -> NDArray[Any]:
    """The time, group or fold of each table row; unused by the purely random methods."""
    settings, table = project.validation, project.table
    if settings.method == "duplicates":
        return row_keys(table.column(name).values for name in (project.target, *project.inputs))
    if settings.method == "replicates":
        return _replicate_keys(project)
    column = time_column(project) if settings.method == "time" else table.column(settings.column or project.inputs[0])
    if settings.method == "time" and column.kind == "category":
        cause = f"“{column.name}” holds text, which has no order in time."
        raise InputError(f"{cause} Choose a date or number column as the time column.", "validation")
    return column.values


def _replicate_keys(project: Project) -> NDArray[Any]:
    """Rows with identical inputs. At each end of a single x they stay apart, so that no fold has to extrapolate."""
    columns = [project.table.column(name).values for name in project.ungrouped_inputs]
    if len(columns) > 1:
        return row_keys(columns)
    x = columns[0]
    at_an_end = (x == np.fmin.reduce(x)) | (x == np.fmax.reduce(x))
    return row_keys([x, np.where(at_an_end, np.arange(len(x)), -1.0)])
