"""Predictions for another table, and their error where its y is known."""

import math
from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.seal.scoring import Score
from ..base.wording import counted
from ..data.phrases import size_text
from .findings import Findings
from .interval_words import interval_basis
from .parts import Grid, Part, Words, filled, numbers, texts
from .topic import Topic

_CHANCE_TWINS = 0.02  # the share of rows that may equal fitted ones without remark


class NewRows(Topic):
    key = "predictions"
    name = "Predictions"

    def parts(self, findings: Findings) -> Iterator[Part]:
        if predicted := findings.predicted:
            found = predicted.predictions
            limits = {"Prediction": found.values, "95% from": found.low, "95% to": found.high}
            fields = [
                numbers("Row", range(1, len(found.values) + 1), decimals=0),
                *(numbers(name, values, digits=6) for name, values in limits.items()),
                *filled([texts("Remark", ["extrapolated" if beyond else "" for beyond in predicted.extrapolated])]),
            ]
            yield Grid("Predictions", fields)
            yield Words(interval_basis(findings.analysis.model), "note")
        if findings.score:
            yield Words(" ".join(score_sentences(findings.analysis, findings.score)))


def score_sentences(analysis: Analysis, score: Score) -> Iterator[str]:
    unit = analysis.unit
    yield f"Typically off by {size_text(math.sqrt(score.mse), unit)} (RMSE), on {counted(score.rows, 'row')}."
    if (miss := analysis.study.miss(analysis.complexity)).kind in ("rmse", "unweighted") and math.isfinite(miss.size):
        yield f"Validation led one to expect {size_text(miss.size, unit)}."
    if score.bias**2 * score.rows > 4 * score.mse > 0:
        yield f"It predicts {size_text(score.bias, unit)} too {'high' if score.bias > 0 else 'low'} on average."
    if math.isfinite(score.coverage):
        yield f"{score.coverage:.0%} of the rows lie inside their 95% intervals."
    if score.fitted_rows > _CHANCE_TWINS * score.rows:
        yield f"The model was fitted to {score.fitted_rows:,} of these rows, so the score flatters it."
    if score.sealed_rows:
        yield f"Left out as sealed: {counted(score.sealed_rows, 'test row')}."
    if score.unscored_rows:
        yield f"Left out for having no known value or no prediction: {counted(score.unscored_rows, 'row')}."
