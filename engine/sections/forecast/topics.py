"""The sections of a forecast."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ..findings import Findings
from ..parts import Part, Words
from ..topic import Topic
from .tables import forecast_grid, groups_grid, record_grid, worth_grid
from .words import forecast_title, interval_note, record_title, seal_note, span_sentence, worth_sentences


class ForecastSteps(Topic):
    key = "forecast"
    name = "The forecast"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.forecast is not None

    def title(self, analysis: Analysis) -> str:
        return forecast_title(analysis, analysis.forecast) if analysis.forecast else self.name

    def parts(self, findings: Findings) -> Iterator[Part]:
        if found := findings.analysis.forecast:
            if total := span_sentence(findings.analysis, found):
                yield Words(total)
            yield forecast_grid(findings.analysis, found)
            yield Words(" ".join(filter(None, [interval_note(found), seal_note(found)])), "note")


class InputsWorth(Topic):
    key = "worth"
    name = "Inputs' worth"
    question = "What is each input worth to the forecast?"

    def applies(self, analysis: Analysis) -> bool:
        return bool(analysis.forecast and analysis.forecast.worths)

    def parts(self, findings: Findings) -> Iterator[Part]:
        if found := findings.analysis.forecast:
            yield Words(" ".join(worth_sentences(findings.analysis, found)))
            yield worth_grid(found)
            yield Words(
                "Each is beyond the trend, the season and the other inputs, as they went together so far.", "note"
            )


class ForecastRecord(Topic):
    key = "record"
    name = "The record"
    question = "How did it do on steps that it had not seen?"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.forecast is not None

    def title(self, analysis: Analysis) -> str:
        return record_title(analysis.forecast) if analysis.forecast else self.name

    def parts(self, findings: Findings) -> Iterator[Part]:
        if found := findings.analysis.forecast:
            yield record_grid(found)
            if found.is_grouped:
                yield groups_grid(findings.analysis, found)
