"""What Find the formula found: the formula, how far it can be trusted, and where to measure next."""

import math
from collections.abc import Iterator

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.equations.equation import DATE_UNIT
from ..analysis.measure.found_formula import chi_squared_of
from ..base.wording import capitalised, counted, isolated, listed, numbered_rows, quoted
from ..data.phrases import value_text, with_unit
from ..project.discovery import Formula, Parting, Record, discovery_of
from ..project.error_words import typical_error
from ..project.formula_edits import stray_table_rows
from ..validation.misses import Miss
from .estimate import agreement, chi_squared_clause
from .findings import Findings
from .parts import Grid, Part, Words, filled, numbers, texts
from .topic import Topic
from .verdict import Standing, Verdict, miss_text

_FAR_BEHIND = 1.15  # times the additive model's RMSE
_FEW_ROWS = 15
_LONGEST_SAID = 60  # characters of a formula that can stand in a sentence
_FLATTERED = "The errors shown flatter it, until the search has been run again without each fold's rows."
_NOISES = {
    "even": "The scatter is about the same at every size of {y}, so every row counts alike.",
    "growing": "The scatter grows with {y}, so rows with a large {y} count for less.",
    "relative": "The scatter is in proportion to {y}, so each row's miss counts as a share of its {y}.",
    "weighted": "Each row counts by its weight.",
}


class Formulas(Topic):
    key = "formulas"
    name = "The formulas"
    question = "Which formulas fit?"

    def applies(self, analysis: Analysis) -> bool:
        return discovery_of(analysis.project) is not None

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        record = discovery_of(analysis.project)
        assert record is not None
        noise = _NOISES[record.outcome.choice.noise].format(y=quoted(analysis.project.target))
        yield Words(
            "These are the best formulas of each size, which counts numbers, inputs, operators and functions. "
            f"The chosen one explains the most for its length. {noise}"
        )
        yield _front_grid(analysis, record)
        yield Words(_how_checked(record), "note")
        if record.rivals:
            yield Words("Others fit about as well. One measurement where they disagree would tell them apart.")
            yield _rivals_grid(analysis, record)
        elif record.outcome.chosen:
            yield Words("No other formula that was tried fits as well and predicts otherwise.")


def discovery_verdict(analysis: Analysis, record: Record) -> Verdict:
    at, chosen, target = analysis.complexity, record.outcome.chosen, isolated(analysis.project.target)
    shown = record.outcome.front[at]
    is_short = len(shown.typeset) <= _LONGEST_SAID
    equation = f"{target} = {isolated(shown.typeset)}" if is_short else f"a long one, of size {shown.size}"
    if record.stage == "searching":
        return Verdict("good", f"The best so far is {equation}." if at else "Looking for a formula…", (_FLATTERED,))
    if not at and not chosen and record.stage == "stopped":
        unsure = "That does not show that there is none. Search again to find out."
        return Verdict("good", "The search was stopped before it found a formula.", (unsure,))
    if not at and not chosen:
        nothing = f"No formula predicts {target} better than chance would, so the answer is its mean."
        return Verdict(
            "best", "There is no law in these rows.", (nothing, *_checked(analysis), *_doubts(analysis, record))
        )
    standing: Standing = "best" if at == chosen else "underfits" if at < chosen else "overfits"
    comparison = {
        "best": "",
        "underfits": "It is simpler than the chosen formula, and fits clearly worse.",
        "overfits": "It is longer than the chosen formula, and gains too little by it.",
    }[standing]
    if not chosen and record.stage == "stopped":
        comparison = "Chance alone would give a formula that fits this well."
    elif not chosen:
        comparison = "Chance alone would give a formula that fits this well: there is no law in these rows."
    said = [_error_sentence(analysis, record), comparison, *_checked(analysis)]
    variables = analysis.study.sample.variables
    if dates := [quoted(variables[index].name) for index in analysis.model.inputs if variables[index].kind == "date"]:
        said.append(f"{listed(dates)} {'is' if len(dates) == 1 else 'are'} in {DATE_UNIT}.")
    if at == chosen:
        said += [*_unneeded(analysis), *_doubts(analysis, record)]
        said += [_rival_sentence(analysis, record, *rival) for rival in record.rivals[:1]]
    # On few rows the repeats can go astray while the formula itself is good.
    if (
        at == chosen
        and _is_far_behind(analysis, record)
        and analysis.study.sweep.train_mse[at] > (record.additive_mse or 0)
    ):
        headline = "No short formula fits these rows well."
        said.insert(0, f"The best is {equation}.")
    elif at == chosen and record.stage == "stopped":
        headline = f"The best so far is {equation}."
    else:
        headline = f"The formula is {equation}." if at == chosen else f"The one shown is {equation}."
    return Verdict(standing, headline, tuple(filter(None, said)))


def _error_sentence(analysis: Analysis, record: Record) -> str:
    study, at = analysis.study, analysis.complexity
    if record.stage == "checking":
        return _FLATTERED
    if record.stage == "stopped":
        return "The search was stopped, so its error is not known: the validation error here flatters it."
    if study.sweep.unavailable[at]:
        return "Its error is not known: a search without some rows gave a formula that is undefined on them."
    miss = study.miss(at)
    if _misses_by_shares(analysis, record.outcome.front[at]):
        miss = Miss.of(study.evaluation, at, "relative")
    if record.outcome.strays:
        miss = Miss.of(study.evaluation, at, "median")
    if not miss.size:
        return "The search predicts rows that it has not seen exactly."
    return f"The search typically misses a row that it has not seen by {miss_text(study, miss)}."


def _misses_by_shares(analysis: Analysis, formula: Formula) -> bool:
    y = analysis.study.sample.y
    return formula.noise == "relative" and bool(y.min() > 0 or y.max() < 0)


def _unneeded(analysis: Analysis) -> Iterator[str]:
    variables, read = analysis.study.sample.variables, analysis.model.inputs
    if idle := [quoted(own.name) for index, own in enumerate(variables) if index not in read and not own.marks_gaps]:
        yield f"It has no need of {listed(idle)}."


def _checked(analysis: Analysis) -> Iterator[str]:
    if found := chi_squared_of(analysis):
        yield f"It has {chi_squared_clause(found)}."
        yield agreement(found, "so the bars are too small or the formula is incomplete")


def _doubts(analysis: Analysis, record: Record) -> Iterator[str]:
    if not record.outcome.chosen and (count := len(analysis.study.sample)) < _FEW_ROWS:
        yield f"With only {counted(count, 'row')}, a real law could be missed."
    if _is_far_behind(analysis, record):
        error = typical_error(analysis.project, record.additive_mse or 0)
        yield f"The additive model, which has no short formula, misses by only {error}."
    if record.outcome.chosen and len(record.repeats) > 2 and not record.agreeing:
        yield "Without some of the rows the search chooses otherwise, so take it as a description, and not as a law."
    if rows := stray_table_rows(analysis.project):
        lies, it = ("lies", "was") if len(rows) == 1 else ("lie", "were")
        yield f"{capitalised(numbered_rows(np.array(rows)))} {lies} far from the rest, and {it} left out."


def _is_far_behind(analysis: Analysis, record: Record) -> bool:
    sweep, at = analysis.study.sweep, record.outcome.chosen
    if record.additive_mse is None:
        return False
    margin = np.nan_to_num(sweep.cv_se[at]) + sweep.rounding
    return bool(sweep.cv_mse[at] > max(_FAR_BEHIND**2 * record.additive_mse, record.additive_mse + margin))


def _rival_sentence(analysis: Analysis, record: Record, rival: Formula, parting: Parting) -> str:
    where = _place(analysis, record, parting)
    other = isolated(rival.typeset) if len(rival.typeset) <= _LONGEST_SAID else "Another formula"
    return f"{other} fits as well. To tell them apart, measure at {where}."


def _place(analysis: Analysis, record: Record, parting: Parting) -> str:
    columns = [(analysis.project.table.by_name.get(record.inputs[at]), value) for at, value in parting.inputs]
    values = [f"{isolated(own.name)} = {with_unit(value_text(own, value), own.unit)}" for own, value in columns if own]
    return listed(values or ["other values"], len(values) or 1)


def _how_checked(record: Record) -> str:
    if not record.repeats:
        return "The search has not been repeated without the held-out rows, so these validation errors flatter it."
    those = "all" if record.agreeing == len(record.repeats) else record.agreeing or "none"
    return (
        f"The whole search was run again {counted(len(record.repeats), 'time')}, each without some of the rows, and "
        f"{those} of those chose the same formula. The validation errors are of those searches, on the rows that "
        "they did not see."
    )


def _front_grid(analysis: Analysis, record: Record) -> Grid:
    front, sweep = record.outcome.front, analysis.study.sweep
    error = "weighted RMSE" if analysis.project.is_weighted else "RMSE"
    fields = [
        numbers("Size", [formula.size for formula in front], digits=None),
        texts("Formula", [formula.text for formula in front]),
        numbers(f"Training {error}", map(math.sqrt, sweep.train_mse), digits=3),
        numbers(f"Validation {error}", map(math.sqrt, sweep.cv_mse), digits=3),
    ]
    if _misses_by_shares(analysis, record.outcome.choice):  # the RMSE is then that of the few largest rows
        shares = [
            math.nan if reason else 100 * Miss.of(analysis.study.evaluation, at, "relative").size
            for at, reason in enumerate(sweep.unavailable)
        ]
        fields.append(numbers("Validation miss, %", shares, "The root mean square of each miss as a share of y.", 2))
    fields.append(texts("Remark", ["chosen" if at == record.outcome.chosen else "" for at in range(len(front))]))
    return Grid("Formulas", filled(fields), analysis.complexity)


def _rivals_grid(analysis: Analysis, record: Record) -> Grid:
    partings = [parting for _, parting in record.rivals]
    fields = [
        texts("Rival", [formula.text for formula, _ in record.rivals]),
        texts("Measure at", [_place(analysis, record, parting) for parting in partings]),
        numbers("The chosen one gives", [parting.chosen for parting in partings]),
        numbers("The rival gives", [parting.rival for parting in partings]),
    ]
    return Grid("Rivals", fields)
