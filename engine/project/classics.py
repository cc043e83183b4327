"""The analyses that people look for by name. Each sets up the project's own table for it."""

from collections.abc import Callable

from msgspec.structs import replace

from ..base.problems import InputError
from ..base.wording import quoted
from .edits import can_be_y, with_family, with_model, with_target
from .goals import with_effect, with_question
from .outcome_choices import choices_for, with_reading
from .outcomes import class_names
from .project import Project
from .shape_trials import with_curve

_MOST_COLUMNS = 200


def linear_regression(project: Project) -> Project:
    return _as_lines(with_reading(project, "number"))


def logistic_regression(project: Project) -> Project:
    """If y cannot be a yes or no, the last column with two values takes its place."""
    if project.out_of or class_names(project):
        return _as_lines(project if project.out_of else with_reading(project, "yes-no", project.yes))
    for column in filter(can_be_y, project.table.columns[::-1][:_MOST_COLUMNS]):
        if len(class_names(other := with_target(project, column.name))) == 2:
            return _as_lines(with_reading(other, "yes-no"))
    raise InputError("Logistic regression needs a y with two values, such as yes and no. No column here has them.")


def poisson_regression(project: Project) -> Project:
    if "count" not in choices_for(project).readings:
        raise InputError(f"{quoted(project.target)} is not whole numbers of 0 or more. Choose a count as y.")
    return _as_lines(with_reading(project, "count", project.exposure))


def anova(project: Project) -> Project:
    """The effect of the first category among the inputs, or else in the table."""
    columns = [*map(project.table.column, project.inputs), *project.table.columns[:_MOST_COLUMNS]]
    groups = (own for own in columns if own.name != project.target and 1 < len(own.levels) <= len(own.values) / 2)
    if (group := next(groups, None)) is None:
        raise InputError("ANOVA compares groups, and no column holds any. On the Data page, make one a category.")
    lines = _as_lines(project)
    return with_effect(lines if group.name in project.inputs else replace(lines, inputs=(group.name,)), group.name)


def dose_response(project: Project) -> Project:
    return with_curve(with_question(project, "measure"), "dose-response")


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
