"""An error as it reads in a sentence."""

import math

from ..data.phrases import size_text
from .project import Project


def typical_error(project: Project, mse: float) -> str:
    """The RMSE in y's unit, to two significant digits, also for prices. For a yes or no, or a count, the loss."""
    if project.recipe.objective.outcome != "number":
        return size_text(mse, "", 3)
    return size_text(math.sqrt(mse), project.table.column(project.target).unit, 2)
