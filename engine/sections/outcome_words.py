"""How well a yes or no, a share or a count is predicted, in words that suit each."""

import math

from ..analysis.inference.classification import Chances, typical_miss
from ..base.arrays import Floats
from ..base.wording import isolated, quoted
from ..data.phrases import digits_for, number_texts, size_text, with_unit
from ..data.sample import Sample
from ..data.table import Column
from ..project.outcomes import Response

_RARE = 0.1


def percent(share: float) -> str:
    """Near either end it has a decimal, so that 99.6% is not read as always."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.05 else f"{share:.0%}"


def subject_of(target: Column) -> str:
    """What is predicted, to follow "the"."""
    return target.subject if isinstance(target, Response) else f"predicted {isolated(target.name)}"


def change_scale(target: Column) -> tuple[float, str]:
    """The factor and the unit that a change in the prediction is quoted in."""
    is_chance = isinstance(target, Response) and target.outcome == "yes-no"
    return (100, "percentage points") if is_chance else (1, target.unit)


def prediction_words(target: Column, value: float, low: float, high: float, threshold: float) -> tuple[str, str]:
    """One case's headline, and its interval."""
    name = target.title if isinstance(target, Response) else isolated(target.name)
    if isinstance(target, Response) and target.outcome == "yes-no":
        said, start, end = map(percent, (value, low, high))
        said += f", so it is called {quoted(target.yes if value >= threshold else target.no)}" if target.yes else ""
    else:
        digits = digits_for(value, (high - low) / 2)
        said, start, end = (with_unit(text, target.unit) for text in number_texts((value, low, high), digits))
    if isinstance(target, Response) and target.outcome == "count" and not target.totals and math.isfinite(high - low):
        start, end = f"{low:,.0f}", f"{high:,.0f}"
    return f"{name} ≈ {said}", f"95% interval: {start} to {end}" if math.isfinite(high - low) else "No interval here."


def performance(response: Response, rows: Sample, predicted: Floats, threshold: float, which: str) -> str:
    """One sentence. `which` names the rows, as in "held-out rows"."""
    if response.yes:
        return calls_sentence(response, Chances.of(rows, predicted), threshold, which)
    return miss_sentence(response, typical_miss(response, rows, predicted), which)


def miss_sentence(response: Response, miss: float, which: str) -> str:
    name = isolated(response.name)
    if response.outcome == "count":
        return f"On {which}, the predicted count of {name} is typically off by {size_text(miss, response.unit, 2)}."
    size = size_text(100 * miss, "", 2)
    return f"On {which}, the predicted share of {name} is typically off by {size} percentage points."


def calls_sentence(
    response: Response, chances: Chances, threshold: float, which: str, accuracy: float | None = None
) -> str:
    """An `accuracy` stands in for that of these chances."""
    table = chances.confusion(threshold)
    commoner, guessing = (
        response.yes if table.prevalence > 0.5 else response.no,
        max(table.prevalence, 1 - table.prevalence),
    )
    share = percent(table.accuracy if accuracy is None else accuracy)
    right = f"It is right about {isolated(response.name)} for {share} of {which}"
    return f"{right}, against {percent(guessing)} for always guessing {quoted(commoner)}."


def ranking_sentence(response: Response, auc: float) -> str:
    pair = f"Given one {quoted(response.yes)} and one {quoted(response.no)}"
    return f"{pair}, it picks the {quoted(response.yes)} {percent(auc)} of the time (AUC)."


def is_rare(chances: Chances) -> bool:
    sizes = chances.yes.sum(), chances.no.sum()
    return bool(0 < min(sizes) < _RARE * sum(sizes))


def ranking_headline(response: Response, auc: float) -> str:
    ranks = f"it ranks a {quoted(response.yes)} above a {quoted(response.no)}"
    return f"For {isolated(response.name)}, {ranks} in {percent(auc)} of held-out pairs (AUC)."
