"""Noticing how rows depend on each other, and splitting them so that no held-out row has a fellow among the fitted.

Whatever is decided by looking at y reads neither the rows that a shuffle would seal, nor those that the split under
consideration would.
"""

from typing import Any

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Bools, Floats, Ints
from ...base.settings import changed
from ...data.dependence import Dependence
from ...data.designs import MOST_RUNS, is_design
from ...data.table import Column
from ...linalg.serial import Autoregression
from ...validation.between_values import replicated_values
from ...validation.settings import DEFAULT_FOLDS, Validation
from ..column_names import names_a_unit, names_an_individual
from ..duplicates import duplicate_count
from ..project import Decided, Project
from ..series import holds_years, is_timed, steps_of, time_column
from ..split import split_keys, test_mask
from ..usable import UsableRows
from ..weights import is_surveyed
from .clusters import FEWEST_CLUSTERS, design_effect, label_columns

_FEWEST_TIMES, _WARM_UP = 12, 0.5
_FIRST_ROWS = 2_000
_FEWEST_ROWS = 10
_NOTABLE_COPIES = 0.05  # of the rows; fewer move no standard error by more than a twentieth


def with_folds_decided(project: Project, usable: UsableRows) -> Project:
    settings, codes, is_planned = project.validation, frozenset[Any](), _is_planned(project, usable)
    if settings.method == "auto":
        is_plain = project.invented or settings.fold_column is not None or usable.used_count < _FEWEST_ROWS
        if project.recipe.family.horizon:
            settings = changed(settings, method="time")
        elif is_planned and settings.fold_column is None and not _clustered(project, usable):
            settings = changed(settings, method="kfold" if settings.folds else "loo")  # it can spare few runs at once
        elif is_plain or (noticed := _noticed(project, usable)) is None:
            settings = changed(settings, method="kfold")
        else:
            settings, codes = noticed, frozenset(["folds"])
    project = replace(project, validation=settings, decided=Decided(codes | {"design"} if is_planned else codes))
    if settings.method == "time" and not project.recipe.family.horizon:
        return replace(project, validation=changed(settings, time_column=time_column(project).name))
    return project


def dependence_of(project: Project, usable: UsableRows, was_auto: bool) -> Dependence:
    """For a project whose folds are decided, with a value for each row of its table."""
    settings, found = project.validation, Dependence(is_surveyed=is_surveyed(project))
    if project.invented:
        return found
    if settings.method in ("kfold", "loo", "holdout", "time") and not (was_auto and settings.method == "kfold"):
        settings = _clustered(replace(project, validation=settings), usable) or settings
    keys, name = None, settings.group_column if settings.method == "group" else ""
    if name not in project.inputs and settings.method in ("group", "duplicates", "replicates"):
        keys = split_keys(replace(project, validation=settings))
    if keys is not None and settings.method == "duplicates":
        keys = None if len(np.unique(keys[usable.used])) > (1 - _NOTABLE_COPIES) * usable.used_count else keys
    if keys is not None and (settings.method != "replicates" or len(project.ungrouped_inputs) > 1):
        is_declared = settings.method == "duplicates" or (project.validation.method == "group" and not was_auto)
        clusters = np.unique(keys, return_inverse=True)[1]
        found = replace(found, clusters=clusters, cluster_column=name or "", is_declared=is_declared)
    if series := _series(project, usable):
        found = replace(found, step_column=series[0].name, steps=series[1])
    return found


def _noticed(project: Project, usable: UsableRows) -> Validation | None:
    rows, settings = np.flatnonzero(usable.used), project.validation
    clustered = _clustered(project, usable)
    if clustered and not _outlasts_the_dates(project, clustered, rows):
        return clustered
    if project.goal == "predict" and (time := _time_to_predict(project, usable)):
        return time
    if clustered:
        return clustered
    if count := _replicated_values(project, rows):
        return changed(settings, method="replicates", folds=settings.folds or min(count - 2, DEFAULT_FOLDS))
    candidate = changed(settings, method="duplicates")
    if duplicate_count(project, rows):
        return candidate
    return None


def _clustered(project: Project, usable: UsableRows) -> Validation | None:
    """By the label that matters most, or else by rows whose several inputs are identical."""
    rows, settings, effects = np.flatnonzero(usable.used), project.validation, {}
    for column in label_columns(project, rows):
        candidate, is_named = changed(settings, method="group", group_column=column.name), names_a_unit(column.name)
        readable, is_measure = _readable(project, usable, candidate), column.kind == "number" and not is_named
        effects[candidate] = design_effect(project, column.values, readable, 0.05 if is_named else 0.005, is_measure)
    if (
        max(effects.values(), default=1) == 1
        and not _is_planned(project, usable)
        and _has_identical_inputs(project, rows)
    ):
        candidate = changed(settings, method="replicates")
        keys = split_keys(replace(project, validation=candidate))
        effects[candidate] = design_effect(project, keys, _readable(project, usable, candidate), 0.005)
    best = max(effects, key=effects.__getitem__, default=None)
    return best if best and effects[best] > 1 else None


def _outlasts_the_dates(project: Project, clustered: Validation, rows: Ints) -> bool:
    """Whether what a date predicts is a later row of the same products or stores, and not another subject.

    Subjects are told by their name, and by being measured on the same few days.
    """
    dates = [column for column in map(project.table.column, project.inputs) if column.kind == "date"]
    if not dates or clustered.method != "group" or clustered.group_column is None:
        return False
    label = project.table.column(clustered.group_column)
    days, groups = (len(np.unique(column.values[rows])) for column in (dates[0], label))
    return not (names_an_individual(label.name) and days * groups <= 2 * len(rows))


def _is_planned(project: Project, usable: UsableRows) -> bool:
    """Whether a surface is fitted to a designed experiment, whose repeated runs are independent."""
    if not project.surface or usable.used_count > MOST_RUNS:
        return False
    columns = map(project.table.column, project.ungrouped_inputs)
    return is_design([column.values[usable.used] for column in columns if column.kind == "number"])


def _readable(project: Project, usable: UsableRows, candidate: Validation) -> Bools:
    shuffled = changed(candidate, method="kfold", fold_column=None)
    sealed = (test_mask(replace(project, validation=each), usable) for each in (candidate, shuffled))
    return np.asarray(usable.used & ~np.logical_or(*sealed))


def _has_identical_inputs(project: Project, rows: Ints) -> bool:
    """As the traits of a subject are on each of its rows. In a grid of settings, each input has far fewer values."""
    columns = [project.table.column(name) for name in project.ungrouped_inputs]
    numbers = [column.values[rows[:_FIRST_ROWS]] for column in columns[:20] if column.kind != "category"]
    if len(columns) < 2 or not numbers:
        return False
    whole = np.column_stack([column.values[rows[:_FIRST_ROWS]] for column in columns[:20]])
    if len(np.unique(np.nan_to_num(whole), axis=0)) > (1 - _NOTABLE_COPIES) * len(whole):  # the categories part them
        return False
    count, most = len(np.unique(np.column_stack(numbers), axis=0)), max(len(np.unique(each)) for each in numbers)
    return FEWEST_CLUSTERS < count <= len(numbers[0]) / 1.5 and 2 * most > count


def _replicated_values(project: Project, rows: Ints) -> int:
    column, *others = map(project.table.column, project.ungrouped_inputs)
    return 0 if others or column.kind != "number" else replicated_values(column.values[rows])


def _time_to_predict(project: Project, usable: UsableRows) -> Validation | None:
    """A date among the inputs, a series of years, or an unused time along which the residuals wander."""
    series, table = _series(project, usable), project.table
    dates = [column for column in map(table.column, project.inputs) if column.kind == "date"]
    column = dates[0] if dates else series[0] if series else None
    if column is None or not (column.kind == "date" or holds_years(column)):
        return None
    times = column.values[usable.used]
    if np.isnan(times).any() or len(np.unique(times)) < _FEWEST_TIMES:
        return None
    candidate = changed(project.validation, method="time", time_column=column.name, warm_up=_WARM_UP)
    if column.name in project.inputs or (
        series and _wanders(project, series[1], _readable(project, usable, candidate))
    ):
        return candidate
    return None


def _wanders(project: Project, steps: Floats, readable: Bools) -> bool:
    numbers = [column for column in map(project.table.column, project.inputs[:20]) if column.kind == "number"]
    rows = np.flatnonzero(readable)[:_FIRST_ROWS]
    design = np.column_stack([np.ones(len(rows)), *(np.nan_to_num(column.values[rows]) for column in numbers)])
    if len(rows) < 3 * design.shape[1] + _FEWEST_TIMES:
        return False
    basis, y = np.linalg.qr(design).Q, project.table.column(project.target).values[rows]
    return Autoregression.detected(basis, y - basis @ (y @ basis), steps[rows]) is not None


def _series(project: Project, usable: UsableRows) -> tuple[Column, Floats] | None:
    """The first input that steps evenly, or else an unused time that does, with each row's step."""
    table, rows = project.table, np.flatnonzero(usable.used)
    inputs = [column for column in map(table.column, project.ungrouped_inputs[:20]) if column.kind != "category"]
    unused = [own for own in table.columns[:200] if is_timed(own) and own.name not in (project.target, *project.inputs)]
    series = table.column(project.group).values[rows].astype(int) if project.group else None
    for column in (*sorted(inputs, key=lambda own: not is_timed(own)), *unused[:3]):
        if (found := steps_of(column.values[rows], series)) is not None:
            steps = np.full(table.row_count, np.nan)
            steps[rows] = found
            return column, steps
    return None
