"""What every family and accelerator must keep. Each check raises AssertionError where it is broken."""

import contextlib
import io
import runpy

import numpy as np
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.equations.equation import equation_of
from engine.analysis.equations.styles import render
from engine.analysis.seal.looks import Looks
from engine.analysis.study import study_of
from engine.base.problems import InputError
from engine.base.settings import declared
from engine.data.table import Table
from engine.io.export.script import write_script
from engine.io.save.project_file import load_project, save_project
from engine.project import edits
from engine.validation.evaluate import evaluate
from tests.engine.projects import SPLITS, column, mixed, values, with_values

ROWS = 40
# Inputs, a split, and the recipe's own settings. A family is tried in each of these that it does not refuse.
SITUATIONS = {
    "one input": (("a",), "kfold", {}),
    "one input, left out": (("a",), "loo", {}),
    "one input, log y, in time": (("a",), "time", {"scale": "log"}),
    "a series": (("step",), "time", {"forecast": 4, "season": 4}),
    "a number and a category": (("a", "kind"), "holdout", {}),
    "several, left out": (("a", "b", "kind"), "loo", {}),
    "robust": (("a",), "holdout", {"loss": "huber"}),
    "a curve for each group": (("a", "kind"), "kfold", {"by": "kind", "grouping": "separate"}),
    "shifted by group": (("a", "kind"), "holdout", {"by": "kind", "grouping": "shifted"}),
    "screened": (("a", "b", "c"), "kfold", {"keep_top": 2}),
    "gaps, root y, in groups": (("a", "b", "kind"), "group", {"fill_gaps": True, "scale": "sqrt"}),
}


def project_in(situation, family):
    inputs, split, settings = SITUATIONS[situation]
    project = mixed(ROWS if split != "loo" else ROWS // 2, inputs=inputs)
    if inputs == ("step",):
        project = replace(project, table=Table((*project.table.columns, column("step", np.arange(1, ROWS + 1)))))
    project = with_values(project, "y", slice(None), 9 + values(project, "y") + 4 * np.tanh(values(project, "a")))
    if settings.get("fill_gaps"):
        project = with_values(with_values(project, "b", [3, 11, 12, 30], np.nan), "kind", [5, 11], np.nan)
    project = edits.with_model(project, effort="brief")
    project = edits.with_model(project, curve="michaelis-menten")  # a shape that these rows determine
    project = edits.with_model(edits.with_family(project, family), max_complexity=2, **settings)
    own_order = {"time_column": None} if inputs == ("step",) else {}
    return edits.with_validation(project, **({"folds": 3} | SPLITS[split] | own_order))


def counted_by_kind():
    project = project_in("a number and a category", "polynomial")
    project = with_values(project, "y", slice(None), values(project, "y").round().clip(0))
    return edits.with_model(replace(project, outcome="count"), loss="poisson")


def projects_of(family):
    """Never none: a family that refuses every situation is not tested, which is a failure."""
    projects = []
    for situation in SITUATIONS:
        with contextlib.suppress(InputError):
            study_of(project := project_in(situation, family))
            projects.append(project)
    assert projects
    return projects


def held_out_predictions(evaluation):
    scored = np.flatnonzero(np.isfinite(evaluation.sweep.cv_mse))
    return np.array(
        [evaluation.sample.y - evaluation.held_out_residuals(at) for at in scored[[0, len(scored) // 2, -1]]]
    )


def check_held_out_y_moves_no_prediction(project):
    before = study_of(project)
    held = np.flatnonzero(before.split.folds.held_out(before.split.folds.count - 1))
    # In step with the input that screening would otherwise drop.
    rows = np.setdiff1d(before.split.training_rows[held], np.delete(before.split.training_rows, held))
    after = study_of(with_values(project, "y", rows, values(project, "y")[rows] + 20 * values(project, "c")[rows]))
    if before.axis == after.axis:
        both = np.flatnonzero(np.isfinite(before.sweep.cv_mse + after.sweep.cv_mse))
        pairs = [(at, at) for at in both[[0, len(both) // 2, -1]]]
    else:  # its candidates are what a search found, and a fold's own search stands in for the chosen one
        pairs = [(before.axis.default, after.axis.default)]
    for pair in pairs:
        old, new = (
            (study.sample.y - study.evaluation.held_out_residuals(at))[held]
            for study, at in zip((before, after), pair, strict=True)
        )
        np.testing.assert_allclose(new, old, rtol=1e-7, err_msg="held-out y moved a prediction")


def check_equals_the_plain_loop(accelerator, project, study=None):
    """Returns whether it took the project on."""
    study = study or study_of(project)
    given = project.recipe, study.sample, study.split.folds
    if not accelerator.accepts(*given):
        return False
    fast, plain = (evaluate(*given, accelerators=chosen) for chosen in ([accelerator], []))
    close = {"rtol": 1e-7, "err_msg": "it differs from the plain loop"}
    for name in ("train_mse", "cv_mse", "cv_se", "cv_sse"):
        np.testing.assert_allclose(getattr(fast.sweep, name), getattr(plain.sweep, name), **close)
    np.testing.assert_allclose(held_out_predictions(fast), held_out_predictions(plain), **close)
    for fold in (None, 0):
        fits = (each.fit(plain.sweep.best, fold) for each in (fast, plain))
        np.testing.assert_allclose(*(fit.predict(study.sample.x) for fit in fits), **close)
    return True


def check_weights_count_and_their_unit_does_not(project):
    sample = study_of(project).sample
    weights = 1.0 + np.arange(len(sample)) % 5
    plain, small, large = (
        project.recipe.fit(replace(sample, weights=each)).predict_all(sample.x)
        for each in (None, weights * 1e-6, weights * 1e6)
    )
    np.testing.assert_allclose(small, large, rtol=1e-6)
    assert np.nanmax(np.abs(small - plain)) > 1e-4


def check_it_survives_a_file(project, folder):
    switches = {name: not s.default for name, s in declared(type(project.recipe.family)).items() if s.kind is bool}
    project = edits.with_pin(edits.with_model(edits.with_pin(project, 0), **switches), 0)
    save_project(folder / "kept.foldlab", project, Looks())
    loaded, _ = load_project(folder / "kept.foldlab")
    assert (loaded.recipe, loaded.pins) == (project.recipe, project.pins)


def richest(project):
    """The analysis of a candidate that is well into the family's axis."""
    scored = np.flatnonzero(np.isfinite(study_of(project).sweep.cv_mse))
    return analyse(replace(project, complexity=int(scored[len(scored) // 2])))


def check_the_script_reproduces_the_predictions(project, folder):
    analysis = richest(project if project.recipe.family.horizon else edits.with_validation(project, method="holdout"))
    write_script(folder / "repeat.py", analysis)
    with contextlib.redirect_stdout(io.StringIO()):
        found = runpy.run_path(str(folder / "repeat.py"))
    expected = analysis.model.fit.predict(analysis.study.sample.x)
    np.testing.assert_allclose(found["chosen"].predict(found["X"]), expected, rtol=1e-5)


def check_the_equation_reproduces_the_predictions(project):
    """Returns whether it has one."""
    return check_its_equation(richest(project).model)


def check_its_equation(model):
    try:
        equation = equation_of(model)
    except InputError:
        return False
    scope, sample = {}, model.sample
    exec(render(equation, "python"), scope)
    columns = {
        variable.name: ["" if code != code else variable.levels[int(code)] for code in x] if variable.levels else x
        for variable, x in zip(sample.variables, sample.x.T, strict=True)
    }
    found = scope["predict"](*(columns[equation.variables[index].name] for index in equation.inputs))
    np.testing.assert_allclose(found, model.fit.predict(sample.x), rtol=0, atol=1e-3 * np.ptp(sample.y))
    return True
