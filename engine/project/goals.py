"""What the user wants to know. Three of the four questions estimate, and differ in what they ask of the model."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from ..base.settings import changed
from ..base.wording import counted, listed
from ..models.forecast.family import Forecast
from ..models.polynomial import Polynomial
from .edits import with_family, with_groups, with_validation
from .project import Project

Question = Literal["predict", "measure", "effect", "forecast"]
QUESTIONS: dict[Question, str] = {
    "predict": "Predict y",
    "measure": "Measure a curve or line",
    "effect": "Find an effect",
    "forecast": "Forecast",
}
_CHECK_OF_LINES = Polynomial(3)  # an effect is read from lines, and the sweep only asks whether they bend


def question_of(project: Project) -> Question:
    if project.recipe.family.horizon:
        return "forecast"
    if project.goal == "predict":
        return "predict"
    return "effect" if project.effect else "measure"


def title_of(project: Project) -> str:
    """For a report or a tab: the user's own, or else the question."""
    own, by = project.ungrouped_inputs, f", by {project.group}" if project.group else ""
    inputs = listed(own) if 0 < len(own) < 5 else counted(len(own), "input")
    titles = {
        "predict": f"Predicting {project.target} from {inputs}{by}",
        "measure": f"{project.target} against {inputs}{by}",
        "effect": f"The effect of {project.effect} on {project.target}",
        "forecast": f"Forecast of {project.target}{by}",
    }
    if project.seek.aim is not None:
        titles["measure"] = f"The best settings for {project.target}"
    return project.title or titles[question_of(project)]


def tab_titles(tabs: Sequence[Project]) -> list[str]:
    """Tabs that ask the same question are told apart by their family or, failing that, by a number."""
    titles = list(map(title_of, tabs))
    titles = [
        f"{own}: {tab.recipe.family.title}" if titles.count(own) > 1 and not tab.title else own
        for own, tab in zip(titles, tabs, strict=True)
    ]
    return [f"{own} ({titles[:at].count(own) + 1})" if own in titles[:at] else own for at, own in enumerate(titles)]


def with_question(project: Project, question: Question) -> Project:
    """The share of test rows becomes the new goal's own."""
    before = question_of(project)
    if question == before:
        return project
    if before == "effect" and project.recipe.family == _CHECK_OF_LINES:
        project = replace(project, recipe=changed(project.recipe, family=Polynomial()), auto_family=True)
    project = with_validation(replace(project, effect=None), test_fraction=None)
    if question == "forecast":
        return with_family(project, Forecast.tag())
    if before == "forecast":
        project = with_family(project, Polynomial.tag())
    if question == "effect":
        return with_effect(project, project.group or project.inputs[0])
    complexity = None if before == "effect" else project.complexity
    return replace(project, goal="predict" if question == "predict" else "estimate", complexity=complexity)


def with_effect(project: Project, name: str) -> Project:
    """Numbers enter as lines, unless a family or a complexity has been chosen."""
    inputs = tuple(dict.fromkeys([*project.inputs, name]))
    if project.group == name:
        project = with_groups(project, None)
    project = replace(project, randomised=project.randomised and project.effect in (None, name))
    is_open = project.complexity is None and isinstance(project.recipe.family, Polynomial)
    complexity = 1 if is_open else project.complexity
    if is_open and project.auto_family and project.recipe.family == Polynomial():
        project = replace(project, recipe=changed(project.recipe, family=_CHECK_OF_LINES))
    return replace(
        project, inputs=inputs, goal="estimate", effect=name, along=name, complexity=complexity, auto_family=False
    )
