"""The analyses that people look for by name. Each sets up the project's own table for it."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.wording import quoted
from ..data.table import Column
from .edits import can_be_y, with_family, with_inputs, with_model, with_target
from .goals import with_effect, with_question
from .outcome_choices import choices_for, likely_exposure, likely_outcome, with_reading
from .outcomes import class_names
from .project import Project
from .shape_trials import with_curve
from .usable import usable_rows

_MOST_COLUMNS = 200


def linear_regression(project: Project) -> Project:
    return _as_lines(with_reading(project, "number"))


def logistic_regression(project: Project) -> Project:
    """If y cannot be a yes or no, a column with two values takes its place."""
    if project.out_of or class_names(project):
        return _as_lines(project if project.out_of else with_reading(project, "yes-no", project.yes))
    columns = filter(can_be_y, project.table.columns[-_MOST_COLUMNS:])
    if names := [own.name for own in columns if len(class_names(with_target(project, own.name))) == 2]:
        return _as_lines(with_reading(with_target(project, likely_outcome(project.table, names)), "yes-no"))
    raise InputError("Logistic regression needs a y with two values, such as yes and no. No column here has them.")


def poisson_regression(project: Project) -> Project:
    """A column that the counts are in proportion to is their exposure: without it, an effect can change sign."""
    if "count" not in choices_for(project).readings:
        raise InputError(f"{quoted(project.target)} is not whole numbers of 0 or more. Choose a count as y.")
    rows = np.flatnonzero(usable_rows(project).used)
    exposure = project.exposure or likely_exposure(project, rows)
    if exposure and project.inputs == (exposure,):
        others = [own.name for own in project.table.columns if own.name not in (exposure, project.target)]
        project, exposure = (with_inputs(project, others[:1]), exposure) if others else (project, None)
    return _as_lines(with_reading(project, "count", exposure))


def anova(project: Project) -> Project:
    """The effect of the first category, or number with two values, among the inputs, or else in the table."""
    columns = [*map(project.table.column, project.inputs), *project.table.columns[:_MOST_COLUMNS]]
    groups = (own for own in columns if own.name != project.target and _holds_groups(own))
    if (group := next(groups, None)) is None:
        raise InputError("ANOVA compares groups, and no column holds any. On the Data page, make one a category.")
    lines = _as_lines(project)
    return with_effect(lines if group.name in project.inputs else replace(lines, inputs=(group.name,)), group.name)


def dose_response(project: Project) -> Project:
    return with_curve(with_question(project, "measure"), "dose-response")


def _holds_groups(column: Column) -> bool:
    if column.kind == "number":
        return len(np.unique(column.values[~np.isnan(column.values)])) == 2
    return 1 < len(column.levels) <= len(column.values) / 2


def _as_lines(project: Project) -> Project:
    project = project if project.effect else with_question(project, "measure")
    return replace(with_model(with_family(project, "polynomial"), interactions=False), complexity=1)


CLASSICS: dict[str, tuple[str, Callable[[Project], Project]]] = {
    "Linear Regression": ("Fit a straight line in each input, to every row.", linear_regression),
    "Logistic Regression": ("Predict a yes or no, with odds ratios.", logistic_regression),
    "Poisson Regression": ("Predict a count or a rate, with rate ratios.", poisson_regression),
    "ANOVA or t Test": ("Compare the means of groups, adjusted for any other inputs.", anova),
    "Dose-Response (4PL / IC50)": ("Fit the four-parameter logistic curve.", dose_response),
}
