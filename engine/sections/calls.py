"""For a yes or no: the hits and misses at a threshold, the ROC curve, and whether the chances can be believed."""

import math
from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.inference.classification import Chances, Confusion
from ..base.wording import counted, quoted
from ..project.outcomes import Response
from .findings import Findings
from .outcome_words import calls_sentence, percent, ranking_sentence
from .parts import Graph, Grid, Part, Picture, Trace, Words, numbers, texts
from .topic import Topic

_DIAGONAL = np.array([0.0, 1.0])


class Calls(Topic):
    key = "calls"
    name = "Hits and misses"
    question = "How often is it right, and can its chances be believed?"

    def applies(self, analysis: Analysis) -> bool:
        return bool(analysis.response and analysis.response.yes and analysis.chances)

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        response, chances, threshold = analysis.response, analysis.chances, analysis.project.threshold
        assert response is not None and chances is not None
        table = chances.confusion(threshold)
        rule = f"A row is called {quoted(response.yes)} where its chance is at least {100 * threshold:g}%."
        yield Words(
            " ".join([rule, calls_sentence(response, chances, threshold, "held-out rows"), *_rates(response, table)])
        )
        fields = [
            texts(f"Real {response.name}", [response.yes, response.no]),
            numbers(f"Called {response.yes}", [table.true_positives, table.false_positives], decimals=0),
            numbers(f"Called {response.no}", [table.false_negatives, table.true_negatives], decimals=0),
        ]
        yield Grid("Hits and misses", fields)
        rows = counted(analysis.study.held_out_count, "row")
        basis = f"From {rows}, each predicted by a model that had not seen it."
        if analysis.is_search_winner:
            basis += " A search chose it on those rows, which the answer's figures allow for and these do not."
        yield Words(basis, "note")
        yield Picture(_roc(response, chances, table), f"The ROC curve. {ranking_sentence(response, chances.auc)}")
        believed = "Calibration: where the points lie near the diagonal, the chances mean what they say."
        yield Picture(_calibration(response, chances), believed)


def _rates(response: Response, table: Confusion) -> Iterator[str]:
    yes, no = quoted(response.yes), quoted(response.no)
    if math.isfinite(table.sensitivity + table.specificity):
        found = f"It finds {percent(table.sensitivity)} of the {yes} rows (sensitivity)"
        yield f"{found}, and {percent(table.specificity)} of the {no} rows (specificity)."
    if math.isfinite(table.precision):
        yield f"When it says {yes}, it is right {percent(table.precision)} of the time."


def _roc(response: Response, chances: Chances, table: Confusion) -> Graph:
    traces = [
        Trace("Guessing", _DIAGONAL, _DIAGONAL, look="guide"),
        Trace(f"Model, AUC {chances.auc:.2f}", *chances.roc),
        Trace("This threshold", np.array([1 - table.specificity]), np.array([table.sensitivity]), look="mark"),
    ]
    return Graph(f"Share of {response.no} called {response.yes}", f"Share of {response.yes} found", traces)


def _calibration(response: Response, chances: Chances) -> Graph:
    found = chances.reliability
    reach = _DIAGONAL * max(found.high.max(), found.predicted.max())
    traces = [
        Trace("Perfect", reach, reach, look="guide"),
        Trace("Held-out rows, in groups", found.predicted, found.observed, found.low, found.high, "points"),
    ]
    return Graph("Predicted chance", f"Share that was {response.yes}", traces)
