"""A split, in words."""

from ..base.wording import counted
from ..validation.folds import Split
from .project import Project


def method_name(project: Project, split: Split) -> str:
    settings, count = project.validation, split.folds.count
    if project.recipe.family.horizon:
        return counted(count, "rolling origin")
    if settings.method == "holdout":
        return "hold-out validation"
    if settings.method == "time":
        return f"{count} folds in time order"
    if settings.method == "group":
        return f"{count:,} folds grouped by “{settings.group_column}”"
    if split.folds.is_leave_one_out:
        return "leave-one-out"
    if settings.method in ("duplicates", "replicates"):
        return f"{count} folds that keep {settings.method} together"
    return f"{count} shuffled folds" if settings.fold_column is None else f"{count} folds from “{settings.fold_column}”"


def describe_split(project: Project, split: Split) -> str:
    test = counted(len(split.test_rows), "test row") if len(split.test_rows) else "No test rows"
    return f"{test}; {method_name(project, split)} on {len(split.training_rows):,} rows."
