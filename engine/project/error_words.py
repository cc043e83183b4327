"""An error as it reads in a sentence."""

import math

from ..data.phrases import size_text
from .project import Project


def typical_error(project: Project, mse: float) -> str:
    """The RMSE in y's unit, to two significant digits, also for prices."""
    return size_text(math.sqrt(mse), project.table.column(project.target).unit, 2)
