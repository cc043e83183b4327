"""How a forecast's rows became steps and groups, with the way back."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...base.wording import counted, quoted
from ...project.edits import with_groups, with_model
from ..forecast.words import step_of
from .note import Note

_WHY = "Amounts, such as sales, add up. Readings, such as temperatures, are averaged."


def gathering_notes(analysis: Analysis) -> Iterator[Note]:
    if (found := analysis.forecast) is None:
        return
    gathering, project, step = found.gathering, analysis.asked, step_of(found)
    adds_up = gathering.combine == "sum"
    if found.is_grouped:
        joined = "they add up to the total" if adds_up else "they are averaged"
        sentence = f"Each {quoted(project.group or '')} has its own forecast, and {joined}."
        why = "Taken as one series, the rows of each step are put together first."
        yield Note("decided-series", sentence, (f"{sentence} {why}",), "Forecast as one", with_groups(project, None))
    if (gathering.merged and not gathering.are_repeats) or gathering.idle:
        sentence = f"The rows of each {step} are {'added up' if adds_up else 'averaged'}."
        if gathering.idle:
            sentence += f" With no row, {counted(gathering.idle, step)} count as 0."
        action, other = ("Average them", "mean") if adds_up else ("Add them up", "sum")
        yield Note("decided-combine", sentence, (f"{sentence} {_WHY}",), action, with_model(project, combine=other))
