"""An analysis as one HTML file, for a reader who does not have Foldlab."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.equations.digits import MOST_DIGITS
from ...analysis.equations.equation import equation_of
from ...analysis.equations.styles import notes_for, render
from ...analysis.looks import looks_notice
from ...analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from ...analysis.summary import summary_of
from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.settings import Model
from ...base.wording import capitalised, counted, listed, rounded
from ...data.table import date_text
from ...project.split_words import describe_split
from ..save.atomic import write_text
from .errors import remarks
from .page import bullets, figure, folded, page, table, tag

_MOST_LISTED = 200  # columns or coefficients


def write_report(
    path: str | Path, analysis: Analysis, looks: int, plots: Mapping[str, bytes], progress: Progress = unreported
) -> None:
    """`plots` are PNG images by title. `looks` counts the models that were scored on this data's test rows."""
    project = analysis.project
    sections = [
        _warnings(analysis, looks),
        _data(analysis),
        iter([tag("h2", "Plots"), *map(figure, plots, plots.values())] if plots else []),
        _errors(analysis),
        _model(analysis),
        _test(analysis, looks),
    ]
    parts = [tag("p", f"A Foldlab report on {project.source.name}", "muted"), tag("p", analysis.verdict.text, "lead")]
    for done, section in enumerate(sections, 1):
        for part in section:
            parts.append(part)
            progress(done / len(sections))
    write_text(path, page(f"Predicting {project.target} from {listed(project.inputs, 4)}", parts))


def _warnings(analysis: Analysis, looks: int) -> Iterator[str]:
    if notices := list(filter(None, [looks_notice(looks), *analysis.notices, *analysis.project.source.notices])):
        yield tag("h2", "Warnings")
        yield bullets(notice.message for notice in notices)


def _data(analysis: Analysis) -> Iterator[str]:
    project, study = analysis.project, analysis.study
    usable, sample, split = study.usable, study.sample, study.split
    yield tag("h2", "Data and split")
    facts = [f"{counted(usable.used_count, 'row')} used."]
    if usable.dropped:
        facts.append(f"Left out: {listed(usable.reasons)}.")
    if project.deleted:
        facts.append(f"{counted(len(project.deleted), 'row')} deleted.")
    if added := project.table.row_count - project.dealt_rows:
        facts.append(f"{counted(added, 'row')} added by hand.")
    if truth := project.truth:
        facts.append(f"Simulated from {truth.truth}, with Gaussian noise of SD {truth.noise:g}.")
    yield tag("p", " ".join(facts))
    seed = "" if split.folds.forward else f" The seed of the shuffle is {project.validation.seed}."
    yield tag("p", describe_split(project, split) + seed)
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
    yield table(["Column", "Role", "Lowest", "Mean", "Highest"], rows, (2, 3, 4))
    yield tag("p", "Of the training rows." + _more(len(sample.variables), "input"), "muted")


def _errors(analysis: Analysis) -> Iterator[str]:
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
        for at, (tick, remark) in enumerate(zip(study.family.ticks, remarks(analysis), strict=True))
    ]
    yield tag("h2", "Error by complexity")
    yield table([study.family.axis, *series, ""], rows, range(len(series) + 1), analysis.complexity)
    meaning = "The best of these has the lowest validation error. The one-SE choice is the simplest one within one"
    yield tag("p", f"{meaning} standard error (SE) of it.", "muted")
    if analysis.pins:
        pinned = [
            [pin.label, rounded(np.sqrt(pin.train_mse), 4), rounded(np.sqrt(pin.cv_mse), 4), pin.unavailable or ""]
            for pin in analysis.pins
        ]
        yield table(["Compared on the same folds", "Training RMSE", "Validation RMSE", ""], pinned, (1, 2))


def _model(analysis: Analysis) -> Iterator[str]:
    model, project = analysis.model, analysis.project
    rules = {"best": "It has the lowest validation error in its family.", "one-se": "It is its family's one-SE choice."}
    how = rules[project.rule] if project.complexity is None else "It was chosen by hand."
    if better := [
        pin for pin in analysis.pins if pin.cv_mse < model.cv_mse * (1 - 1e-9) - analysis.study.sweep.rounding
    ]:
        how += f" A pinned model validates better: {min(better, key=lambda pin: pin.cv_mse).label}."
    rows = f"all {model.fit.rows:,} rows, once assessed" if analysis.refitted else f"{model.fit.rows:,} training rows"
    yield tag("h2", "Chosen model")
    yield tag("p", f"{capitalised(model.name)}, fitted to {rows}. {how}")
    if settings := _settings(project.model):
        yield tag("p", f"Settings: {'; '.join(settings)}.")
    equation = equation_of(model)
    yield f'<p class="equation">{render(equation, "html")}</p>'
    yield from (tag("p", note, "muted") for note in equation.notes)
    if len(equation.terms) <= _MOST_LISTED:
        with suppress(InputError):  # it is too long for Excel
            yield folded("As an Excel formula", render(equation, "excel"), notes_for(equation, "excel"))
        yield folded("As Python", render(equation, "python"))
    yield from _coefficients(analysis)


def _settings(model: Model) -> list[str]:
    applying = {
        f"powers up to degree {model.ridge_degree}": model.family == "ridge",
        f"features taken in order from {model.features}": model.family == "features",
        f"a trend of degree {model.trend_degree}": model.family == "fourier",
        "products of inputs": model.interactions and model.family in ("polynomial", "ridge"),
        "no intercept": not model.intercept,
        f"the top {model.keep_top} inputs, screened inside each fold": model.keep_top and model.family != "features",
    }
    return [text for text, applies in applying.items() if applies]


def _coefficients(analysis: Analysis) -> Iterator[str]:
    summary, plain = summary_of(analysis.model), equation_of(analysis.model, "plain")
    usable = plain.form == "plain" and plain.reproduces
    digits = max(6, plain.digits) if usable else MOST_DIGITS
    found = (summary.terms, summary.coefficients, summary.standard_errors, summary.low, summary.high)
    rows = [
        ["intercept" if term == "1" else term, f"{value:.{digits}g}", *map(rounded, spread)]
        for term, value, *spread in zip(*(column[:_MOST_LISTED] for column in found), strict=True)
    ]
    yield table(["Term", "Coefficient", "SE", "95% from", "to"], rows, (1, 2, 3, 4))
    caution = "" if usable else " They cancel too finely to predict with: use the equation above."
    yield tag("p", f"In plain powers of each column's own units.{caution}{_more(len(summary.terms), 'term')}", "muted")
    measures = {
        "R²": summary.r_squared,
        "Held-out R²": analysis.held_out_r_squared,
        "Residual SD": summary.residual_sd,
        "Log-likelihood": summary.log_likelihood,
        "AIC": summary.aic,
        "BIC": summary.bic,
    }
    yield table(list(measures), [[rounded(value, 4) for value in measures.values()]], range(len(measures)))


def _test(analysis: Analysis, looks: int) -> Iterator[str]:
    rows, metric = len(analysis.study.split.test_rows), analysis.project.metric
    yield tag("h2", "Test error")
    if test := analysis.assessment:
        mse = analysis.study.sweep.without_rounding(test.mse)
        error, margin = float(in_metric(mse, metric, rows)), margin_in_metric(mse, test.se, metric, rows)
        spread = f" ± {rounded(margin, 2)} (one SE)" if mse and np.isfinite(margin) else ""
        yield tag("p", f"Test {METRIC_TITLES[metric]} {rounded(error, 4)}{spread}, on {counted(rows, 'row')}.", "lead")
    elif analysis.test_curve is not None:
        yield tag("p", "Every candidate was scored on the test rows, so they no longer give a clean estimate.")
    elif rows:
        yield tag("p", f"Sealed. This report holds nothing from the {counted(rows, 'test row')}.")
    else:
        yield tag(
            "p", "No test rows were set aside. Having chosen the model, the validation error flatters it a little."
        )
    yield tag("p", f"Looks at test rows of this data: {looks:,}. Each model that is scored on them is one look.")


def _more(count: int, noun: str) -> str:
    return f" Not listed: {counted(count - _MOST_LISTED, f'more {noun}')}." if count > _MOST_LISTED else ""
