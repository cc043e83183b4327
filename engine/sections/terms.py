"""The model's tidy table: its coefficients or parameters, each with its interval, and the usual measures of fit."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.equations.digits import FEWEST_DIGITS, Rounder
from ..analysis.equations.probes import probes_of
from ..analysis.inference.contrasts import Ratio
from ..analysis.inference.model import FittedModel
from ..analysis.inference.summary import summary_of
from ..analysis.measure.found_formula import chi_squared_of
from ..base.wording import isolated
from ..data.layouts import unit_in
from ..data.phrases import digits_for, number_text, with_unit
from ..data.table import date_text, titled
from ..models.predictor import Coefficient
from ..models.terms import Power
from ..project.discovery import discovery_of
from .drivers import MOST_WRITTEN_TERMS
from .effect import ratio_fields
from .findings import Findings
from .interval_words import errors_sentence, rows_sentence
from .parts import Field, Grid, Part, Words, filled, numbers, p_values, texts
from .term_words import reading_sentence, term_sentences
from .topic import Topic

_MOST_MEASURED_GROUPS = 20
_OF_LIKELIHOOD = ("Log-likelihood", "AIC", "BIC")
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
        return analysis.forecast is None

    def title(self, analysis: Analysis) -> str:
        rows = analysis.model.terms
        return "Measures of fit" if not rows else "The parameters" if rows[0].term is None else "The coefficients"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis, model = findings.analysis, findings.analysis.model
        if model.terms:
            yield terms_grid(model, analysis.unit)
        yield measures_grid(analysis)
        yield Words(" ".join(filter(None, [rows_sentence(model, analysis.study.usable), *_caveats(model)])), "note")


def terms_grid(model: FittedModel, y_unit: str) -> Grid:
    """The one table of coefficients, for every model and every surface."""
    first = model.terms[0].level if model.terms else ""
    kept = [at for at, row in enumerate(model.terms) if not row.shared or row.level == first]
    kept.sort(key=lambda at: not model.terms[at].shared)
    rows, sentences = [model.terms[at] for at in kept], term_sentences(model, y_unit)
    # A parameter means the same in every group, which is said once.
    sentences = [
        "" if row.level != first and row.term is None else own for row, own in zip(model.terms, sentences, strict=True)
    ]
    is_named = any(row.term is None and not row.is_users for row in rows)

    def figures(name: str, values: list[float], tip: str, fewest_digits: int = 3) -> Field:
        shown = [written(model, row, value, fewest_digits) for row, value in zip(rows, values, strict=True)]
        return replace(numbers(name, values, tip, 6), shown_as=shown)

    remarks = (
        "; ".join(filter(None, [STANDINGS.get(row.standing), said]))
        for row, said in zip(rows, (sentences[at] for at in kept), strict=True)
    )
    fields = [
        texts("Group", ["every one" if row.shared else row.level for row in rows]),
        texts("Parameter" if is_named else "Term", map(name_of, rows)),
        figures("Estimate", [row.value for row in rows], "A copy has every digit.", _digits_to_reproduce(model)),
        numbers(
            "SE", [row.standard_error for row in rows], "The standard error: how much it would vary between samples."
        ),
        figures("95% from", [row.low for row in rows], _INTERVAL),
        figures("95% to", [row.high for row in rows], _INTERVAL),
        p_values([row.p_value for row in rows], "How often chance alone would give an estimate this far from 0."),
        *(ratio_fields(link.ratio, list(map(_ratio, rows))) if (link := model.loss.link) else ()),
        texts("Unit", [unit_of(model, row, y_unit) for row in rows]),
        texts("What it says", remarks),
    ]
    return Grid("Parameters" if is_named else "Coefficients", filled(fields))


def _ratio(row: Coefficient) -> Ratio:
    """The intercept is no ratio."""
    return Ratio(*(math.exp(min(value, 700)) if row.term else math.nan for value in (row.value, row.low, row.high)))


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
    if analysis.response:
        share = f"The share of the {analysis.model.loss.error_name} that the inputs take away"
        pseudo = ("Pseudo-R²", round(summary.r_squared, 12), f"{share}, in the rows that it was fitted to.")
        held_out = ("Held-out pseudo-R²", analysis.held_out_r_squared, f"{share}, in held-out rows.")
        measures = [measures[0], pseudo, held_out, *measures[3:]]
    if found := chi_squared_of(analysis):
        checks = [
            ("χ²", found.value, "The sum of the squared misses, each in units of its error bar."),
            ("Degrees of freedom", found.freedom, "Rows less parameters: about what χ² is if the bars are right."),
            ("p of χ²", found.p_value, "How often bars of this size would give as much scatter."),
        ]
        measures = [measures[0], *checks, *measures[1:3]]
    left_out: tuple[str, ...] = _OF_LIKELIHOOD if analysis.model.loss.resists_outliers else ()  # it maximises none
    if discovery_of(analysis.project):  # its noise may grow with y, and these take it as even
        left_out = (*_OF_LIKELIHOOD, "σ̂ (ML)", "Residual SD")
    decimals = {"Rows": 0, "Degrees of freedom": 0} | dict.fromkeys(_OF_LIKELIHOOD, 2)  # only their differences matter
    fields = [
        numbers(name, [value], tip, 4, decimals.get(name)) for name, value, tip in measures if name not in left_out
    ]
    return Grid("Measures of fit", filled(fields))


def estimate_fields(
    model: FittedModel, rows: Sequence[Coefficient | None], name: str, y_unit: str, like: Coefficient | None = None
) -> list[Field]:
    """The value and the limits of one quantity, for several groups or peaks. `like` gives its unit."""
    like = like or next(filter(None, rows), None)
    title = titled(name, unit_of(model, like, y_unit) if like else "")

    def column(heading: str, key: str) -> Field:
        values = [getattr(row, key) if row else math.nan for row in rows]
        shown = [written(model, row, value) if row else "–" for row, value in zip(rows, values, strict=True)]
        return replace(numbers(heading, values, "" if key == "value" else _INTERVAL), shown_as=shown)

    return [column(title, "value"), column(f"{name} low", "low"), column(f"{name} high", "high")]


def headline_row(model: FittedModel) -> Coefficient | None:
    """What people fit this model for: their own value, a shape's own quantity, or the slope of a line."""
    if model.derive and (own := [row for row in model.terms if row.is_users and row.standing == "estimated"]):
        return own[0]
    if (
        (len(model.prepared.variables) > 1 and model.predictor.levels is None)
        or model.term_count > 2
        or model.loss.link
    ):
        return None
    rows = model.terms
    if slopes := [row for row in rows if row.term == (Power(0, 1),)]:
        is_line = not any(row.term and row not in slopes and not row.meaning for row in rows)
        return replace(slopes[0], label="slope", unit="y/x") if is_line else None
    return next((row for row in rows if row.headline and row.standing == "estimated"), None)


def name_of(row: Coefficient) -> str:
    return "Intercept" if row.term == () else row.label or isolated(row.name)


def written(model: FittedModel, row: Coefficient, value: float, fewest_digits: int = 3) -> str:
    """The row's value or one of its limits, with the digits that its interval deserves."""
    margin = (row.high - row.low) / 2
    if row.unit == "place" and model.prepared.variables[0].kind == "date" and abs(value) < 700_000:
        return date_text(round(value) if margin > 2 else round(value * 1440) / 1440).replace("T", " ")
    if row.standing in ("fixed", "at a bound") and math.isfinite(value):  # as it was typed
        return f"{value:.6g}".replace("-", "−")
    return number_text(value, max(fewest_digits, 5 if math.isnan(margin) else digits_for(row.value, margin) - 1))


def plus_or_minus(row: Coefficient, unit: str) -> str:
    """With its standard uncertainty to two digits, as in "4.732 ± 0.033 V"."""
    if not 0 < row.standard_error < math.inf:
        return with_unit(number_text(row.value, 5), unit)
    last = math.floor(math.log10(float(f"{row.standard_error:.2g}"))) - 1
    power = math.floor(math.log10(max(abs(row.value), row.standard_error)))
    power = 0 if -4 < power < 5 else power
    pair = " ± ".join(
        f"{round(each, -last) / 10**power:z.{max(power - last, 0)}f}" for each in (row.value, row.standard_error)
    )
    return with_unit((f"({pair})e{power}" if power else pair).replace("-", "−"), unit)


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
    x = "day" if variable.kind == "date" else variable.unit or unit_in(variable.name)
    y = "" if model.fit.preparation.scale else y_unit or unit_in(model.target)
    length = "days" if variable.kind == "date" else x
    units = {"y": y, "place": length, "x": length, "1/x": x and f"per {x}", "y/x": x and y and f"{y} per {x}"}
    return (units | {"y*x": x and y and f"{y}·{x}"}).get(row.unit, "")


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
    if model.terms and (link := model.loss.link):
        yield f"The estimates are for the {link.noun}."
    yield reading_sentence(model)
    if scale := model.fit.preparation.scale:
        yield f"All but the held-out R² are for the {scale.noun} of y."
    if model.terms and any(variable.kind == "date" for variable in model.sample.variables):
        yield "A date counts as days since 1970-01-01."
