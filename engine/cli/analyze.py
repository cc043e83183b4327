"""`foldlab analyze`: from flags to results and files."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.analyst import analyse
from ..analysis.inference.prediction import TablePredictions, predict_table
from ..analysis.measure.inverse import solutions_of
from ..analysis.optimum.optimum import optimum_of
from ..analysis.seal.assessment import assessed
from ..analysis.seal.looks import Deal, Looks
from ..analysis.seal.scoring import score_of
from ..analysis.search import search
from ..analysis.study import study_key
from ..base.problems import InputError
from ..base.wording import capitalised
from ..io.export.figures import Press, figure_kind
from ..io.export.report import Contents, check_report_name, write_report
from ..io.read.later_files import read_to_predict
from ..io.read.outcome import CHOSEN_OPTIONS, Reading
from ..io.read.periods import dated_headings
from ..io.read.reading import read_table
from ..io.render.text import as_text
from ..io.save.atomic import check_not_source, write_bytes
from ..io.save.project_file import SUFFIX, load_project, save_project
from ..project.discovery import discovery_of, with_discovery
from ..project.edits import opened_table, with_board, with_entry
from ..project.figure_style import style_for
from ..project.opening import as_it_lies
from ..project.project import Project, new_project
from ..project.sealed import sealed_rows_of
from ..project.tallies import with_frequencies_counted
from ..project.wide_series import with_dates_stacked
from ..sections.findings import Findings
from ..sections.registry import printed_sections
from .analyze_flags import with_flags
from .analyze_json import as_json
from .read_flags import read_options


def run(options: argparse.Namespace, press: Callable[[], Press] | None = None) -> str:
    findings = findings_for(options, None, press)
    return as_json(findings) if options.json else as_text(printed_sections(findings))


def findings_for(options: argparse.Namespace, given: Reading | None, press: Callable[[], Press] | None) -> Findings:
    """A table that is `given` stands in for the file."""
    _check(options)
    loaded, looks = _load(options, given)
    project = with_frequencies_counted(with_flags(loaded, options))
    if options.save and options.save.is_file():  # replacing a project does not undo what was seen with it
        with suppress(InputError):
            looks |= load_project(options.save)[1]
    if options.auto:
        *_, board = search(project)
        project = with_board(project, board)
    if options.readable:
        if project.board is None:
            raise InputError("--readable takes a model from a search, and there has been none. Add --auto.")
        project = with_entry(project, project.board.readable_winner)
    analysis = analyse(project)
    may_be_redealt = options.file.suffix.lower() == SUFFIX and study_key(project) != study_key(loaded)
    if may_be_redealt and not np.array_equal(sealed_rows_of(loaded), analysis.study.split.sealed_rows):
        looks = looks.after_redealing(project)
    if options.degree is not None and analysis.complexity != options.degree:
        names, sweep = analysis.study.axis.names, analysis.study.sweep
        if options.degree >= len(names):
            raise InputError(f"--degree is {options.degree}, but this family stops at {len(names) - 1}. Lower it.")
        raise InputError(f"{capitalised(names[options.degree])} cannot be fitted. {sweep.unavailable[options.degree]}")
    is_as_saved = loaded.refitted and project == replace(loaded, refitted=False)
    to_last_row = (options.forecast is not None or is_as_saved) and len(analysis.study.split.test_rows) > 0
    if options.assess or to_last_row:
        analysis = assessed(analysis, options.refit or to_last_row)
        looks = looks.after_dealing(None, Deal.of(analysis)).after_scoring(analysis)
        analysis = looks.disclosed(analysis)
    if options.derive and (mistake := analysis.model.derive_mistake):
        raise mistake
    if options.solve_x or options.unknown:
        solutions_of(analysis, project.readings)  # refuses a model that cannot be read backwards
    if options.seek or options.hold:
        optimum_of(analysis)  # refuses a model that has no settings to choose
    scored = options.score and predicted_file(analysis, options.score)
    read = tuple(notice for notice in project.source.notices if notice.code != CHOSEN_OPTIONS)
    findings = Findings(
        analysis,
        len(looks.at(project)),
        options.predict and predicted_file(analysis, options.predict),
        score_of(analysis, scored) if scored else None,
        read + (scored.notices if scored else ()),
        options.auto or options.importance,
    )
    _write(options, findings, looks, press)
    return findings


def _check(options: argparse.Namespace) -> None:
    """Before any work is done."""
    if options.refit and not options.assess:
        raise InputError("--refit reads the test rows, so it must follow the assessment. Add --assess.")
    if options.save and options.save.suffix.lower() != SUFFIX:  # so that a slip cannot overwrite a table
        raise InputError(f"A project's name must end in .foldlab. Give --save {options.save.stem}.foldlab instead.")
    if options.figure:
        figure_kind(options.figure)
    if options.report:
        check_report_name(options.report)
    if options.report and options.figure and options.report.resolve() == options.figure.resolve():
        raise InputError("The report and the figure have the same name. Change one.")
    tables = [path for path in (options.file, options.predict, options.score) if path and path.suffix.lower() != SUFFIX]
    for path in filter(None, (options.figure, options.report, options.save)):
        check_not_source(path, tables)


def _load(options: argparse.Namespace, given: Reading | None) -> tuple[Project, Looks]:
    if options.file.suffix.lower() == SUFFIX:
        return load_project(options.file)
    reading = given or read_table(options.file, read_options(options))
    if options.stack:
        opened = opened_table(reading.table, options.file.name, reading.record, reading.read_as)
        stacked = with_dates_stacked(opened, dated_headings(reading.table))
        if stacked is opened and (stacked := as_it_lies(opened)) is opened:
            cause = "No dates lie side by side here, nor replicates or groups after a column that only rises or falls."
            raise InputError(f"{cause} Leave --stack out, and give --x and --y.")
        return stacked, Looks()
    if options.y is None or not (options.x or options.all_x):
        names = ", ".join(column.name for column in reading.table.columns[:12])
        raise InputError(f"No target or no input is named. Give --y and --x from these columns: {names}.")
    return new_project(reading.table, options.file.name, options.y, (), reading.record, reading.read_as), Looks()


def predicted_file(analysis: Analysis, path: Path) -> TablePredictions:
    reading = read_to_predict(analysis.project, path)
    predicted = predict_table(analysis.model, reading.table, analysis.response)
    return replace(predicted, notices=reading.notices + predicted.notices)


def _write(options: argparse.Namespace, findings: Findings, looks: Looks, press: Callable[[], Press] | None) -> None:
    analysis = findings.analysis
    if options.save:  # first, so that a look is on record whatever happens to a picture
        record, asked = discovery_of(analysis.project), replace(analysis.asked, refitted=analysis.refitted)
        save_project(options.save, with_discovery(asked, record) if record else asked, looks)
    if not (options.figure or options.report):
        return
    if press is None:
        raise InputError("A report or a figure needs Qt, which the library does not load. Use foldlab analyze.")
    if options.figure:
        page = style_for(analysis.project.figures, "Fit")
        write_bytes(options.figure, press().figure(analysis, "fit", figure_kind(options.figure), page))
    if options.report:
        whole = replace(findings, other_notices=analysis.project.source.notices, ranks_inputs=True)
        write_report(options.report, [whole], press(), Contents(options.title or ""))
