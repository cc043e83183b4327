"""Choosing a curve: the edit that does it, and how each named shape would do on the project's own folds."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..base.problems import InputError
from ..base.progress import Progress, portion
from ..base.settings import changed
from ..data.sample import Variable, check_sample
from ..models.curves.family import Curve
from ..models.curves.shapes import SHAPES
from ..validation.evaluate import evaluate
from .defaults.settling import settled
from .edits import with_model
from .project import Project
from .split import sample_of

_MOST_CELLS = 250_000  # rows times folds; nobody asked for the trials, so they must be quick


def with_curve(project: Project, text: str) -> Project:
    """A shape's name, or a formula, which is refused if it has a mistake. It keeps the constraints that still apply."""
    variables = [Variable.of(project.table.column(name)) for name in project.ungrouped_inputs]
    curve, before = Curve(text), with_model(project, family=Curve.tag()).recipe.family
    assert isinstance(before, Curve)
    curve.axis(variables)
    for name in ("constraints", "start"):
        try:
            (kept := changed(curve, **{name: getattr(before, name)})).axis(variables)
        except InputError:
            continue
        curve = kept
    chosen = with_model(project, family=Curve.tag(), curve=text, constraints=curve.constraints, start=curve.start)
    if project.recipe.family.tag() != Curve.tag():
        chosen = replace(chosen, goal="estimate")
    if curve.shape and curve.shape.log_x:
        return replace(chosen, log_x=True)
    return replace(chosen, log_x=False) if before.shape and before.shape.log_x else chosen


def shape_trials(project: Project, progress: Progress) -> Iterator[dict[str, float | str]]:
    """Ever more shapes by name, each with its validation MSE or the reason that it has none."""
    rows = settled(project, with_model=False)
    project, split = rows.project, rows.split
    if len(split.training_rows) * split.folds.count > _MOST_CELLS:
        return
    sample = sample_of(project, split.training_rows)
    check_sample(sample, project.target)
    found: dict[str, float | str] = {}
    for at, name in enumerate(SHAPES):
        recipe = changed(project.recipe, family=Curve(name))
        report = portion(progress, at / len(SHAPES), (at + 1) / len(SHAPES))
        try:
            recipe.check(sample, project.target, split.training_rows)
            found = found | {name: float(evaluate(recipe, sample, split.folds, report).sweep.cv_mse[0])}
        except InputError as error:
            found = found | {name: str(error)}
        yield found
