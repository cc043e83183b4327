"""Predictions for another table, and their error where its y is known."""

import math
from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.inference.prediction import Predictions
from ..analysis.seal.scoring import Score
from ..base.wording import capitalised, counted
from ..data.phrases import size_text
from .findings import Findings
from .interval_words import interval_basis
from .outcome_words import percent
from .parts import Field, Grid, Part, Words, filled, numbers, texts
from .topic import Topic

_CHANCE_TWINS = 0.02  # the share of rows that may equal fitted ones without remark


class NewRows(Topic):
    key = "predictions"
    name = "Predictions"

    def parts(self, findings: Findings) -> Iterator[Part]:
        if predicted := findings.predicted:
            found = predicted.predictions
            title = capitalised(predicted.response.subject) if predicted.response else "Prediction"
            limits = {title: found.values, "95% from": found.low, "95% to": found.high}
            fields = [
                numbers("Row", range(1, len(found.values) + 1), decimals=0),
                *(numbers(name, values, digits=4 if predicted.response else 6) for name, values in limits.items()),
                *_count_fields(predicted.counts),
                *filled([texts("Remark", ["extrapolated" if beyond else "" for beyond in predicted.extrapolated])]),
            ]
            yield Grid("Predictions", fields)
            of_counts = " That of the count allows for chance too." if predicted.counts else ""
            yield Words(interval_basis(findings.analysis.model) + of_counts, "note")
        if findings.score:
            yield Words(" ".join(score_sentences(findings.analysis, findings.score)))


def _count_fields(counts: Predictions | None) -> list[Field]:
    if counts is None:
        return []
    limits = numbers("Count from", counts.low, decimals=0), numbers("Count to", counts.high, decimals=0)
    return [numbers("Expected count", counts.values), *limits]


def score_sentences(analysis: Analysis, score: Score) -> Iterator[str]:
    yield from _outcome_errors(analysis, score) if analysis.response else _errors(analysis, score)
    if math.isfinite(score.coverage):
        yield f"{score.coverage:.0%} of the rows lie inside their 95% intervals."
    if score.fitted_rows > _CHANCE_TWINS * score.rows:
        yield f"The model was fitted to {score.fitted_rows:,} of these rows, so the score flatters it."
    if score.sealed_rows:
        yield f"Left out as sealed: {counted(score.sealed_rows, 'test row')}."
    if score.unscored_rows:
        yield f"Left out for having no known value or no prediction: {counted(score.unscored_rows, 'row')}."


def _errors(analysis: Analysis, score: Score) -> Iterator[str]:
    unit = analysis.unit
    yield f"Typically off by {size_text(math.sqrt(score.mse), unit)} (RMSE), on {counted(score.rows, 'row')}."
    if (miss := analysis.study.miss(analysis.complexity)).kind in ("rmse", "unweighted") and math.isfinite(miss.size):
        yield f"Validation led one to expect {size_text(miss.size, unit)}."
    if score.bias**2 * score.rows > 4 * score.mse > 0:
        yield f"It predicts {size_text(score.bias, unit)} too {'high' if score.bias > 0 else 'low'} on average."


def _outcome_errors(analysis: Analysis, score: Score) -> Iterator[str]:
    rows, name, response = counted(score.rows, "row"), analysis.model.loss.error_name, analysis.response
    assert response is not None and score.loss is not None
    if score.accuracy is not None and score.guessing is not None:
        right = f"It is right for {percent(score.accuracy)} of {rows}"
        yield f"{right}, against {percent(score.guessing)} for always guessing their commoner value."
    elif response.outcome == "count":
        yield f"The predicted count is typically off by {size_text(math.sqrt(score.mse), response.unit, 2)}, on {rows}."
    else:
        points = size_text(100 * math.sqrt(score.mse), "", 2)
        yield f"The predicted share is typically off by {points} percentage points, on {rows}."
    expected = analysis.study.miss(analysis.complexity).size
    validated = f", where validation led one to expect {size_text(expected, '', 3)}" if math.isfinite(expected) else ""
    yield f"Its {name} is {size_text(score.loss, '', 3)}{validated}."
