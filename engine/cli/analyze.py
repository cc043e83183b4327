"""`foldlab analyze`: from flags to results and files."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.analyst import analyse
from ..analysis.explain.importance import importance_of
from ..analysis.inference.prediction import TablePredictions, predict_table
from ..analysis.measure.groups import groups_of
from ..analysis.measure.inverse import can_solve, solutions_of
from ..analysis.seal.assessment import assessed
from ..analysis.seal.looks import Deal, Looks
from ..analysis.seal.scoring import score_of
from ..analysis.search import search
from ..analysis.study import study_key
from ..base.problems import InputError
from ..base.wording import capitalised
from ..io.export.figures import Press, figure_kind
from ..io.export.report import is_pdf, write_report
from ..io.read.later_files import read_to_predict
from ..io.read.outcome import Reading
from ..io.read.reading import read_table
from ..io.save.atomic import check_not_source, write_bytes
from ..io.save.project_file import SUFFIX, load_project, save_project
from ..project.edits import with_board
from ..project.figure_style import style_for
from ..project.project import Project, new_project
from ..project.split import sealed_rows_of
from .analyze_flags import with_flags
from .analyze_output import as_json, as_text
from .outcome import Outcome
from .read_flags import read_options


def run(options: argparse.Namespace, press: Callable[[], Press] | None = None) -> str:
    outcome = outcome_of(options, None, press)
    return as_json(outcome) if options.json else as_text(outcome)


def outcome_of(options: argparse.Namespace, given: Reading | None, press: Callable[[], Press] | None) -> Outcome:
    """A table that is `given` stands in for the file."""
    _check(options)
    loaded, looks = _load(options, given)
    project = with_flags(loaded, options)
    if options.auto:
        *_, board = search(project)
        project = with_board(project, board)
    analysis = analyse(project)
    may_be_redealt = options.file.suffix.lower() == SUFFIX and study_key(project) != study_key(loaded)
    if may_be_redealt and not np.array_equal(sealed_rows_of(loaded), analysis.study.split.sealed_rows):
        looks = looks.after_redealing(project)
    if options.degree is not None and analysis.complexity != options.degree:
        names, sweep = analysis.study.axis.names, analysis.study.sweep
        if options.degree >= len(names):
            raise InputError(f"--degree is {options.degree}, but this family stops at {len(names) - 1}. Lower it.")
        raise InputError(f"{capitalised(names[options.degree])} cannot be fitted. {sweep.unavailable[options.degree]}")
    to_last_row = options.forecast is not None and len(analysis.study.split.test_rows) > 0
    if options.assess or to_last_row:
        analysis = assessed(analysis, options.refit or to_last_row)
        looks = looks.after_dealing(None, Deal.of(analysis)).after_scoring(analysis)
        analysis = looks.disclosed(analysis)
    outcome = Outcome(analysis, len(looks.at(project)), options.predict and predicted_file(analysis, options.predict))
    wanted = options.solve_x or can_solve(analysis)  # a project's readings may be left from another model
    solutions = solutions_of(analysis, project.readings) if project.readings and wanted else ()
    outcome = replace(outcome, groups=groups_of(analysis), solutions=solutions)
    if options.auto:
        outcome = replace(outcome, importance=importance_of(analysis.study, analysis.complexity))
    if options.score:
        scored = predicted_file(analysis, options.score)
        outcome = replace(outcome, score=score_of(analysis, scored), other_notices=scored.notices)
    _write(options, analysis, looks, press)
    return outcome


def _check(options: argparse.Namespace) -> None:
    """Before any work is done."""
    if options.refit and not options.assess:
        raise InputError("--refit reads the test rows, so it must follow the assessment. Add --assess.")
    if options.save and options.save.suffix.lower() != SUFFIX:  # so that a slip cannot overwrite a table
        raise InputError(f"A project's name must end in .foldlab. Give --save {options.save.stem}.foldlab instead.")
    if options.figure:
        figure_kind(options.figure)
    if options.report:
        is_pdf(options.report)
    if options.report and options.figure and options.report.resolve() == options.figure.resolve():
        raise InputError("The report and the figure have the same name. Change one.")
    tables = [path for path in (options.file, options.predict, options.score) if path and path.suffix.lower() != SUFFIX]
    for path in filter(None, (options.figure, options.report, options.save)):
        check_not_source(path, tables)


def _load(options: argparse.Namespace, given: Reading | None) -> tuple[Project, Looks]:
    if options.file.suffix.lower() == SUFFIX:
        return load_project(options.file)
    reading = given or read_table(options.file, read_options(options))
    if options.y is None or not (options.x or options.all_x):
        names = ", ".join(column.name for column in reading.table.columns[:12])
        raise InputError(f"No target or no input is named. Give --y and --x from these columns: {names}.")
    return new_project(reading.table, options.file.name, options.y, (), reading.record, reading.read_as), Looks()


def predicted_file(analysis: Analysis, path: Path) -> TablePredictions:
    reading = read_to_predict(analysis.project, path)
    predicted = predict_table(analysis.model, reading.table)
    return replace(predicted, notices=reading.notices + predicted.notices)


def _write(options: argparse.Namespace, analysis: Analysis, looks: Looks, press: Callable[[], Press] | None) -> None:
    if options.save:  # first, so that a look is on record whatever happens to a picture
        save_project(options.save, analysis.project, looks)
    if not (options.figure or options.report):
        return
    if press is None:
        raise InputError("A report or a figure needs Qt, which the library does not load. Use foldlab analyze.")
    if options.figure:
        page = style_for(analysis.project.figures, "Fit")
        write_bytes(options.figure, press().figure(analysis, "fit", figure_kind(options.figure), page))
    if options.report:
        write_report(options.report, analysis, len(looks.at(analysis.project)), press())
