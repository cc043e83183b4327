"""An analysis as one HTML or PDF file, for a reader who does not have Foldlab."""

from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from ...analysis.analysis import Analysis
from ...analysis.checks.replicates import replicates_of
from ...analysis.equations.digits import MOST_DIGITS
from ...analysis.equations.equation import Equation, equation_of, has_equation
from ...analysis.equations.styles import notes_for, render
from ...analysis.explain.drivers import MOST_WRITTEN_TERMS, drivers_of
from ...analysis.explain.what_if import WhatIf
from ...analysis.inference.parameters import curve_of
from ...analysis.inference.summary import summary_of
from ...analysis.measure.groups import groups_of
from ...analysis.parameter_words import formula_of, worded_parameters
from ...analysis.seal.looks import looks_notice
from ...analysis.seal.row_roles import RowRoles
from ...analysis.search_words import board_rows, board_sentences
from ...base.problems import InputError, merged
from ...base.progress import Progress, portion, unreported
from ...data.phrases import size_text
from ...project.figure_style import FigureStyle
from ...project.split_words import describe_split
from ...project.steps import data_steps
from ..save.atomic import write_bytes
from . import report_tables as tables
from .figures import PlotName, Press
from .forecasts import forecast_cells, record_cells
from .templating import filled

_MOST_EFFECTS, _MOST_NAMED_ROWS = 3, 10_000
_STYLE = FigureStyle(height_mm=85, dpi=200, font_points=8)


def is_pdf(path: Path) -> bool:
    if path.suffix.lower() not in (".pdf", ".html", ".htm"):
        raise InputError(f"A report's name must end in .html or .pdf. Give {path.stem}.pdf, for example.")
    return path.suffix.lower() == ".pdf"


def write_report(path: Path, analysis: Analysis, looks: int, press: Press, progress: Progress = unreported) -> None:
    """`looks` counts the models that were scored on this data's test rows."""
    project, model, paged, what_if = analysis.project, analysis.model, is_pdf(path), WhatIf(analysis)
    notices = filter(None, [looks_notice(looks), *analysis.notices, *project.source.notices])
    rounding = analysis.study.sweep.rounding
    page = filled(
        "report.html",
        analysis=analysis,
        paged=paged,
        looks=looks,
        most=tables.MOST_LISTED,
        notices=merged(notices),
        split=describe_split(project, analysis.study.split),
        steps=data_steps(project, RowRoles(project, analysis).hidden_rows, _MOST_NAMED_ROWS),
        columns=tables.columns(analysis),
        errors=tables.errors(analysis),
        board=board_rows(analysis.board) if analysis.board else None,
        board_notes=board_sentences(project, analysis.board) if analysis.board else None,
        pins=tables.pins(analysis),
        better=[pin for pin in analysis.pins if pin.cv_mse < model.cv_mse * (1 - 1e-9) - rounding],
        settings=project.recipe.details(analysis.complexity, analysis.study.sample.variables),
        test=tables.test(analysis),
        parameters=worded_parameters(model, analysis.unit),
        forecast=analysis.outlook and forecast_cells(analysis.outlook),
        record=analysis.outlook and record_cells(analysis.outlook),
        groups=groups_of(analysis),
        replicates=replicates_of(analysis),
        solutions=tables.solutions(analysis),
        unusual=tables.unusual_rows(analysis),
        curve=formula_of(model),
        interval_basis=what_if.interval_basis,
        plots=_plots(analysis, press, portion(progress, 0, 0.4)),
        **_drivers(what_if, press, portion(progress, 0.4, 0.8)),
        **_terms(analysis),
    )
    content = press.pdf(page) if paged else page.encode()
    progress(1)
    write_bytes(path, content)


def _plots(analysis: Analysis, press: Press, progress: Progress) -> dict[PlotName, str]:
    names: tuple[PlotName, ...] = ("fit", "actual") if curve_of(analysis.model) else ("fit", "actual", "error")
    names = names[:1] if analysis.outlook else names
    plots = {}
    for position, name in enumerate(names):
        progress(position / len(names))
        with suppress(InputError):  # it has nothing to show
            plots[name] = b64encode(press.figure(analysis, name, "png", _STYLE)).decode()
    return plots


def _drivers(what_if: WhatIf, press: Press, progress: Progress) -> dict[str, object]:
    drivers = drivers_of(what_if, _MOST_EFFECTS, progress)
    effects = [
        (effect.sentence, "" if effect.alone else b64encode(press.effect(effect, _STYLE)).decode())
        for effect in drivers.effects
    ]
    ranked = [[each.input, size_text(each.rise, what_if.analysis.unit, 2)] for each in drivers.rises]
    return {"effects": effects, "ranked": ranked, "ranking_notes": drivers.notes}


def _terms(analysis: Analysis) -> dict[str, object]:
    model, summary = analysis.model, summary_of(analysis.model)
    if not has_equation(model):
        return {"summary": summary, "equation": None}
    equation, plain = equation_of(model), equation_of(model, "plain")
    usable = plain.form == "plain" and plain.reproduces
    return {
        "summary": summary,
        "equation": equation,
        "equation_html": render(equation, "html") if len(equation.terms) <= MOST_WRITTEN_TERMS else "",
        "codes": _codes(equation),
        "usable": usable,
        "coefficients": tables.coefficients(analysis, summary, max(6, plain.digits) if usable else MOST_DIGITS),
        "sentences": tables.clearest_sentences(analysis, summary),
    }


def _codes(equation: Equation) -> list[tuple[str, str, tuple[str, ...]]]:
    codes = []
    with suppress(InputError):  # it is too long for Excel
        codes.append(("As an Excel formula", render(equation, "excel"), notes_for(equation, "excel")))
    return [*codes, ("As Python", render(equation, "python"), ())] * (len(equation.terms) <= tables.MOST_LISTED)
