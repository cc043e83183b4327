"""The model's tidy table: its coefficients or parameters, each with its interval, and the usual measures of fit."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.equations.digits import FEWEST_DIGITS, Rounder
from ..analysis.equations.probes import probes_of
from ..analysis.inference.model import FittedModel
from ..analysis.inference.summary import summary_of
from ..base.wording import isolated
from ..data.phrases import digits_for, number_text, with_unit
from ..data.table import date_text
from ..models.predictor import Coefficient
from .drivers import MOST_WRITTEN_TERMS
from .findings import Findings
from .interval_words import errors_sentence, rows_sentence
from .parts import Field, Grid, Part, Words, filled, numbers, p_values, texts
from .term_words import term_sentences
from .topic import Topic

_MOST_MEASURED_GROUPS = 20
STANDINGS = {
    "fixed": "fixed",
    "at a bound": "at its bound",
    "loose": "not pinned down",
    "undetermined": "undetermined",
}
_INTERVAL = "Intervals made this way hold the true value 95% of the time, if the model is right."
_ABOUT_ZERO = "With no intercept, it compares the fit with predicting 0, not the mean. It is often far too flattering."
_EXPLAINED = (
    "The share of y's variation that the fit explains in the rows it was fitted to. More terms always raise it."
)


class Terms(Topic):
    key = "terms"
    name = "Coefficients"
    question = "What does each term of the equation say?"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.outlook is None

    def title(self, analysis: Analysis) -> str:
        rows = analysis.model.terms
        return "Measures of fit" if not rows else "The parameters" if rows[0].term is None else "The coefficients"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, model = findings.analysis, findings.analysis.model
        if model.terms:
            yield terms_grid(model, analysis.unit)
        yield measures_grid(analysis)
        yield Words(
            " ".join(filter(None, [rows_sentence(model, analysis.study.usable.used_count), *_caveats(model)])), "note"
        )


def terms_grid(model: FittedModel, y_unit: str) -> Grid:
    """The one table of coefficients, for every model and every surface."""
    rows = model.terms
    is_named = any(row.term is None for row in rows)

    def figures(name: str, values: list[float], tip: str, fewest_digits: int = 3) -> Field:
        shown = [written(model, row, value, fewest_digits) for row, value in zip(rows, values, strict=True)]
        return replace(numbers(name, values, tip, 6), shown_as=shown)

    remarks = (
        "; ".join(filter(None, [STANDINGS.get(row.standing), said]))
        for row, said in zip(rows, term_sentences(model, y_unit), strict=True)
    )
    fields = [
        texts("Group", [row.level for row in rows]),
        texts("Parameter" if is_named else "Term", map(name_of, rows)),
        figures("Estimate", [row.value for row in rows], "A copy has every digit.", _digits_to_reproduce(model)),
        numbers(
            "SE", [row.standard_error for row in rows], "The standard error: how much it would vary between samples."
        ),
        figures("95% from", [row.low for row in rows], _INTERVAL),
        figures("95% to", [row.high for row in rows], _INTERVAL),
        p_values([row.p_value for row in rows], "How often chance alone would give an estimate this far from 0."),
        texts("Unit", [unit_of(model, row, y_unit) for row in rows]),
        texts("What it says", remarks),
    ]
    return Grid("Parameters" if is_named else "Coefficients", filled(fields))


def _digits_to_reproduce(model: FittedModel) -> int:
    """People retype a table's coefficients, and those of high powers cancel far more finely than they are known."""
    sums = [own for own in model.separate_levels.values() or [model] if 0 < own.term_count <= MOST_WRITTEN_TERMS]
    needed = (Rounder(own.coefficients, probes_of(own)).for_reading().digits for own in sums[:_MOST_MEASURED_GROUPS])
    return max(needed, default=FEWEST_DIGITS)


def measures_grid(analysis: Analysis) -> Grid:
    summary = summary_of(analysis.model)
    measures: Sequence[tuple[str, float, str]] = [
        ("Rows", analysis.model.rows, "The rows that it was fitted to."),
        (summary.r_squared_name, summary.r_squared, _EXPLAINED if summary.centred else _ABOUT_ZERO),
        (
            "Held-out R²",
            analysis.held_out_r_squared,
            "The same share for held-out rows. Below 0 is worse than the mean.",
        ),
        ("σ̂ (ML)", summary.sigma, "The maximum-likelihood estimate of the noise: √(SSE / rows)."),
        ("Residual SD", summary.residual_sd, "The noise estimate that intervals use: √(SSE / (rows − parameters))."),
        ("Log-likelihood", summary.log_likelihood, "How probable the rows are under this model. Higher is better."),
        ("AIC", summary.aic, "2 × parameters − 2 × log-likelihood. Lower is better, on the same rows."),
        ("BIC", summary.bic, "ln(rows) × parameters − 2 × log-likelihood. Like AIC, but harder on extra terms."),
    ]
    fields = [numbers(name, [value], tip, 4, 0 if name == "Rows" else None) for name, value, tip in measures]
    return Grid("Measures of fit", filled(fields))


def name_of(row: Coefficient) -> str:
    return "Intercept" if row.term == () else row.label or isolated(row.name)


def written(model: FittedModel, row: Coefficient, value: float, fewest_digits: int = 3) -> str:
    """The row's value or one of its limits, with the digits that its interval deserves."""
    margin = (row.high - row.low) / 2
    if row.unit == "place" and model.prepared.variables[0].kind == "date" and abs(value) < 700_000:
        return date_text(round(value) if margin > 2 else round(value * 1440) / 1440).replace("T", " ")
    return number_text(value, max(fewest_digits, 5 if math.isnan(margin) else digits_for(row.value, margin) - 1))


def value_with_unit(model: FittedModel, row: Coefficient, unit: str) -> str:
    is_date = row.unit == "place" and model.prepared.variables[0].kind == "date"
    return with_unit(written(model, row, row.value), "" if is_date else unit)


def with_interval(model: FittedModel, row: Coefficient, unit: str) -> str:
    """As in "4.05 mg, with a 95% interval of 3.2 to 5.1"."""
    value = value_with_unit(model, row, unit)
    if math.isnan(row.low):
        return value
    return f"{value}, with a 95% interval of {written(model, row, row.low)} to {written(model, row, row.high)}"


def unit_of(model: FittedModel, row: Coefficient, y_unit: str) -> str:
    """Empty unless each column that it needs has a unit. A fit to a scale of y has none in y."""
    variable = model.prepared.variables[0]
    x, y = "day" if variable.kind == "date" else variable.unit, "" if model.fit.preparation.scale else y_unit
    length = "days" if variable.kind == "date" else x
    units = {"y": y, "place": length, "x": length, "1/x": x and f"per {x}", "y/x": x and y and f"{y} per {x}"}
    return units.get(row.unit, "")


def _caveats(model: FittedModel) -> Iterator[str]:
    if model.terms and not model.is_least_squares:
        yield "A penalty shrinks the coefficients on purpose, so they have no standard errors."
    elif math.isnan(model.residual_sd):
        yield "With as many terms as rows, nothing is left to estimate standard errors from."
    elif model.selection == "inputs":
        yield "These inputs were picked for fitting y well, so they have no standard errors or p-values."
    elif model.terms:
        yield errors_sentence(model)
        if model.selection:
            yield "A search picked this model, so it has no p-values."
    if scale := model.fit.preparation.scale:
        yield f"All but the held-out R² are for the {scale.noun} of y."
    if model.terms and any(variable.kind == "date" for variable in model.sample.variables):
        yield "A date counts as days since 1970-01-01."
