"""Signs that the chosen split would flatter the model, or that a setting does not do what it seems to."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.problems import Notice
from ..base.progress import pulse
from ..base.settings import Model, Validation
from ..base.wording import counted, listed
from ..data.sample import Sample
from ..models.features import formulas_of
from ..project.project import Project
from ..project.split import share_for_testing
from ..project.usable import UsableRows
from ..validation.folds import Folds, Split
from ..validation.grouped import row_keys

# Real tables have a few identical rows by chance, too few to move an error.
_NOTABLE_DUPLICATES = 0.01


@dataclass(frozen=True)
class Advice:
    notice: Notice
    action: str
    validation: Validation  # the settings that follow it


def split_advice(project: Project, split: Split) -> tuple[Advice, ...]:
    settings = project.validation
    advice = []
    dates = [name for name in project.inputs if project.table.column(name).kind == "date"]
    if dates and settings.method != "time":
        message = (
            f"“{dates[0]}” is a date. Shuffled folds let the model see rows from just before and after each one "
            "it predicts, which flatters it if you mean to predict the future."
        )
        remedy = replace(settings, method="time", time_column=dates[0])
        advice.append(Advice(Notice("shuffled-dates", message), "Split in time order", remedy))
    if settings.method in ("kfold", "loo", "holdout") and (copies := _duplicates(project, split)):
        message = (
            f"The table has {counted(copies, 'duplicate row')}. A held-out row whose twin was fitted is too easy "
            "to predict, which flatters complex models. Keep the copies together, or remove them."
        )
        remedy = replace(settings, method="duplicates", folds=None)
        advice.append(Advice(Notice("duplicate-rows", message), "Keep duplicates together", remedy))
    return tuple(advice)


def _duplicates(project: Project, split: Split) -> int:
    """Training rows that repeat another in every column, row counters and fold labels aside."""
    rows, table = split.training_rows, project.table
    used = {project.target, *project.inputs}
    others = (
        column.name
        for column in table.columns
        if column.name not in used
        and column.name != project.validation.column
        and not np.all(np.diff(column.values[: project.dealt_rows]) == 1)
    )
    keys = np.zeros(len(rows), np.uint64)
    for names in (used, others):  # the used columns usually settle it
        keys = keys + row_keys(table.column(name).values[rows] for name in sorted(names))
        pulse()
        ordered = np.sort(keys)
        copies = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
        if copies < _NOTABLE_DUPLICATES * len(rows):
            return 0
    return copies


def uneven_test_share(project: Project, usable: UsableRows, split: Split) -> list[Notice]:
    """Groups and equal times are sealed whole, so a few large ones can miss the share by far."""
    together = {
        "group": f"rows with the same “{project.validation.group_column}”",
        "time": "rows with the same time",
        "duplicates": "duplicate rows",
    }.get(project.validation.method)
    asked, sealed, total = share_for_testing(project, usable), len(split.test_rows), usable.used_count
    expected = asked * total
    if together is None or expected / 2 - 1 <= sealed <= min(1.5 * expected, expected + 0.15 * total) + 1:
        return []
    cause = f"The test set holds {sealed:,} of {counted(total, 'row')} ({sealed / total:.0%}), not {100 * asked:.3g}%"
    remedy = "Choose a column with more values, or another method."
    return [Notice("uneven-test-share", f"{cause}, because {together} stay together. {remedy}")]


def unused_inputs(model: Model, sample: Sample) -> list[Notice]:
    if model.family != "features":
        return []
    named = {index for formula in formulas_of(model.features, sample.variables) for index in formula.inputs}
    unused = [f"“{sample.variables[index].name}”" for index in sample.numeric() if index not in named]
    if not unused:
        return []
    them = "it" if len(unused) == 1 else "them"
    message = (
        f"No formula names {listed(unused)}, so the model ignores {them}. Add {them} to the formulas, or untick {them}."
    )
    return [Notice("unused-inputs", message)]


def unseen_levels(sample: Sample, folds: Folds) -> list[Notice]:
    notices = []
    for index in sample.categorical():
        pulse()
        variable, codes = sample.variables[index], sample.x[:, index].astype(int)
        first, last = np.full(len(variable.levels), folds.count), np.full(len(variable.levels), -1)
        labels = folds.labels.astype(int)  # `at` is slow between different types
        np.minimum.at(first, codes, labels)
        np.maximum.at(last, codes, labels)
        unseen = (first >= 0) & (first < folds.count) & (folds.forward | (first == last))
        if unseen.any():
            notices.append(unseen_notice(variable.name, [variable.levels[code] for code in np.flatnonzero(unseen)]))
    return notices


def unseen_notice(name: str, levels: list[str]) -> Notice:
    named = listed([f"“{level}”" for level in levels], joiner="or")
    cause = f"Rows whose “{name}” is {named} had to be predicted with no such row among those fitted."
    return Notice("unseen-category", f"{cause} They are predicted as the average category.")
