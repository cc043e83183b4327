"""The answer to the user's question, in a few sentences."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..data.phrases import number_text
from ..project.discovery import discovery_of
from .discovery import discovery_verdict
from .estimate import estimate_verdict
from .findings import Findings
from .forecast.words import forecast_verdict
from .notes.decisions import decisions_on
from .optimum import is_the_answer, map_picture
from .parts import Bullets, Part, Picture, Words
from .seal import tested_sentence
from .search_words import search_verdict
from .terms import headline_row, name_of, unit_of, value_with_unit, with_interval
from .topic import Topic
from .verdict import Verdict, prediction_verdict


class Answer(Topic):
    key = "answer"
    name = "The answer"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        verdict = verdict_of(analysis)
        yield Words(verdict.headline, "lead")
        yield Words(" ".join(filter(None, [*verdict.details, verdict.term, tested_sentence(analysis)])))
        if decisions := decisions_on(analysis):
            yield Bullets([note.sentence for note in decisions])
        if is_the_answer(analysis) and (contours := map_picture(findings)):
            yield contours
            return
        yield Picture("fit", _caption(analysis))


def _caption(analysis: Analysis) -> str:
    project, model = analysis.project, analysis.model
    if analysis.forecast:
        return "The past, and the forecast with its 95% interval."
    bars = f" The bars are ± {project.y_error}." if project.y_error else ""
    if project.goal == "predict" or len(project.ungrouped_inputs) > 1:
        return f"The rows, and the model's prediction along {project.plotted_input}.{bars}"
    fitted = model.name if model.predictor.typical.expression else "the fit"
    each = f" for each {project.group}" if model.levels else ""
    return f"{project.target} against {project.plotted_input}, with {fitted}{each}.{bars}"


def verdict_of(analysis: Analysis) -> Verdict:
    if analysis.forecast:
        return forecast_verdict(analysis, analysis.forecast)
    if record := discovery_of(analysis.project):
        return discovery_verdict(analysis, record)
    verdict, model = prediction_verdict(analysis), analysis.model
    if analysis.project.goal == "estimate":
        verdict = estimate_verdict(analysis, verdict)
    elif analysis.board and analysis.is_search_winner:
        verdict = search_verdict(analysis, analysis.board, verdict)
    elif model.predictor.expression and (row := headline_row(model)):
        opening = "The" if model.rows == analysis.study.usable.used_count else "In the training rows, the"
        found = f"{opening} {name_of(row)} is {with_interval(model, row, unit_of(model, row, analysis.unit))}."
        verdict = replace(verdict, details=(*verdict.details, found))
    elif slope := _slope_of_every_row(analysis):
        verdict = replace(verdict, details=(*verdict.details, slope))
    return replace(verdict, details=tuple(filter(None, verdict.details)))


def _slope_of_every_row(analysis: Analysis) -> str:
    """What a spreadsheet gives for a small table. With rows sealed it would differ, so it is left to the table."""
    model = analysis.model
    is_plain = model.rows == analysis.study.usable.used_count and not (model.fit.preparation.scale or analysis.response)
    if not (is_plain and (row := headline_row(model)) and row.standard_error > 0):
        return ""
    value = value_with_unit(model, row, unit_of(model, row, analysis.unit))
    return f"The slope is {value}, with a standard error of {number_text(row.standard_error, 3)}."
