"""The best settings: what they are, what they give, and how far to trust them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..analysis.analysis import Analysis
from ..analysis.explain.what_if import Input
from ..analysis.optimum.optimum import Optimum, Setting, optimum_of
from ..analysis.optimum.space import Space
from ..analysis.optimum.surface import Surface, surface_of
from ..base.problems import InputError
from ..base.wording import capitalised, counted, isolated, listed, opening_sentence, quoted
from ..data.phrases import digits_for, number_text, value_text, with_unit
from ..project.goals import question_of
from .findings import Findings
from .interval_words import errors_sentence, rows_sentence
from .parts import Bullets, Field, Grid, Part, Picture, Words, filled, numbers, texts
from .topic import Topic
from .verdict import predicts_nothing

_MOST_SAID = 4  # settings in a sentence
_REMARKS = {
    "inside": "",
    "lowest": "the lowest that was tried",
    "highest": "the highest that was tried",
    "flat": "not pinned down",
    "held": "held",
}
_WHERE = "The 95% interval for where the best value lies, within the range that was tried."


class BestSettings(Topic):
    key = "optimum"
    name = "Best settings"

    def applies(self, analysis: Analysis) -> bool:
        project = analysis.project
        return (project.seek.aim is not None or project.surface) and not analysis.forecast

    def title(self, analysis: Analysis) -> str:
        return "The contour map" if analysis.project.seek.aim is None else self.name

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        try:
            optimum = optimum_of(analysis)
        except InputError as error:
            yield Words(str(error))
            return
        if optimum:
            values = value_sentences(analysis, optimum)
            if said := values[1:] if is_the_answer(analysis) else [optimum_headline(analysis, optimum), *values]:
                yield Words(" ".join(said))
            yield settings_grid(optimum)
            if doubts := cautions(analysis, optimum):
                yield Bullets(doubts)
            yield Words(method_note(analysis, optimum), "note")
        if picture := map_picture(findings):  # where it stands in the answer, the fit's picture stands here
            along = f"The rows, and the model's prediction along {analysis.project.plotted_input}."
            yield Picture("fit", along) if is_the_answer(analysis) else picture


def map_picture(findings: Findings) -> Picture | None:
    analysis, seek = findings.analysis, findings.analysis.project.seek
    with suppress(InputError):
        if surface := surface_of(findings.what_if, Space.of(findings.what_if, seek), optimum_of(analysis), seek.axes):
            axes = f"{isolated(surface.across.column.name)} and {isolated(surface.up.column.name)}"
            return Picture(surface, f"{_subject(analysis)} over {axes}. {others_note(surface)}".strip())
    return None


def is_the_answer(analysis: Analysis) -> bool:
    """Whether the best settings are the headline."""
    return analysis.project.seek.aim is not None and question_of(analysis.project) == "measure"


def optimum_answer(analysis: Analysis) -> list[str]:
    """The headline and what follows it, where the best settings are the answer."""
    with suppress(InputError):
        if is_the_answer(analysis) and (optimum := optimum_of(analysis)):
            gravest = [opening_sentence(each) for each in cautions(analysis, optimum)[:1]]
            return [optimum_headline(analysis, optimum), value_sentences(analysis, optimum)[0], *gravest]
    return []


def surface_answer(analysis: Analysis) -> list[str]:
    """For an experiment in which nothing is sought yet. No one input's slope would sum it up."""
    project = analysis.project
    if not (project.decided and "design" in project.decided.codes) or math.isnan(analysis.held_out_r_squared):
        return []
    inputs = capitalised(listed([quoted(name) for name in project.ungrouped_inputs], _MOST_SAID))
    if analysis.held_out_r_squared <= 0:
        return [f"{inputs} predict {isolated(project.target)} no better than its mean does."]
    share = min(math.floor(100 * analysis.held_out_r_squared), 99)
    return [f"{inputs} account for {share}% of the variation in {isolated(project.target)}, on held-out runs."]


def optimum_headline(analysis: Analysis, optimum: Optimum) -> str:
    subject, settings, held = _subject(analysis), optimum.settings, optimum.standing("held")
    free = [each for each in settings if each not in held]
    if not free:
        return "Every input is held, so there is nothing to choose."
    where = f"where {_clauses([(each.input, setting_text(each)) for each in free])}"
    if held:
        where += f", with {_clauses([(each.input, setting_text(each)) for each in held], 'held at')}"
    if len(settings) > _MOST_SAID:
        where = f"at the settings that are listed for {counted(len(settings), 'input')}"
    if isinstance(optimum.aim, str):
        return f"{subject} is {'highest' if optimum.aim == 'max' else 'lowest'} {where}."
    target = _y_text(analysis, optimum.aim)
    if optimum.reached:
        return f"{subject} is {target} {where}."
    return f"No settings in range give {target}. {subject} comes nearest {where}."


def value_sentences(analysis: Analysis, optimum: Optimum) -> list[str]:
    low, high = optimum.limits
    digits = digits_for(optimum.value, (high - low) / 2) - 1 if math.isfinite(high - low) else 4

    def text(value: float) -> str:
        return _y_text(analysis, value, digits)

    said = f"There it is predicted to be {text(optimum.value)}"
    if math.isfinite(optimum.high - optimum.low):
        limits = f"{text(optimum.low)} to {text(optimum.high)}"
        is_hit = optimum.reached and not isinstance(optimum.aim, str)
        said = f"Its 95% interval there is {limits}" if is_hit else f"{said} (95% interval {limits})"
    runs = optimum.run_low, optimum.run_high
    if not math.isfinite(sum(runs)) or runs == (optimum.low, optimum.high):  # a chance has only the one interval
        return [f"{said}."]
    return [f"{said}.", f"A single new result should be {text(runs[0])} to {text(runs[1])}, 19 times in 20."]


def cautions(analysis: Analysis, optimum: Optimum) -> list[str]:
    """The gravest first."""
    said, flat = [], optimum.standing("flat")
    if predicts_nothing(analysis):
        said.append("The model predicts no better than the mean does, so these settings may be no better than others.")
    if outside := [each for each in optimum.standing("held") if not each.input.low <= each.value <= each.input.high]:
        said.append(f"The rows do not reach the value held for {_names(outside)}, so this is an extrapolation.")
    elif optimum.far:
        value = _y_text(analysis, optimum.best_row_value, 3)
        said.append(
            "No row has settings like these, though each is in range, so try them before relying on them. "
            f"Of the settings that were tried, row {optimum.best_row + 1:,}'s do best, with {value} predicted."
        )
    if optimum.saddle:
        said.append("The surface is a saddle: it rises one way and falls another, with no peak or pit in range.")
    if edges := optimum.standing("lowest", "highest"):
        ends = listed([f"the {each.standing} {quoted(each.input.column.name)}" for each in edges], _MOST_SAID)
        said.append(f"This lies on an edge, at {ends} that the rows have. Going further may do better.")
    if flat:
        why = "settings far apart do about as well" if optimum.saddle else "the surface is nearly flat that way"
        said.append(f"These rows cannot tell where {_names(flat)} {_is(flat)} best: {why}.")
    for each in (each for each in optimum.settings if each.rivals):
        column = each.input.column
        rivals = listed([value_text(column, value) for value in each.rivals], _MOST_SAID, joiner="or")
        said.append(f"For {quoted(column.name)}, these rows cannot tell {setting_text(each)} from {rivals}.")
    if any(notice.code == "collinear-columns" for notice in analysis.notices):
        said.append("The rows cannot tell some terms of the model apart, so the best settings may lie elsewhere.")
    if optimum.one_of_many:
        said.append("Many other settings give the same value. These are near the middle of the rows.")
    if optimum.unsearched:
        said.append(f"Left at typical values, for mattering least: {counted(optimum.unsearched, 'other input')}.")
    return said


def method_note(analysis: Analysis, optimum: Optimum) -> str:
    model, located = analysis.model, any(math.isfinite(each.low) for each in optimum.settings)
    said = [rows_sentence(model, analysis.study.usable), "Each input was searched over the rows' range."]
    if located:
        said += ["The limits say where each best value may lie, if the model's form is right.", errors_sentence(model)]
    return " ".join(filter(None, said))


def settings_grid(optimum: Optimum) -> Grid:
    settings = optimum.settings

    def values(name: str, key: str, tip: str = "") -> Field:
        found = [getattr(each, key) for each in settings]
        plain = [
            value if each.input.column.kind == "number" else math.nan
            for each, value in zip(settings, found, strict=True)
        ]
        shown = [
            "–" if math.isnan(value) else setting_text(each, value) for each, value in zip(settings, found, strict=True)
        ]
        if any(each.input.column.kind != "number" and own != "–" for each, own in zip(settings, shown, strict=True)):
            return texts(name, shown, tip)
        return Field(numbers(name, plain).column, tip, shown_as=shown)

    fields = [
        texts("Input", [each.input.column.title for each in settings]),
        values("Setting", "value"),
        values("95% from", "low", _WHERE),
        values("95% to", "high", _WHERE),
        texts("Tried", [range_text(each.input) for each in settings]),
        texts("Remark", [_REMARKS[each.standing] for each in settings]),
    ]
    return Grid("Best settings", filled(fields))


def setting_text(setting: Setting, value: float | None = None) -> str:
    """Its value, or a limit of it."""
    column, shown = setting.input.column, shown_value(setting, value)
    if column.kind != "number" or _is_exact(setting, shown) or not 0 < (decimals := _decimals(setting)) < 7:
        digits = max(6, digits_for(shown, setting.input.high - setting.input.low))
        return value_text(column, shown, 12 if setting.standing == "held" else digits)
    return f"{shown:z.{decimals}f}".replace("-", "−")


def shown_value(setting: Setting, value: float | None = None) -> float:
    """Its value, or a limit of it, with no more digits than it deserves."""
    item, value = setting.input, setting.value if value is None else value
    if _is_exact(setting, value):
        return value
    if item.column.kind == "date":
        return item.tidy(value)
    return min(max(round(value, _decimals(setting)) + 0.0, item.low), item.high)


def _is_exact(setting: Setting, value: float) -> bool:
    item = setting.input
    return setting.standing == "held" or bool(item.levels) or value in (item.low, item.high)


def _decimals(setting: Setting) -> int:
    """For a hundredth of the input's range, or less where its interval is narrow."""
    width = setting.input.high - setting.input.low
    if setting.high > setting.low:
        width = min(width, max(30 * (setting.high - setting.low), width / 1e3))
    return 2 - math.floor(math.log10(width))


def setting_remark(setting: Setting) -> str:
    """In a few words, beside its field."""
    if setting.standing == "inside" and math.isfinite(setting.low):
        return f"95%: {setting_text(setting, setting.low)} to {setting_text(setting, setting.high)}"
    return _REMARKS[setting.standing] or range_text(setting.input)


def range_text(item: Input) -> str:
    return counted(len(item.levels), "level") if item.levels else item.range_text


def others_note(surface: Surface) -> str:
    """Where the inputs that are off the map stand."""
    if not surface.others:
        return ""
    settings = {each.input.index: each for each in surface.optimum.settings} if surface.optimum else {}
    pairs = [
        (item, setting_text(settings.get(item.index, Setting(item, value, "held")))) for item, value in surface.others
    ]
    more = f", and {counted(len(pairs) - 6, 'more input')} as listed" if len(pairs) > 6 else ""
    return f"Here {_clauses(pairs[:6])}{more}. Every row is marked, whatever its other settings."


def _clauses(pairs: Sequence[tuple[Input, str]], verb: str = "is") -> str:
    def clause(item: Input, text: str) -> str:
        return f"{isolated(item.column.name)} {verb} {text if item.levels else with_unit(text, item.column.unit)}"

    return listed([clause(*pair) for pair in pairs], len(pairs))


def _subject(analysis: Analysis) -> str:
    return (
        f"The {analysis.response.subject}"
        if analysis.response
        else f"The predicted {isolated(analysis.project.target)}"
    )


def _y_text(analysis: Analysis, value: float, digits: int | None = None) -> str:
    """Without `digits`, as it was typed."""
    target = analysis.project.table.column(analysis.project.target)
    is_chance = analysis.response is not None and analysis.response.outcome == "yes-no"
    value, unit = (100 * value, "%") if is_chance else (value, analysis.unit)
    return with_unit(value_text(target, value) if digits is None else number_text(value, max(digits, 3)), unit)


def _names(settings: Sequence[Setting]) -> str:
    return listed([quoted(each.input.column.name) for each in settings], _MOST_SAID)


def _is(settings: Sequence[Setting]) -> str:
    return "is" if len(settings) == 1 else "are"
