"""The offer of a count model."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...base.wording import quoted
from ...project.outcome_choices import could_be_counts, likely_exposure, with_reading
from ...project.ratings import rating_behind
from .note import Note

_SMALL = 10  # whole numbers that never come near 0, such as prices, do as well as plain numbers
_WHY = "A count model never predicts below zero, expects more scatter where counts are high, and gives rate ratios."


def count_offer(analysis: Analysis) -> Iterator[Note]:
    project, asked, y = analysis.project, analysis.asked, analysis.study.sample.y
    is_open = asked.outcome == "auto" and analysis.response is None and not rating_behind(asked.table, asked.target)
    lacks_exposure = asked.outcome == "count" and not asked.exposure
    if not (is_open or lacks_exposure) or project.invented or project.recipe.family.estimates or not could_be_counts(y):
        return
    name, exposure = quoted(project.target), likely_exposure(project, analysis.study.split.training_rows)
    if exposure and y.min() <= _SMALL:
        sentence = f"{name} looks like a count that grows in step with {quoted(exposure)}."
        remedy = with_reading(asked, "count", exposure)
        yield Note("count-offer", sentence, (f"{sentence} {_WHY}",), f"Fit the rate per {exposure}", remedy)
    elif is_open and y.min() <= _SMALL:
        sentence = f"{name} is whole numbers that are never negative. Is it a count?"
        yield Note("count-offer", sentence, (f"{sentence} {_WHY}",), "Fit it as a count", with_reading(asked, "count"))
