"""Error bars: columns that hold each row's absolute standard deviation in y, and perhaps in x."""

from msgspec.structs import replace

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.wording import numbered_rows, quoted
from ..data.layouts import error_bars_in
from .project import Project


def with_error_bars(project: Project, y: str, x: str = "") -> Project:
    """They take the place of any weights. Those in x count only beside those in y."""
    return replace(project, y_error=y, x_error=x if y else "", weights="" if y else project.weights)


def with_error_bars_found(project: Project) -> Project:
    """Those that the columns' names point to. A column with a bar of zero cannot weigh the rows."""
    table, own = project.table, project.ungrouped_inputs
    found = error_bars_in(table) if not (project.weights or project.recipe.scale) else {}
    y, x = found.get(project.target, ""), found.get(own[0], "") if len(own) == 1 else ""
    if y in project.inputs or (y and (table.column(y).values == 0).any()):
        y = ""
    return with_error_bars(project, y, x)


def check_error_bars(project: Project) -> None:
    if project.x_error and not project.y_error:
        raise InputError("Error bars in x are weighed against those in y. Choose a column for those too.", "model")
    if not project.y_error:
        return
    for name in filter(None, [project.y_error, project.x_error]):
        if project.table.column(name).kind != "number" or name in (project.target, *project.inputs):
            raise InputError(f"{quoted(name)} cannot be an error bar. Choose a column of numbers that is not x or y.")
    if project.weights:
        raise InputError("Error bars already say how much each row counts. Remove them or the weights.", "model")
    if project.recipe.scale:
        cause = "Error bars are in y's own units, so they do not hold for its logarithm or root."
        raise InputError(f"{cause} Fit y as it is, with a shape such as the exponential.", "model")
    own = project.ungrouped_inputs
    if project.x_error and (len(own) > 1 or project.table.column(own[0]).kind == "category"):
        raise InputError("Error bars in x need a single number as x. Choose one, or remove them.", "model")


def bars_of(project: Project, name: str, rows: Ints) -> Floats:
    """A row may be exact in x, but not in y."""
    values = project.table.column(name).values[rows]
    if len(failing := rows[(values < 0) | ((values == 0) & (name == project.y_error))]):
        cause = f"The error bar {quoted(name)} is not above zero in {numbered_rows(failing)}."
        raise InputError(f"{cause} Correct it, or leave those rows out.", "model")
    return values
