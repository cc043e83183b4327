"""An analysis as one HTML file, for a reader who does not have Foldlab."""

from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.equations.digits import MOST_DIGITS
from ...analysis.equations.equation import Equation, equation_of
from ...analysis.equations.styles import notes_for, render
from ...analysis.looks import looks_notice
from ...analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from ...analysis.summary import Summary, summary_of
from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.wording import counted, rounded
from ...data.table import date_text
from ...project.split_words import describe_split
from ..save.atomic import write_text
from .errors import remarks
from .templating import filled

_MOST_LISTED = 200  # columns or coefficients


def write_report(
    path: str | Path, analysis: Analysis, looks: int, plots: Mapping[str, bytes], progress: Progress = unreported
) -> None:
    """`plots` are PNG images by title. `looks` counts the models that were scored on this data's test rows."""
    project, model, pins = analysis.project, analysis.model, analysis.pins
    summary, equation, plain = summary_of(model), equation_of(model), equation_of(model, "plain")
    usable = plain.form == "plain" and plain.reproduces
    progress(0.5)
    page = filled(
        "report.html",
        analysis=analysis,
        looks=looks,
        most=_MOST_LISTED,
        notices=list(filter(None, [looks_notice(looks), *analysis.notices, *project.source.notices])),
        split=describe_split(project, analysis.study.split),
        columns=_columns(analysis),
        plots={title: b64encode(png).decode() for title, png in plots.items()},
        errors=_errors(analysis),
        pins=[[p.label, *(rounded(np.sqrt(e), 4) for e in (p.train_mse, p.cv_mse)), p.unavailable or ""] for p in pins],
        better=[pin for pin in pins if pin.cv_mse < model.cv_mse * (1 - 1e-9) - analysis.study.sweep.rounding],
        settings=project.recipe.details(analysis.complexity, analysis.study.sample.variables),
        equation=equation,
        equation_html=render(equation, "html"),
        codes=_codes(equation),
        summary=summary,
        usable=usable,
        coefficients=_coefficients(summary, max(6, plain.digits) if usable else MOST_DIGITS),
        test=_test(analysis),
    )
    progress(1)
    write_text(path, page)


def _columns(analysis: Analysis) -> list[list[str]]:
    project, sample = analysis.project, analysis.study.sample
    rows = [[project.target, "target", *(rounded(float(f(sample.y)), 4) for f in (np.min, np.mean, np.max))]]
    for variable, values in zip(sample.variables[:_MOST_LISTED], sample.x.T, strict=False):
        low, mean, high = float(values.min()), float(values.mean()), float(values.max())
        if variable.kind == "category":
            levels = np.count_nonzero(np.bincount(values.astype(int)))
            rows.append([variable.name, f"input, {counted(int(levels), 'level')}", "", "", ""])
        elif variable.kind == "date":
            rows.append([variable.name, "input, date", *(date_text(np.floor(day)) for day in (low, mean, high))])
        else:
            rows.append([variable.name, "input", *(rounded(value, 4) for value in (low, mean, high))])
    return rows


def _errors(analysis: Analysis) -> list[list[str]]:
    """The header, then a row for each candidate."""
    study, curves, metric = analysis.study, analysis.curves, analysis.project.metric
    sweep, title, scored = study.sweep, METRIC_TITLES[metric], study.held_out_count
    margins = [margin_in_metric(mse, se, metric, scored) for mse, se in zip(sweep.cv_mse, sweep.cv_se, strict=True)]
    series = {f"Training {title}": curves.training, f"Validation {title}": curves.validation, "± SE": np.array(margins)}
    if curves.true is not None:
        series[f"True {title}"] = curves.true
    if (test := analysis.test_curve) is not None:
        series[f"Test {title}"] = in_metric(test * (test > sweep.rounding), metric, len(study.split.test_rows))
    rows = [
        [tick, *(rounded(values[at], 2 if name == "± SE" else 4) for name, values in series.items()), remark]
        for at, (tick, remark) in enumerate(zip(study.axis.ticks, remarks(analysis), strict=True))
    ]
    return [[study.axis.title, *series, ""], *rows]


def _codes(equation: Equation) -> list[tuple[str, str, tuple[str, ...]]]:
    if len(equation.terms) > _MOST_LISTED:
        return []
    codes = []
    with suppress(InputError):  # it is too long for Excel
        codes.append(("As an Excel formula", render(equation, "excel"), notes_for(equation, "excel")))
    return [*codes, ("As Python", render(equation, "python"), ())]


def _coefficients(summary: Summary, digits: int) -> list[list[str]]:
    found = (summary.terms, summary.coefficients, summary.standard_errors, summary.low, summary.high)
    return [
        ["intercept" if term == "1" else term, f"{value:.{digits}g}", *map(rounded, spread)]
        for term, value, *spread in zip(*(column[:_MOST_LISTED] for column in found), strict=True)
    ]


def _test(analysis: Analysis) -> str:
    if (test := analysis.assessment) is None:
        return ""
    rows, metric, mse = len(test.rows), analysis.project.metric, analysis.study.sweep.without_rounding(test.mse)
    error, margin = float(in_metric(mse, metric, rows)), margin_in_metric(mse, test.se, metric, rows)
    spread = f" ± {rounded(margin, 2)} (one SE)" if mse and np.isfinite(margin) else ""
    return f"Test {METRIC_TITLES[metric]} {rounded(error, 4)}{spread}"
