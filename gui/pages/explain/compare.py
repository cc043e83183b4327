"""The shown model beside the pinned ones, on the same rows and folds."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import PinnedResult, shown_result
from engine.analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from engine.base.wording import rounded
from engine.project.edits import with_candidate, with_pin
from engine.project.project import Pin, Project

from ...state.document import Document
from ...widgets.controls import Text, button, described
from ...widgets.layouts import column, row
from ...widgets.texts import tooltip
from ...widgets.theme import Appearance, pin_role

_READING = "Bold validates best. A gap under one SE may be luck."
_NO_PINS = "Pin this model, then try another to compare."
_SWATCH_WIDTH = 40  # with the margins around it and the text


class CompareView(QWidget):
    """The Document has already scored the pins, so this view has no job of its own."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document, self.appearance = document, appearance
        self.table = QTreeWidget(columnCount=5)
        self.table.setRootIsDecorated(False)
        described(self.table, "Models compared", "Every model is scored on the same folds. Enter shows one again.")
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setWordWrap(True)
        self.table.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.table.setAllColumnsShowFocus(True)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.hint = Text(_NO_PINS, muted=True)
        self.pin_button = button("Pin", "Keep the shown model here and on the plot, to compare with.", self._pin)
        self.show_button = button("Show", "Go back to the selected model's inputs and settings.", self._show_pin)
        self.unpin_button = button("Unpin", "Take the selected model out of the comparison (Delete).", self._unpin)
        footer = row(self.hint, self.pin_button, self.show_button, self.unpin_button)
        footer.setContentsMargins(8, 0, 4, 2)
        self.hint.setSizePolicy(self.table.sizePolicy().horizontalPolicy(), self.hint.sizePolicy().verticalPolicy())
        column(self.table, footer, holder=self)
        self.table.itemSelectionChanged.connect(self._enable_buttons)
        self.table.itemActivated.connect(self._show_pin)
        self.table.header().sectionResized.connect(self._wrap_names)
        document.paced.connect(self.refresh)
        appearance.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._unpin()
        else:
            super().keyPressEvent(event)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        project, problem = self.document.project, self.document.problem
        analysis = None if problem else self.document.analysis
        metric = METRIC_TITLES[(analysis.project if analysis else project).metric]
        self.table.setHeaderLabels(["Model", "Terms", f"Training {metric}", f"Validation {metric}", "± SE"])
        # Pins are listed even while nothing can be fitted, since one of them may be the cause.
        scored = {result.pin: result for result in analysis.pins} if analysis else {}
        results = [shown_result(analysis.study, analysis.model, analysis.complexity) if analysis else None]
        results += [scored.get(pin) for pin in project.pins]
        while self.table.topLevelItemCount() > len(results):
            self.table.takeTopLevelItem(len(results))
        lowest = min((result.cv_mse for result in results if result and not result.unavailable), default=np.nan)
        for index, result in enumerate(results):
            item = self.table.topLevelItem(index) or QTreeWidgetItem(self.table)
            name = result.label if result else ", ".join((project.pins[index - 1] if index else project).inputs[:3])
            name = (name if index else f"Shown: {name}") + (
                f". {result.unavailable}" if result and result.unavailable else ""
            )
            self._fill(item, [name, *self._figures(result, analysis)], bool(result and result.cv_mse == lowest))
            colour = self.appearance.theme.colour(pin_role(index - 1) if index else "model")
            item.setData(0, Qt.ItemDataRole.DecorationRole, colour)
        self.hint.setText(f"Nothing can be scored. {problem}" if problem else _READING if project.pins else _NO_PINS)
        self._wrap_names()
        self._enable_buttons()

    def _wrap_names(self) -> None:
        """The inputs are what tells models apart, so a name is never cut. A tree does not heighten its own rows."""
        metrics = self.table.fontMetrics()
        room = QRect(0, 0, max(self.table.columnWidth(0) - _SWATCH_WIDTH, _SWATCH_WIDTH), 0)
        for item in filter(None, map(self.table.topLevelItem, range(self.table.topLevelItemCount()))):
            item.setSizeHint(
                0, QSize(0, metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, item.text(0)).height() + 6)
            )

    def _figures(self, result: PinnedResult | None, analysis: Analysis | None) -> list[str]:
        if result is None or analysis is None:
            return ["–"] * 4
        metric, study = analysis.project.metric, analysis.study
        rows = study.held_out_count
        return [
            f"{round(result.model.parameters, 1):,g}" if result.model else "–",
            rounded(float(in_metric(result.train_mse, metric, len(study.sample))), 4),
            rounded(result.cv_sse if metric == "sse" else float(in_metric(result.cv_mse, metric, rows)), 4),
            rounded(margin_in_metric(result.cv_mse, result.cv_se, metric, rows), 2),
        ]

    def _fill(self, item: QTreeWidgetItem, texts: list[str], best: bool) -> None:
        for index, text in enumerate(texts):
            item.setText(index, text)
            item.setToolTip(index, tooltip(text))
            for cell in (item, self.table.headerItem()) if index else ():
                cell.setTextAlignment(index, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        font = self.table.font()
        font.setBold(best and bool(self.document.project.pins))
        item.setFont(3, font)

    def _selected(self) -> Pin | None:
        index = max(map(self.table.indexOfTopLevelItem, self.table.selectedItems()), default=0)
        return self.document.project.pins[index - 1] if 0 < index <= len(self.document.project.pins) else None

    def _pinned(self) -> Project:
        analysis = self.document.current
        return (
            with_pin(analysis.asked, analysis.complexity, analysis.project.recipe)
            if analysis
            else self.document.project
        )

    def _enable_buttons(self) -> None:
        self.pin_button.setEnabled(self._pinned().pins != self.document.project.pins)
        for control in (self.show_button, self.unpin_button):
            control.setEnabled(self._selected() is not None)

    def _pin(self) -> None:
        self.document.edit(self._pinned(), "pin")

    def _show_pin(self) -> None:
        if pin := self._selected():
            shown = with_candidate(self.document.project, pin.inputs, pin.recipe, pin.complexity)
            self.document.edit(shown, "choice of model")

    def _unpin(self) -> None:
        if pin := self._selected():
            pins = tuple(other for other in self.document.project.pins if other != pin)
            self.document.edit(replace(self.document.project, pins=pins), "unpin")
