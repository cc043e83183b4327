"""The coefficient table, beside the usual measures of fit."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.analysis.inference.parameters import curve_of
from engine.analysis.inference.summary import Summary, summary_of
from engine.analysis.term_words import term_sentences
from engine.base.progress import Progress
from engine.data.table import Column
from engine.io.export.csv_file import text_column

from ...state.document import Document
from ...widgets.layouts import column
from ...widgets.sheet import Field, Sheet
from ...widgets.theme import Appearance
from .parameters import READING, parameter_fields
from .sheet_view import SheetView
from .view import Work

_INTERVAL = "Intervals made this way hold the true coefficient 95% of the time, if the model is right."
_ABOUT_ZERO = "With no intercept, it compares the fit with predicting 0, not the mean. It is often far too flattering."
_MEASURES = {
    "R²": "The share of y's variation that the fit explains in the rows it was fitted to. More terms always raise it.",
    "Held-out R²": "The same share for held-out rows. Overfitting lowers it; below 0 is worse than the mean.",
    "σ̂ (ML)": "The maximum-likelihood estimate of the noise: √(SSE / rows).",
    "Residual SD": "The noise estimate that intervals use: √(SSE / (rows − parameters)).",
    "Log-likelihood": "How probable the fitted rows are under this model with normal noise. Higher is better.",
    "AIC": "2 × parameters − 2 × log-likelihood. Lower is better, among models fitted to the same rows.",
    "BIC": "ln(rows) × parameters − 2 × log-likelihood. Like AIC, but harder on extra terms.",
}

Explained = tuple[Summary, list[str]]


class CoefficientsView(SheetView[Explained]):
    reading = "An interval that spans 0 means the term may add nothing beside the others."

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("Coefficients", "Each term's weight, in your own units. Ctrl+C copies every digit.")
        self.table.horizontalHeader().setStretchLastSection(True)
        self.measures = Sheet("Measures of fit", "Point at a measure's name to see what it means.")
        self.measures.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.measures.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        super().__init__(document, appearance, column(self.measures, self.table), self.table, self.measures)

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study, analysis.complexity, analysis.refitted

    def work(self, analysis: Analysis) -> Work[Explained]:
        return partial(_summary, analysis)

    def present(self, explained: Explained, analysis: Analysis) -> None:
        result, sentences = explained
        terms = ["Intercept" if term == "1" else term for term in result.terms]
        fields = [Field(text_column("Term", terms), "What each coefficient multiplies.")]
        for name, values, digits, tip in (
            ("Coefficient", result.coefficients, 5, "Rounded here. To predict elsewhere, copy the equation."),
            ("Std. error", result.standard_errors, 3, "How much the coefficient would vary between samples."),
            ("95% low", result.low, 4, _INTERVAL),
            ("95% high", result.high, 4, _INTERVAL),
            ("p-value", result.p_values, 2, "How often chance alone would give a coefficient this far from 0."),
        ):
            if name == "Coefficient" or np.isfinite(values).any():
                fields.append(Field(Column(name, "number", np.where(np.isfinite(values), values, np.nan)), tip, digits))
        self.table.show_fields([*fields, Field(text_column("What it says", sentences))])
        if of_curve := parameter_fields(analysis):
            self.table.show_fields(of_curve)
        elif not analysis.model.has_terms:
            self.table.explain("This model is read from its effect plots, under What matters.")
        elif not terms:
            self.table.explain("With no intercept and no terms, this model has no coefficients. It predicts 0.")
        tips = _MEASURES if result.centred else {result.r_squared_name: _ABOUT_ZERO, **dict([*_MEASURES.items()][1:])}
        fit = [result.r_squared, analysis.held_out_r_squared, result.sigma, result.residual_sd]
        measures = zip(tips.items(), [*fit, result.log_likelihood, result.aic, result.bic], strict=True)
        self.measures.show_fields(
            [
                Field(Column(name, "number", np.array([value])), tip, 4 if index < len(fit) else 6)
                for index, ((name, tip), value) in enumerate(measures)
            ]
        )
        self.measures.setFixedHeight(self.measures.horizontalHeader().sizeHint().height() + self.measures.rowHeight(0))
        self.measures.show()
        self.copy_button.setEnabled(True)
        self.hint.setText(("Fitted to all rows. " if analysis.refitted else "") + self._caveat(result, analysis))

    def explain(self, reason: str) -> None:
        super().explain(reason)
        self.measures.hide()

    def _caveat(self, summary: Summary, analysis: Analysis) -> str:
        if analysis.model.penalty is not None:
            return "A penalty shrinks the coefficients on purpose, so they have no standard errors."
        if np.isnan(summary.residual_sd):
            return "With as many terms as rows, nothing is left to estimate standard errors from."
        if curve_of(analysis.model):
            dated = analysis.model.sample.variables[0].kind == "date"
            return READING + " A date counts as days since 1970-01-01." * dated
        if analysis.project.recipe.keep_top is not None:
            return "These inputs were screened on the same rows, so the intervals are too sure."
        if any(variable.kind == "date" for variable in analysis.model.sample.variables):
            return "A date counts as days since 1970-01-01. An interval that spans 0 may mean no effect."
        return self.reading


def _summary(analysis: Analysis, progress: Progress) -> Iterator[Explained]:
    yield summary_of(analysis.model), term_sentences(analysis.model, analysis.unit)
