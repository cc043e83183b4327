"""What the fit plot shows of a moved point, while a whole analysis would be too slow to follow the mouse."""

from msgspec.structs import replace

from ..base.problems import InputError
from ..data.sample import check_sample
from ..project.outcomes import with_outcome_settled
from ..project.project import Project
from ..project.split import sample_of
from .analysis import Analysis, Request
from .inference.prediction import predict
from .profile import Profile


def preview_of(earlier: Analysis, request: Request) -> Analysis | None:
    """Only the shown model is fitted again. The defaults, the split, the sweep and any forecast are the earlier ones.

    It is for drawing, and no number may be read from it. None unless cells alone have changed, and can be fitted.
    """
    if earlier.assessment or not _differs_in_cells(earlier.asked, request.project):
        return None
    try:
        return _refitted(earlier, request)
    except InputError:
        return None


def _differs_in_cells(before: Project, after: Project) -> bool:
    has_same_rows = before.table.row_count == after.table.row_count
    return has_same_rows and replace(after, table=before.table, changes=before.changes) == before


def _refitted(earlier: Analysis, request: Request) -> Analysis | None:
    split, fold, asked = earlier.study.split, earlier.fold, request.project
    project = replace(earlier.project, table=asked.table, changes=asked.changes)
    if response := earlier.response:
        project = with_outcome_settled(replace(project, yes=response.yes or None))
    sample = sample_of(project, split.training_rows)
    check_sample(sample, project.target)
    project.recipe.check(sample, project.target, split.training_rows)
    profile = Profile.of(sample, project.plotted_input)
    assert profile is not None
    moved = replace(earlier, project=project, asked=asked, profile=profile, moved=sample)
    if earlier.forecast:
        return moved
    if (model := earlier.model.refitted(sample)) is None:
        return None
    model = replace(model, fit=model.fit.with_local_smearing(model.prepared))
    if fold:
        own = earlier.model.refitted(sample.take(split.folds.fitting(fold.index)))
        fold = replace(fold, fit=own.fit if own else None)
    if request.bands:
        predict(model, sample.x[:1])
    return replace(moved, model=model, fold=fold)
