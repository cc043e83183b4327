"""Error against complexity. Clicking a complexity shows it."""

import textwrap

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from engine.base.wording import capitalised, rounded

from ..state.document import Document
from ..widgets.theme import Appearance
from .error_chart import TITLES, Errors
from .log_scale import LogScale
from .plot import Plot


class ErrorPlot(Plot):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(appearance, parent)
        self.document = document
        self.hidden_series: set[str] = set()  # roles to leave out; call `redraw` after changing it
        self._scale: LogScale | None = None
        self.setAccessibleName("Error against complexity")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        document.analysed.connect(self.redraw)
        self.redraw()

    def redraw(self) -> None:
        analysis = self.document.analysis
        if analysis is None:
            self.explain("Errors appear here once a model can be fitted." if self.document.problem else "")
            return
        errors = Errors(analysis, self.hidden_series)
        self._scale = errors.scale = errors.scale.steadied(self._scale)
        self.show_chart(errors.chart())

    def _pointed_at(self, event: QMouseEvent) -> int | None:
        analysis = self.document.analysis
        complexity = round(self.frame.data(self.pixel_at(event.position()))[0])
        return complexity if analysis and 0 <= complexity < len(analysis.study.axis) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        complexity = self._pointed_at(event)
        pressed = event.buttons() & Qt.MouseButton.LeftButton
        if pressed and complexity is not None:
            self.document.show_complexity(complexity, gesture="error plot")
        self.show_readout("" if pressed or complexity is None else self._reading(complexity), event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.document.end_gesture()

    def _reading(self, complexity: int) -> str:
        analysis = self.document.analysis
        assert analysis is not None
        sweep = analysis.study.sweep
        choices = ", best" * (complexity == sweep.best) + ", one-SE" * (complexity == sweep.one_se)
        if analysis.project.rule == "auto":
            choices = ", chosen" if complexity == analysis.chosen else ""
        lines = [capitalised(analysis.study.axis.names[complexity]) + choices]
        for role, errors in Errors(analysis, self.hidden_series).series.items():
            if not np.isnan(errors[complexity]):
                lines.append(f"{TITLES[role]}: {rounded(errors[complexity], 4)}")
        return "\n".join([*lines, *textwrap.wrap(sweep.unavailable[complexity] or "", 45)])
