"""`foldlab analyze`: from flags to an analysis."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..analysis.analysis import analyse
from ..analysis.looks import Deal, Looks
from ..analysis.prediction import predict_table
from ..analysis.study import study_key
from ..base.problems import InputError
from ..base.settings import MAX_DEGREE, FamilyName, Method, Model, Rule, Validation
from ..base.wording import capitalised
from ..io.read.reading import read_like, read_table
from ..project.project import Project, new_project
from ..project.split import sealed_rows_of
from .analyze_output import Outcome, as_json, as_text
from .read_flags import add_read_flags, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table, or a .foldlab project whose settings the flags override")
    parser.add_argument("--json", action="store_true", help="print strict JSON at full precision")
    columns = parser.add_argument_group("columns")
    columns.add_argument("--y", metavar="COL", help="the column to predict")
    inputs = columns.add_mutually_exclusive_group()
    inputs.add_argument("--x", metavar="COL", nargs="+", action="extend", help="the inputs")
    inputs.add_argument("--all-x", action="store_true", help="use every column that has no other role")

    model = parser.add_argument_group("model").add_argument
    model("--family", choices=get_args(FamilyName), help="(polynomial)")
    model("--max-degree", dest="max_complexity", type=int, metavar="P", help="highest degree, knots or harmonics (10)")
    model("--degree", type=int, metavar="D", help="report this complexity, not the chosen one")
    model("--rule", choices=get_args(Rule), help="choose the best, or the simplest within one SE of it (best)")
    model("--no-intercept", dest="intercept", action="store_false", default=None, help="fit through the origin")
    model("--interactions", action="store_true", default=None, help="add products of inputs")
    model("--features", metavar="LIST", help='your own features in place of powers, such as "log(x),x^2"')
    model("--keep-top", type=int, metavar="M", help="keep the M inputs most correlated with y, inside each fold")
    model("--ridge-degree", type=int, metavar="P", help="the degree that ridge penalises (10)")
    model("--trend-degree", type=int, metavar="P", help="the polynomial under Fourier terms (1)")
    model("--period", type=float, metavar="T", help="of Fourier terms, in units of x (days for dates)")

    split = parser.add_argument_group("validation").add_argument
    split("--method", choices=get_args(Method), help="(kfold)")
    split("--folds", type=int, metavar="K", help="(10)")
    split("--fold-column", metavar="COL", help="gives each row's fold")
    split("--group-column", metavar="COL", help="rows with the same value stay together")
    split("--time-column", metavar="COL", help="orders the rows (the first input)")
    split("--test-fraction", type=float, metavar="F", help="(0.1; none under 30 rows)")
    split("--validation-fraction", type=float, metavar="F", help="for hold-out (0.1)")
    split("--seed", type=int, metavar="S", help="(0)")

    output = parser.add_argument_group("results").add_argument
    output("--assess", action="store_true", help="reveal the test error")
    output("--refit", action="store_true", help="after --assess, fit the model again to all rows")
    output("--predict", type=Path, metavar="FILE", help="predict this table's rows, with 95%% intervals")
    output("--save", type=Path, metavar="FILE.foldlab", help="write the project")
    add_read_flags(parser)


def run(options: argparse.Namespace) -> str:
    if options.refit and not options.assess:
        raise InputError("--refit reads the test rows, so it must follow the assessment. Add --assess.")
    if options.save and options.save.suffix.lower() != ".foldlab":  # so that a slip cannot overwrite a table
        raise InputError(f"A project's name must end in .foldlab. Give --save {options.save.stem}.foldlab instead.")
    loaded, looks = _load(options)
    project = _with_flags(loaded, options)
    analysis = analyse(project)
    may_be_redealt = options.file.suffix.lower() == ".foldlab" and study_key(project) != study_key(loaded)
    if may_be_redealt and not np.array_equal(sealed_rows_of(loaded), analysis.study.split.sealed_rows):
        looks = looks.after_redealing(project)
    if options.degree is not None and analysis.complexity != options.degree:
        names, sweep = analysis.study.family.names, analysis.study.sweep
        if options.degree >= len(names):
            raise InputError(f"--degree is {options.degree}, but this family stops at {len(names) - 1}. Lower it.")
        raise InputError(f"{capitalised(names[options.degree])} cannot be fitted. {sweep.unavailable[options.degree]}")
    if options.assess:
        analysis = analysis.assessed(options.refit)
        looks = looks.after_dealing(None, Deal.of(analysis)).after_scoring(analysis)
        analysis = looks.disclosed(analysis)
    predicted = None
    if options.predict:
        reading = read_like(options.predict, [project.table.column(name) for name in project.inputs])
        predicted = predict_table(analysis.model, reading.table)
        predicted = replace(predicted, notices=reading.notices + predicted.notices)
    if options.save:
        from ..io.save.atomic import check_not_source
        from ..io.save.project_file import SUFFIX, save_project

        tables = (path for path in (options.file, options.predict) if path and path.suffix.lower() != SUFFIX)
        check_not_source(options.save, tables)
        save_project(options.save, project, looks)
    outcome = Outcome(analysis, len(looks.at(project)), predicted)
    return as_json(outcome) if options.json else as_text(outcome)


def _load(options: argparse.Namespace) -> tuple[Project, Looks]:
    if options.file.suffix.lower() == ".foldlab":
        from ..io.save.project_file import load_project

        return load_project(options.file)
    reading = read_table(options.file, read_options(options))
    if options.y is None or not (options.x or options.all_x):
        names = ", ".join(column.name for column in reading.table.columns[:12])
        raise InputError(f"No target or no input is named. Give --y and --x from these columns: {names}.")
    return new_project(reading.table, options.file.name, options.y, (), reading.record), Looks()


def _with_flags(project: Project, options: argparse.Namespace) -> Project:
    validation = _validation(project.validation, options)
    model = _model(project.model, options)
    target = project.target if options.y is None else options.y
    inputs = tuple(options.x or project.inputs)
    if options.all_x:
        taken = {target, validation.column}
        inputs = tuple(column.name for column in project.table.columns if column.name not in taken)
    same_sweep = (target, inputs, model, options.rule) == (project.target, project.inputs, project.model, None)
    return replace(
        project,
        target=target,
        inputs=inputs,
        model=model,
        validation=validation,
        complexity=project.complexity if options.degree is None and same_sweep else options.degree,
        rule=options.rule or project.rule,
        pins=project.pins if target == project.target else (),
    )


def _given(settings: Model | Validation, options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in vars(settings) if getattr(options, name) is not None}


def _model(model: Model, options: argparse.Namespace) -> Model:
    given = _given(model, options)
    implied = {"features": "features", "ridge_degree": "ridge", "period": "fourier", "trend_degree": "fourier"}
    model = replace(model, **_with_implied(given, "family", implied))
    for flag, families in (
        ("interactions", ("polynomial", "ridge")),
        ("keep_top", set(get_args(FamilyName)) - {"features"}),
    ):
        if flag in given and model.family not in families:
            raise InputError(f"--{flag.replace('_', '-')} does not apply to the {model.family} family. Leave it out.")
    model.check()
    if options.degree is not None:
        if not 0 <= options.degree <= MAX_DEGREE:
            raise InputError(f"--degree is {options.degree}. Choose one from 0 to {MAX_DEGREE}.")
        model = replace(model, max_complexity=max(model.max_complexity, options.degree))
    return model


def _validation(validation: Validation, options: argparse.Namespace) -> Validation:
    implied = {"fold_column": "kfold", "group_column": "group", "time_column": "time"}
    given = _with_implied(_given(validation, options), "method", implied)
    if "folds" in given and "fold_column" not in given:
        given["fold_column"] = None
    return replace(validation, **given)


def _with_implied(given: dict[str, Any], choice: str, implied: dict[str, str]) -> dict[str, Any]:
    """A flag that belongs to one method or family selects it, and is refused beside another."""
    for flag, value in implied.items():
        if flag in given and given.setdefault(choice, value) != value:
            cause = f"--{flag.replace('_', '-')} belongs to --{choice} {value}, not {given[choice]}."
            raise InputError(f"{cause} Leave one of them out.")
    return given
