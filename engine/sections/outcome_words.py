"""How well a yes or no, a share or a count is predicted, in words that suit each."""

import numpy as np

from ..analysis.inference.classification import Chances
from ..base.arrays import Floats
from ..base.wording import isolated, quoted
from ..data.phrases import size_text
from ..data.sample import Sample
from ..project.outcomes import Response


def percent(share: float) -> str:
    """Near either end it has a decimal, so that 99.6% is not read as always."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.05 else f"{share:.0%}"


def performance(response: Response, rows: Sample, predicted: Floats, threshold: float, which: str) -> str:
    """One sentence. `which` names the rows, as in "held-out rows"."""
    if response.yes:
        return calls_sentence(response, Chances.of(rows, predicted), threshold, which)
    name, misses = isolated(response.name), rows.y - predicted
    if response.outcome == "count":
        size = size_text(float(np.sqrt(np.nanmean((misses * _exposures(response, rows)) ** 2))), response.unit, 2)
        return f"On {which}, the predicted count of {name} is typically off by {size}."
    size = size_text(100 * float(np.sqrt(np.nanmean(misses**2))), "", 2)
    return f"On {which}, the predicted share of {name} is typically off by {size} percentage points."


def calls_sentence(response: Response, chances: Chances, threshold: float, which: str) -> str:
    table = chances.confusion(threshold)
    commoner, guessing = (
        response.yes if table.prevalence > 0.5 else response.no,
        max(table.prevalence, 1 - table.prevalence),
    )
    right = f"It is right about {isolated(response.name)} for {percent(table.accuracy)} of {which}"
    return f"{right}, against {percent(guessing)} for always guessing {quoted(commoner)}."


def ranking_sentence(response: Response, chances: Chances) -> str:
    pair = f"Given one {quoted(response.yes)} and one {quoted(response.no)}"
    return f"{pair}, it picks the {quoted(response.yes)} {percent(chances.auc)} of the time (AUC)."


def _exposures(response: Response, rows: Sample) -> Floats | float:
    return rows.row_weights if response.totals else 1.0
