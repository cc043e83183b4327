"""What matters: the inputs by held-out importance, beside the effect of the chosen one."""

from collections.abc import Hashable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHBoxLayout, QTableView, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.explain.effects import effect_of
from engine.analysis.explain.importance import Importance, importance_of
from engine.analysis.explain.what_if import WhatIfs
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.base.wording import counted, isolated
from engine.sections.drivers import effect_sentence, importance_grid, importance_notes
from engine.sections.parts import Field

from ...plots.chart import Chart
from ...plots.explanations import effect_chart
from ...plots.row_plot import RowPlot
from ...state.document import Document
from ...widgets.controls import Choice, Line
from ...widgets.layouts import column, row
from ...widgets.sheet import Sheet
from ...widgets.theme import WIDE, Appearance
from .sheet_view import SheetView
from .view import View, Work

Chosen = tuple[str, ...]  # an input's name, or the two names of an interaction


class MattersView(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.importance, self.effect = ImportanceView(document, appearance), EffectView(document, appearance)
        layout = QHBoxLayout(self)
        layout.setSpacing(WIDE)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.importance, 2)
        layout.addWidget(self.effect, 3)
        self.importance.ranked.connect(self.effect.lead_with)
        self.importance.picked.connect(lambda name: self.effect.choose((name,)))
        self.effect.shown.connect(self.importance.mark)
        document.paced.connect(self.refresh)

    def refresh(self) -> None:
        """One input has nothing to be ranked against."""
        self.importance.setVisible(len(self.importance.document.project.inputs) > 1)


class ImportanceView(SheetView[Importance]):
    reading = "Without an input that matters, the error on held-out rows rises. Click one to see its effect."
    hint_lines = 5
    ranked = Signal(str)  # the input that matters most
    picked = Signal(str)

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("What matters", "The inputs, by how much the model relies on each.")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setMaximumSectionSize(190)
        super().__init__(document, appearance, self.table, self.table)
        self._names: list[str] = []
        self._marked = ""
        self.table.selectionModel().currentRowChanged.connect(self._moved)

    def work(self, analysis: Analysis) -> Work[Importance]:
        return partial(_importance, analysis)

    def present(self, result: Importance, analysis: Analysis) -> None:
        self._names = [entry.input for entry in result.entries]
        fields = importance_grid(result).fields
        self.table.show_fields([*fields, Field(replace(fields[1].column, name=""), bars=True)])
        self.table.setColumnWidth(len(fields), 40)
        self.hint.setText(" ".join(importance_notes(result)) or self.reading)
        self.copy_button.setEnabled(True)
        self.ranked.emit(self._names[0])
        self.mark(self._marked)

    def explain(self, reason: str) -> None:
        self._names = []
        super().explain(reason)

    def mark(self, name: str) -> None:
        self._marked = name
        if name in self._names and self.table.currentIndex().row() != self._names.index(name):
            self.table.selectRow(self._names.index(name))

    def _moved(self, current: QModelIndex) -> None:
        if current.isValid() and self._names and self._names[current.row()] != self._marked:
            self._marked = self._names[current.row()]
            self.picked.emit(self._marked)


class _Shown(Struct, frozen=True, eq=False):
    chosen: Chosen
    inputs: list[str]
    pairs: list[Chosen]
    chart: Chart
    sentence: str


class EffectView(View[_Shown]):
    hint_lines = 3
    shown = Signal(str)

    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.plot = RowPlot(document, appearance)
        self.choice = Choice("Effect of", "An input, or two whose effects depend on each other.", self.choose)
        self.remark = Line(muted=True)
        super().__init__(document, column(row("Effect of", self.choice, self.remark, None), self.plot))
        self._chosen: Chosen = ()
        self._lead, self._what_ifs = "", WhatIfs()

    def choose(self, chosen: Chosen) -> None:
        self._chosen = chosen
        self.refresh()

    def lead_with(self, name: str) -> None:
        """It is shown until the user chooses."""
        self._lead = name
        self.refresh()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study, analysis.complexity, analysis.refitted, self._chosen or (self._lead,)

    def work(self, analysis: Analysis) -> Work[_Shown]:
        return partial(_effect, self._what_ifs, analysis, self._chosen or (self._lead,))

    def present(self, result: _Shown, analysis: Analysis) -> None:
        names = {pair: " and ".join(map(isolated, pair)) + ", together" for pair in result.pairs}
        self.choice.offer(names | {(name,): name for name in result.inputs})
        self.choice.show_value(result.chosen)
        self.choice.setEnabled(len(result.inputs) > 1)
        self.remark.setText(f"The list starts with {counted(len(names), 'interaction')}." * bool(names))
        self.plot.show_chart(result.chart)
        self.hint.setText(result.sentence)
        if self._chosen or self._lead:
            self.shown.emit(result.chosen[0])

    def explain(self, reason: str) -> None:
        self.plot.explain(reason)


def _importance(analysis: Analysis, progress: Progress) -> Iterator[Importance]:
    yield importance_of(analysis.study, analysis.complexity, progress)


def _effect(what_ifs: WhatIfs, analysis: Analysis, chosen: Chosen, progress: Progress) -> Iterator[_Shown]:
    with pulsing(progress):
        what_if = what_ifs.of(analysis)
        if not what_if.inputs:
            raise InputError("This model uses no input, so none has an effect. Try a more complex one.")
        names = {item.column.name: item.index for item in what_if.ranked}
        pairs: list[Chosen] = [tuple(what_if.inputs[at].column.name for at in pair) for pair in what_if.interactions]
        if chosen not in pairs:
            chosen = (chosen[0] if chosen[0] in names else next(iter(names)),)
        effect = effect_of(what_if, *(names[name] for name in chosen))
        held = "" if effect.alone else " In the plot, the other inputs stay typical."
        yield _Shown(chosen, list(names), pairs, effect_chart(effect), effect_sentence(analysis, effect) + held)
