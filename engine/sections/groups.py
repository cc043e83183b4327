"""Whether the groups differ."""

from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.measure.groups import CLEAR, FORMS, Groups
from ..base.settings import declared
from ..base.wording import capitalised, counted, quoted
from ..models.recipe import Recipe
from .each_group import shared_names
from .effect_words import p_clause
from .findings import Findings
from .parts import Grid, Part, Words, numbers, p_values, texts
from .terms import headline_row
from .topic import Topic

_TITLES = declared(Recipe)["grouping"].choices
_ALLOWS = {
    "classical": "",
    "unequal": " The tests allow for uneven scatter.",
    "clustered": " The tests allow for rows that come in sets.",
    "serial": " The tests allow for noise that wanders.",
}


class GroupsCompared(Topic):
    key = "groups"
    name = "The groups"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.project.group is not None and not analysis.forecast

    def title(self, analysis: Analysis) -> str:
        return f"By {analysis.project.group}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        if groups := findings.groups:
            yield Words(" ".join(group_sentences(findings.analysis, groups)))
            yield forms_grid(findings.analysis, groups)
            rows, name = (
                counted(len(findings.analysis.study.sample), "row"),
                findings.analysis.study.axis.names[groups.complexity],
            )
            tests = "Each p-value tests a form against the nearest simpler one that it contains."
            yield Words(f"From {rows}, with {name}. {tests}{_ALLOWS[groups.errors]}", "note")


def forms_grid(analysis: Analysis, groups: Groups) -> Grid:
    forms, loss = groups.forms.values(), analysis.model.loss
    title = capitalised(loss.error_name) if analysis.response else "Off by"
    fields = [
        texts(
            "Form",
            map(_TITLES.__getitem__, groups.forms),
            "One curve for all; one shape with an offset each; or a curve each.",
        ),
        numbers(title, [form.miss for form in forms], "The typical error on held-out rows."),
        p_values((form.p_value for form in forms), "Against the simpler form that it contains."),
    ]
    return Grid("Forms", fields, FORMS.index(analysis.project.recipe.grouping or "common"))


def group_sentences(analysis: Analysis, groups: Groups) -> list[str]:
    """The verdict is one test. The parts only say where a clear difference lies."""
    name, said = quoted(analysis.project.group or ""), []
    row = headline_row(next(iter(groups.levels.values()))) if groups.levels else None
    shape = "slope" if row and row.label == "slope" else "shape"
    shifts, bends = (groups.forms[form].p_value < CLEAR for form in FORMS[1:])
    if groups.differ:
        what = "the curve"
        if groups.is_nested and (shifts or bends):
            what = f"both the level and the {shape}" if shifts and bends else f"the {shape}" if bends else "the level"
        unclear = f", but not clearly the {shape}" if what == "the level" else ""
        said.append(f"The groups differ ({p_clause(groups.p_value)}): {name} changes {what}{unclear}.")
    elif groups.p_value >= CLEAR:
        said.append(f"These rows show no clear difference by {name} ({p_clause(groups.p_value)}).")
    else:
        said.append(f"These rows are too few to test whether {name} makes a difference.")
    if shared := shared_names(next(iter(groups.levels.values()))) if groups.sharing_p >= 0 else "":
        stance = "reject" if groups.sharing_p < CLEAR else "agree with"
        said.append(f"The rows {stance} sharing the {shared} ({p_clause(groups.sharing_p)}).")
    return said + [
        f"“{_TITLES[form]}” cannot be scored. {each.unavailable}"
        for form, each in groups.forms.items()
        if each.unavailable
    ]
