"""Choosing a curve: the edit that does it, and how each named shape would do on the project's own folds."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..base.problems import InputError
from ..base.progress import Progress, portion
from ..base.settings import changed
from ..data.layouts import is_dose
from ..data.sample import Variable, check_sample
from ..models.curves.family import LOGARITHM, Curve
from ..models.curves.shapes import SHAPES
from ..models.family import Family
from ..validation.evaluate import Evaluation, evaluate
from .defaults.settling import settled
from .edits import model_settings, with_model
from .project import Project
from .split import sample_of

_MOST_CELLS = 250_000  # rows times folds; nobody asked for the trials, so they must be quick
_LEVEL = 1.15  # of the MSE: among so many shapes, a smaller lead is luck


def curve_of(project: Project) -> Curve | None:
    """Its shape or formula, if it fits one."""
    return family if isinstance(family := project.recipe.family, Curve) else None


def with_curve(project: Project, text: str) -> Project:
    """A shape's name, or a formula, which is refused if it has a mistake. It keeps the constraints that still apply."""
    variables = [Variable.of(project.table.column(name)) for name in project.ungrouped_inputs]
    curve, before = Curve(text), with_model(project, family=Curve.tag()).recipe.family
    assert isinstance(before, Curve)
    curve.axis(variables)
    for name in ("constraints", "start", "share"):
        try:
            (kept := changed(curve, **{name: getattr(before, name)})).axis(variables)
        except InputError:
            continue
        curve = kept
    chosen = with_model(
        project, family=Curve.tag(), curve=text, constraints=curve.constraints, start=curve.start, share=curve.share
    )
    if curve.shape is not before.shape:
        chosen = replace(chosen, complexity=None)
    if project.recipe.family.tag() != Curve.tag():
        chosen = replace(chosen, goal="estimate")
    return with_usual_axis(chosen, with_model(project, family=Curve.tag()))


def with_usual_axis(project: Project, before: Project) -> Project:
    """Doses are drawn on a log axis, for as long as their shape is chosen."""

    def takes_doses(family: Family) -> bool:
        return isinstance(family, Curve) and family.shape is not None and family.shape.log_x

    wanted = takes_doses(project.recipe.family)
    return replace(project, log_x=wanted) if wanted or takes_doses(before.recipe.family) else project


def shareable(project: Project) -> dict[str, bool]:
    """Each free parameter of a curve that is fitted by group, and whether it is shared."""
    curve = project.recipe.family
    if not (isinstance(curve, Curve) and project.recipe.grouping == "separate") or curve.is_peaks:
        return {}
    variables = [Variable.of(project.table.column(name)) for name in project.ungrouped_inputs]
    try:
        form, shared = curve.form(variables), curve.shared_names(variables)
    except InputError:
        return {}
    return {form.names[at]: form.names[at] in shared for at in form.free}


def with_shared(project: Project, name: str, is_shared: bool) -> Project:
    shared = shareable(project) | {name: is_shared}
    return with_model(project, share=", ".join(name for name in shared if shared[name]))


def has_chosen_a_curve(project: Project) -> bool:
    return bool(model_settings(project)["curve"] != Curve().curve or project.recipe.family.tag() == Curve.tag())


class Trial(Struct, frozen=True):
    mse: float  # on held-out rows
    parameters: float
    is_usual: bool  # for this kind of x


Trials = dict[str, Trial | str]


def best_shape(trials: Trials) -> str | None:
    """Of those that validate about as well as any, one that is usual for this x, and with the fewest parameters."""
    scored = {name: trial for name, trial in trials.items() if isinstance(trial, Trial)}
    least = min((trial.mse for trial in scored.values()), default=0)
    level = {
        name: (not own.is_usual, own.parameters, own.mse) for name, own in scored.items() if own.mse <= _LEVEL * least
    }
    return min(level, key=level.__getitem__, default=None)


def shape_trials(project: Project, progress: Progress) -> Iterator[Trials]:
    """Ever more shapes by name, each with its trial or the reason that it has none."""
    rows = settled(project, with_model=False)
    project, split = rows.project, rows.split
    if len(split.training_rows) * split.folds.count > _MOST_CELLS:
        return
    sample = sample_of(project, split.training_rows)
    check_sample(sample, project.target)
    found: Trials = {}
    x = project.table.column(project.ungrouped_inputs[0])
    kind = "log doses" if LOGARITHM.search(x.name) else "doses" if is_dose(x) else None
    for at, name in enumerate(SHAPES):
        recipe = changed(project.recipe, family=Curve(name))
        report = portion(progress, at / len(SHAPES), (at + 1) / len(SHAPES))
        try:
            recipe.check(sample, project.target, split.training_rows)
            found = found | {
                name: _trial(evaluate(recipe, sample, split.folds, report), SHAPES[name].usual_for == kind)
            }
        except InputError as error:
            found = found | {name: str(error)}
        yield found


def _trial(evaluation: Evaluation, is_usual: bool) -> Trial | str:
    at = evaluation.sweep.one_se
    fit = evaluation.fit(at)
    if fit is None or (len(evaluation.axis) > 1 and not at):
        return "No peak stands out from the noise."
    if objection := fit.predictor.objection:
        return objection
    if (levels := fit.predictor.levels) and 2 * len(levels.unfitted) > len(levels.fits):
        return "Most groups cannot determine it."
    return Trial(float(evaluation.sweep.cv_mse[at]), fit.predictor.parameters, is_usual)
