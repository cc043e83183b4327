"""The flags of `foldlab analyze`, and the project that they describe."""

import argparse
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from ..base.problems import InputError
from ..base.settings import MAX_DEGREE, Setting, changed, declared
from ..io.read.unknowns import parse_readings
from ..io.save.project_file import SUFFIX
from ..models.losses.registry import losses
from ..models.recipe import Recipe
from ..models.registry import FAMILY_HELP, families, family_settings
from ..project.edits import model_settings, with_groups, with_model, with_series_apart
from ..project.forecasting import time_first
from ..project.goals import with_effect
from ..project.misleading import safe_inputs
from ..project.outcomes import with_outcome
from ..project.products import pair_named, with_product
from ..project.project import Goal, Project
from ..project.sealed import sealed_rows_of
from ..project.shape_trials import with_usual_axis
from ..validation.settings import COLUMN_SETTINGS, Validation
from .data_flags import add_data_flags, with_data_flags
from .read_flags import add_read_flags
from .seek_flags import add_seek_flags, with_seek_flags
from .setting_flags import add_flags, given_flags, with_implied


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table, or a .foldlab project whose settings the flags override")
    parser.add_argument("--json", action="store_true", help="print strict JSON at full precision")
    columns = parser.add_argument_group("columns")
    columns.add_argument("--y", metavar="COL", help="the column to predict")
    inputs = columns.add_mutually_exclusive_group()
    inputs.add_argument("--x", metavar="COL", nargs="+", action="extend", help="the inputs")
    inputs.add_argument(
        "--all-x", action="store_true", help="use every column that has no other role and cannot mislead"
    )
    columns.add_argument("--effect", metavar="COL", help="report this input's effect, adjusted for the others")
    columns.add_argument(
        "--product", metavar="A*B", action="append", help="let the effects of these two inputs depend on each other"
    )
    columns.add_argument("--by", metavar="COL", help='fit by the groups in this column; "" clears a project\'s')

    model = parser.add_argument_group("model")
    model.add_argument("--auto", action="store_true", help="Search for the model. It fills gaps and calibrates.")
    model.add_argument("--readable", action="store_true", help="Take the search's best readable model.")
    model.add_argument("--family", choices=families(), help=f"{FAMILY_HELP} (polynomial)")
    model.add_argument("--degree", type=int, metavar="D", help="Report this complexity, not the chosen one.")
    model.add_argument("--robust", action=argparse.BooleanOptionalAction, help="Short for --loss huber.")
    about = f"{declared(Project)['derive'].help} It may be repeated."
    model.add_argument("--derive", action="append", metavar="NAME=FORMULA", help=about)
    add_flags(model, _project_settings() | _model_settings())
    add_flags(parser.add_argument_group("validation"), declared(Validation))

    output = parser.add_argument_group("results").add_argument
    output("--assess", action="store_true", help="reveal the test error")
    output("--refit", action="store_true", help="after --assess, fit the model again to all rows")
    output("--importance", action="store_true", help="rank the inputs by the rise in error without each")
    output("--predict", type=Path, metavar="FILE", help="predict this table's rows, with 95%% intervals")
    output("--score", type=Path, metavar="FILE", help="predict a table whose y is known, and report the error")
    output("--solve-x", type=float, metavar="Y", nargs="+", action="extend", help="find x from these values of y")
    about = 'find x for a named sample, as in "A, 0.52, 0.55, 1:10"; repeatable'
    output("--unknown", action="append", metavar="SAMPLE", help=about)
    output("--report", type=Path, metavar="FILE", help="write the report: a .pdf, .docx, .html or .xlsx")
    output("--title", metavar="TEXT", help="the report's title")
    output("--figure", type=Path, metavar="FILE", help="write the fit plot: a .png, .svg or .pdf")
    output("--save", type=Path, metavar="FILE.foldlab", help="write the project")
    add_seek_flags(parser)
    add_data_flags(parser)
    add_read_flags(parser)


def with_flags(project: Project, options: argparse.Namespace) -> Project:
    project = with_data_flags(_for_search(project, options) if options.auto else project, options)
    project, validation = _with_outcome(project, options), _validation(project.validation, options)
    target = project.target if options.y is None else options.y
    group = project.group if options.by is None else options.by or None
    inputs = tuple(options.x or project.ungrouped_inputs)
    if options.all_x:
        roles = replace(project, target=target, validation=validation, weights=options.weights or project.weights)
        roles = replace(roles, recipe=changed(roles.recipe, family=_with_model(project, options).recipe.family))
        roles = replace(roles, y_error=options.y_error or project.y_error, x_error=options.x_error or project.x_error)
        inputs = tuple(name for name in safe_inputs(roles, sealed_rows_of(roles)) if name != group)
    modelled, choices = _with_model(project, options), given_flags(options, _project_settings())
    if options.derive is not None:
        choices["derive"] = "; ".join(filter(None, options.derive))
    if options.y_error and options.weights is None:
        choices["weights"] = ""
    elif (options.weights or options.y_error == "") and not options.y_error:
        choices |= {"y_error": "", "x_error": options.x_error or ""}
    if options.unknown:
        choices["unknowns"] = parse_readings("\n".join(options.unknown))[1]
        if not choices["unknowns"]:
            raise InputError('--unknown needs a name, its readings and any dilution, as in "A, 0.52, 0.55, 1:10".')
    if options.share and not group:
        raise InputError("--share says what groups have in common, and no groups are named. Add --by and a column.")
    if modelled.recipe.family.horizon and not project.recipe.family.horizon:
        validation = _validation(changed(project.validation, method="time", time_column=None, folds=None), options)
    same_sweep = (target, inputs, modelled.recipe) == (project.target, project.ungrouped_inputs, project.recipe)
    same_sweep = same_sweep and "rule" not in choices
    if options.grouping not in (None, "none") and not group:
        raise InputError("--form says how groups differ, and no groups are named. Add --by and a column.")
    grouping, group = modelled.recipe.grouping, None if options.grouping == "none" else group
    result = replace(
        with_model(modelled, by=None, grouping=None),
        refitted=False,
        readings=tuple(options.solve_x or project.readings),
        target=target,
        inputs=inputs,
        validation=validation,
        complexity=project.complexity if options.degree is None and same_sweep else options.degree,
        pins=project.pins if target == project.target else (),
        **choices,
    )
    if options.curve:
        result = with_usual_axis(result, project)
    result = with_groups(result, group, grouping) if group else result
    result = time_first(result)
    if result.recipe.family.horizon and not project.recipe.family.horizon and options.by != "":
        result = with_series_apart(result)
    for text in options.product or ():
        result = with_product(result, pair_named(result, text))
    if options.effect:
        result.table.column(options.effect)  # refuses a name that the table lacks
        result = (
            replace(with_effect(result, options.effect), complexity=result.complexity)
            if options.family
            else with_effect(result, options.effect)
        )
    return replace(with_seek_flags(result, options), goal=_goal(project, options))


def _with_outcome(project: Project, options: argparse.Namespace) -> Project:
    """What a saved project says of its y goes, once y or its kind is named anew."""
    given = given_flags(options, {name: declared(Project)[name] for name in ("outcome", "yes", "exposure", "out_of")})
    if options.loss:
        given.setdefault("outcome", losses()[options.loss].outcome)
    if given.keys() - {"yes"} or options.y not in (None, project.target):
        project = with_outcome(project, "auto")
    return replace(project, **given)


def _goal(project: Project, options: argparse.Namespace) -> Goal:
    """A question about the rows themselves is put to them all, unless test rows are asked for."""
    if options.goal:
        return cast(Goal, options.goal)
    named = families().get(options.family)
    implied = (
        options.curve
        or options.by
        or options.solve_x
        or options.unknown
        or options.y_error
        or options.effect
        or options.seek
        or options.forecast
        or (named and named.estimates)
    )
    if options.test_fraction or (options.assess and (implied or options.file.suffix.lower() != SUFFIX)):
        return "predict"
    return "estimate" if implied else project.goal


def _project_settings() -> dict[str, Setting]:
    """That of derived values may be repeated, so it is added by hand."""
    return {name: setting for name, setting in declared(Project).items() if name != "derive"}


def _model_settings() -> dict[str, Setting]:
    """The groups' column has a flag of its own, among the columns."""
    return {name: setting for name, setting in (family_settings() | declared(Recipe)).items() if name != "by"}


def _for_search(project: Project, options: argparse.Namespace) -> Project:
    settings = _model_settings()
    given = given_flags(options, settings)
    chosen = [settings[name].flag for name in given if name not in ("fill_gaps", "scale", "loss", "grouping")]
    chosen += [
        f"--{name}" for name in ("family", "degree", "rule", "effect", "product") if getattr(options, name) is not None
    ]
    if chosen:
        raise InputError(f"--auto chooses the model itself, so it cannot follow {chosen[0]}. Leave one of them out.")
    board = None if "scale" in given else project.board  # or the scale might pass for one that its entry brought
    return replace(with_model(project, fill_gaps=True), board=board, intervals="calibrated")


def _with_model(project: Project, options: argparse.Namespace) -> Project:
    settings = _model_settings()
    given = given_flags(options, settings) | ({"family": options.family} if options.family else {})
    if options.robust is not None:
        given.setdefault("loss", "huber" if options.robust else "squared")
    # A flag that polynomials lack selects the first family that has it, unless the one that is named has it too.
    named = families()[given.get("family", "polynomial")]
    owners = {name: tag for tag, family in reversed(families().items()) for name in declared(family)}
    implied = {name: tag for name, tag in owners.items() if tag != "polynomial" and name not in declared(named)}
    given = with_implied(given, "family", implied)
    family = with_model(project, **given).recipe.family
    for name in given.keys() - {"family"}:
        if mistake := settings[name].mistake_in(given[name]):
            raise InputError(mistake)
        foreign = not family.screens if name == "keep_top" else name in owners and name not in declared(type(family))
        if foreign and name != "max_complexity":
            raise InputError(f"{settings[name].flag} does not apply to the {family.tag()} family. Leave it out.")
    if options.degree is not None:
        if not 0 <= options.degree <= MAX_DEGREE:
            raise InputError(f"--degree is {options.degree}. Choose one from 0 to {MAX_DEGREE}.")
        given["max_complexity"] = max((model_settings(project) | given)["max_complexity"], options.degree)
    return with_model(project, **given)


def _validation(validation: Validation, options: argparse.Namespace) -> Validation:
    implied = {name: method for method, name in COLUMN_SETTINGS.items()}
    given = with_implied(given_flags(options, declared(Validation)), "method", implied)
    if "folds" in given and "fold_column" not in given:
        given["fold_column"] = None
    return changed(validation, **given)
