"""From a project as the user left it to one with every default filled in."""

from msgspec import Struct
from msgspec.structs import replace

from ...base.settings import changed, check
from ...validation.folds import Split
from ..outcomes import with_outcome_settled
from ..project import Project
from ..split import split_of
from ..usable import UsableRows, usable_rows
from .folds import with_folds_decided
from .model import with_model_decided


class Settled(Struct, frozen=True, eq=False):
    project: Project
    usable: UsableRows
    split: Split


def settled(project: Project, with_model: bool = True) -> Settled:
    """The search and the trial of shapes choose the model themselves, and need only the rows."""
    project, usable = with_rows_settled(project)
    split = split_of(project, usable)
    return Settled(with_model_decided(project, split) if with_model else project, usable, split)


def with_rows_settled(project: Project) -> tuple[Project, UsableRows]:
    """Which rows are used, and how they are split."""
    check(project.validation, "validation")
    check(project.recipe, "model")
    project = with_outcome_settled(replace(project, recipe=changed(project.recipe, fill_gaps=project.fills_gaps)))
    usable = usable_rows(project)
    decided = with_folds_decided(project, usable)
    return decided, usable if decided.validation.column == project.validation.column else usable_rows(decided)
