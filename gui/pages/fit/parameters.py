"""A curve's parameters, under the fit plot. For a measurement they stand in place of the errors."""

from collections.abc import Callable

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.analysis.measure.peaks import peaks_of
from engine.io.export.clipboard import Block, copied
from engine.sections.equation import template_of
from engine.sections.peaks import peaks_grid
from engine.sections.terms import terms_grid

from ...state.document import Document
from ...widgets.controls import Line, button, heading
from ...widgets.layouts import column, row
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, TIGHT, Appearance
from .derive import DeriveChoice


class ParameterPanel(QWidget):
    def __init__(self, document: Document, appearance: Appearance, show_errors: Callable[[], object]) -> None:
        super().__init__()
        self._document, self._shown = document, object()
        self.formula = Line(muted=True)
        self.table = Sheet("Parameters", "Each parameter of the curve, with its 95% interval. Ctrl+C copies.")
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.copy_requested.connect(_copy)
        tip = "Copy the parameters, to paste in Word or Excel as a table."
        self.copy_button = button("Copy", tip, lambda: _copy(self.table.block()))
        self.copy_button.setAccessibleName("Copy the parameters")
        self.formula.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.derive = DeriveChoice(document, appearance)
        self.errors_button = button("Errors", "Show the validation error of each model tried.", show_errors)
        titles = row(
            heading("Parameters"), self.formula, self.errors_button, self.derive, self.copy_button, spacing=TIGHT
        )
        titles.setContentsMargins(GAP, TIGHT, TIGHT, 0)
        column(titles, self.table, holder=self, spacing=TIGHT)
        document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis = self._document.analysis
        self.setEnabled(self._document.problem is None)
        if analysis is None or analysis.model is self._shown:
            return
        self._shown, formula = analysis.model, "" if peaks_of(analysis.model) else template_of(analysis.model)
        self.formula.setText(formula and f"y = {formula}")
        self.formula.setToolTip(tooltip(formula))
        self.errors_button.setVisible(len(analysis.study.axis) > 1)
        if peaks_of(analysis.model) and not analysis.project.derive:
            self.table.show_to_the_edge(peaks_grid(analysis))
        elif analysis.model.terms:
            self.table.show_to_the_edge(terms_grid(analysis.model, analysis.unit))


def _copy(block: Block) -> None:
    put_on_clipboard(copied([block]))
