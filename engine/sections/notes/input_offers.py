"""Offers about the inputs: those that a search was not given, and the size of an effect too faint to predict with."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...base.wording import listed, quoted
from ...project.edits import searchable_inputs, with_inputs
from ...project.goals import with_question
from .note import Note


def unsearched_offer(analysis: Analysis) -> Iterator[Note]:
    project = analysis.asked
    if not (analysis.board and analysis.is_search_winner) or project.invented:
        return
    if others := [name for name in searchable_inputs(project) if name not in project.inputs]:
        sentence = f"The search was not given {listed([quoted(name) for name in others], 3)}."
        how = "It uses only the columns that are ticked as inputs. Add more, then press Find the best model again."
        action = "Add it" if len(others) == 1 else "Add them"
        remedy = with_inputs(project, [*project.inputs, *others])
        yield Note("unsearched-inputs", sentence, (f"{sentence} {how}",), action, remedy)


def effect_offer(analysis: Analysis) -> Iterator[Note]:
    """A model with no inputs has no odds ratio or rate ratio, which is what such a y is mostly fitted for."""
    project, response = analysis.project, analysis.response
    is_flat = analysis.complexity == 0 and project.recipe.starts_at_mean and project.complexity is None
    if response and is_flat and project.goal == "predict":
        remedy = with_question(analysis.asked, "effect")
        ratio = "rate ratio" if response.outcome == "count" else "odds ratio"
        sentence = f"{quoted(remedy.effect or '')} does not help to predict. How large could its effect be?"
        how = f"Find an effect gives its {ratio} from every row, with an interval that says how large it could be."
        yield Note("effect-offer", sentence, (f"{sentence} {how}",), f"Find its {ratio}", remedy)
