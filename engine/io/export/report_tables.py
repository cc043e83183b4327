"""The report's tables and figures in words, as rows of text."""

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.checks.influence import STRONG_PULL, change_without, most_influential
from ...analysis.inference.summary import Summary
from ...analysis.measure.inverse import can_solve, solution_rows, solutions_of
from ...analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from ...analysis.term_words import term_sentences
from ...base.wording import counted, rounded
from ...data.phrases import p_text, size_text, value_text
from .errors import remarks

MOST_LISTED = 400  # columns or coefficients
_MOST_SENTENCES = 12

Rows = list[list[str]]


def columns(analysis: Analysis) -> Rows:
    project, sample, rows = analysis.project, analysis.study.sample, []
    for name, values in zip([project.target, *project.inputs[:MOST_LISTED]], [sample.y, *sample.x.T], strict=False):
        column, present = project.table.column(name), values[~np.isnan(values)]
        role, spread = "predicted" if name == project.target else "input", ["", "", ""]
        if column.kind == "category":
            role += f", {counted(len(np.unique(present)), 'level')}"
        elif len(present):
            found = np.quantile(present, [0, 0.5, 1], method="nearest")
            spread = [value_text(column, value, 4) for value in found.tolist()]
        rows.append([column.title, role, *spread, f"{len(values) - len(present):,}"])
    return rows


def errors(analysis: Analysis) -> Rows:
    """The header, then a row for each candidate."""
    study, curves, metric = analysis.study, analysis.curves, analysis.project.metric
    sweep, title, scored = study.sweep, METRIC_TITLES[metric], study.held_out_count
    margins = [margin_in_metric(mse, se, metric, scored) for mse, se in zip(sweep.cv_mse, sweep.cv_se, strict=True)]
    series = {f"Training {title}": curves.training, f"Validation {title}": curves.validation, "SE": np.array(margins)}
    if curves.true is not None:
        series[f"True {title}"] = curves.true
    if (peeked := analysis.test_curve) is not None:
        series[f"Test {title}"] = in_metric(peeked * (peeked > sweep.rounding), metric, len(study.split.test_rows))
    rows = [
        [tick, *(rounded(values[at], 2 if name == "SE" else 4) for name, values in series.items()), remark]
        for at, (tick, remark) in enumerate(zip(study.axis.ticks, remarks(analysis), strict=True))
    ]
    return [[study.axis.title, *series, ""], *rows]


def pins(analysis: Analysis) -> Rows:
    return [
        [pin.label, *(rounded(np.sqrt(mse), 4) for mse in (pin.train_mse, pin.cv_mse)), pin.unavailable or ""]
        for pin in analysis.pins
    ]


def coefficients(analysis: Analysis, summary: Summary, digits: int) -> Rows:
    """The header, then a row for each term."""
    found = summary.terms, summary.coefficients, summary.p_values, summary.standard_errors, summary.low, summary.high
    rows = [
        ["intercept" if term == "1" else term, f"{value:.{digits}g}", *map(rounded, spread), p_text(p)]
        for term, value, p, *spread in zip(*(column[:MOST_LISTED] for column in found), strict=True)
    ]
    rows.insert(0, ["Term", "Coefficient", "SE", "95% from", "to", "p-value"])
    return rows if analysis.model.is_least_squares else [row[:2] for row in rows]


def clearest_sentences(analysis: Analysis, summary: Summary) -> list[str]:
    """Of the terms that mean something alone, those with the smallest p-values, in the model's order."""
    sentences = term_sentences(analysis.model, analysis.unit)
    telling = [at for at in np.argsort(summary.p_values) if not sentences[at].startswith(("Part of", "The "))]
    return [sentences[at] for at in sorted(telling[:_MOST_SENTENCES])]


def solutions(analysis: Analysis) -> Rows:
    """The header, then a row for each. Empty if none are asked for."""
    readings = analysis.project.readings
    return solution_rows(analysis, solutions_of(analysis, readings)) if readings and can_solve(analysis) else []


def unusual_rows(analysis: Analysis) -> list[str]:
    strong = [found for found in most_influential(analysis, 3) if found.cooks_distance > STRONG_PULL]
    return [
        f"Row {each.row + 1:,} pulls the fit, with a Cook's distance of {rounded(each.cooks_distance, 2)}. "
        + change_without(analysis, each.row)
        for each in strong
    ]


def test(analysis: Analysis) -> str:
    if (found := analysis.assessment) is None:
        return ""
    rows, metric, mse = len(found.rows), analysis.project.metric, analysis.study.sweep.without_rounding(found.mse)
    error, margin = float(in_metric(mse, metric, rows)), margin_in_metric(mse, found.se, metric, rows)
    spread = f", SE {rounded(margin, 2)}" if mse and np.isfinite(margin) else ""
    plain = f"On {counted(rows, 'test row')} that had no part in fitting, it was typically off by"
    proper = f"test {METRIC_TITLES[metric]} {rounded(error, 4)}{spread}"
    return f"{plain} {size_text(np.sqrt(mse), analysis.unit, 2)} ({proper})."
