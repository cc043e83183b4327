"""The effect before and after adjusting, under the fit plot, in place of the errors."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout

from engine.analysis.analysis import Analysis
from engine.analysis.effects.rivals import rivals_of
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.sections.effect import effect_forest

from ...plots.chart import Chart
from ...plots.drawings import forest_chart
from ...state.document import Document
from ...widgets.controls import button, described, heading
from ...widgets.layouts import row
from ...widgets.theme import GAP, TIGHT, Appearance
from ..explain.view import PlotView, Work


class EffectPanel(PlotView[Chart]):
    view_requested = Signal(str)
    hint_lines = 0

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, appearance)
        described(self.plot, "The effect", "Each line is an estimate with its 95% interval. The dashes are no effect.")
        self.title = heading()
        self.title.setWordWrap(False)
        tip = "The coefficients of the raw and the adjusted models, in one table for a paper."
        self.table_button = button("Side by side", tip, partial(self.view_requested.emit, "models"))
        tip = "The effect's numbers, the adjusted means and the ANOVA table."
        self.details_button = button("Details", tip, partial(self.view_requested.emit, "effect"))
        titles = row(self.title, None, self.task, self.again_button, self.table_button, self.details_button)
        layout = self.layout()
        titles.setContentsMargins(GAP, TIGHT, TIGHT, 0)
        assert isinstance(layout, QVBoxLayout)
        layout.insertWidget(0, titles)
        self.refresh()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.model_key, analysis.project.effect

    def work(self, analysis: Analysis) -> Work[Chart]:
        return partial(_chart, analysis)

    def present(self, result: Chart, analysis: Analysis) -> None:
        is_adjusted = len(analysis.project.inputs) > 1
        self.title.say("Before and after adjusting" if is_adjusted else "The effect")
        self.table_button.setEnabled(is_adjusted or bool(analysis.pins))
        self.plot.show_chart(result)


def _chart(analysis: Analysis, progress: Progress) -> list[Chart]:
    if not analysis.effects:
        raise InputError("This input has only one value, so it has no effect to show. Choose another.")
    with pulsing(progress):
        return [forest_chart(effect_forest(analysis, [rival for rival in rivals_of(analysis) if rival.effects]))]
