"""One input's name, range or error, slider and field."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSlider, QWidget

from engine.analysis.explain.what_if import Input
from engine.base.wording import isolated

from ...widgets.controls import Choice, Line, described, quietly
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, TIGHT

_STEPS = 200
_FIELD_LETTERS = 13


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the list must not change the case


class InputField(QWidget):
    """It can be given another input, so that a few fields serve thousands."""

    focused = Signal(str)

    def __init__(self, on_edit: Callable[[str, str], None]) -> None:
        super().__init__()
        self._on_edit = on_edit
        self._item: Input | None = None
        self.label, self.remark = Line(), Line(muted=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.line, self.slider = QLineEdit(), _Slider(Qt.Orientation.Horizontal)
        self.choice = Choice("", "", self._edited)
        self.line.setFixedWidth(_FIELD_LETTERS * self.fontMetrics().horizontalAdvance("0"))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, GAP, 0)
        grid.setVerticalSpacing(TIGHT // 2)
        grid.addWidget(self.label, 0, 0)
        grid.addWidget(self.remark, 0, 1, 1, 2)
        grid.addWidget(self.slider, 1, 0, 1, 2)
        grid.addWidget(self.line, 1, 2)
        grid.addWidget(self.choice, 1, 0, 1, 3)
        grid.setColumnStretch(1, 1)
        self.line.textEdited.connect(self._edited)
        self.slider.valueChanged.connect(self._slid)
        for control in self.controls:
            control.installEventFilter(self)

    @property
    def name(self) -> str:
        return self._item.column.name if self._item else ""

    @property
    def controls(self) -> tuple[QWidget, ...]:
        return self.line, self.slider, self.choice

    def show_input(self, item: Input, value: float, typed: str | None, error: str) -> None:
        """The name of an input that the user has set is bold."""
        if item is not self._item:
            self._describe(item)
        font = self.font()
        font.setBold(typed is not None)
        self.label.setFont(font)
        self.remark.setText(f"⚠ {error}" if error else "" if item.levels else item.range_text)
        self.remark.setToolTip(tooltip(error or "The range of the rows that the model was fitted to."))
        if item.levels:
            self.choice.show_value(item.text(value))
            return
        if (text := item.text(value) if typed is None else typed) != self.line.text():
            self.line.setText(text)
            self.line.setCursorPosition(0)
        stale = typed is not None and typed == self._text_at(self.slider.value())  # the slider is ahead of this answer
        if not (stale or math.isnan(value) or item.high == item.low):
            with quietly(self.slider):
                share = (value - item.low) / (item.high - item.low)
                self.slider.setValue(round(min(max(share, 0), 1) * self.slider.maximum()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self.focused.emit(self.name)
        return False

    def _describe(self, item: Input) -> None:
        self._item, name = item, isolated(item.column.name)
        self.label.setText(isolated(item.column.title))
        for control in self.controls:
            control.setVisible(bool(item.levels) == (control is self.choice))
        if item.levels:
            described(self.choice, name, f"The {name} to predict for.")
            levels = {item.column.levels[level]: item.column.levels[level] for level in item.levels}
            self.choice.offer(levels | ({"": "(missing)"} if item.has_gaps else {}))
            return
        described(self.line, name, f"The {name} to predict for. The model was fitted on {item.range_text}.")
        described(self.slider, f"Slide {name}", f"What if {name} were lower or higher?")
        self.line.setPlaceholderText("missing" * item.has_gaps)
        with quietly(self.slider):
            self.slider.setMaximum(int(min(item.high - item.low, _STEPS)) if item.whole else _STEPS)
        self.slider.setPageStep(max(1, self.slider.maximum() // 10))

    def _text_at(self, position: int) -> str:
        item = self._item
        assert item is not None
        return item.text(item.tidy(item.low + (item.high - item.low) * position / max(self.slider.maximum(), 1)))

    def _slid(self, position: int) -> None:
        self.line.setText(self._text_at(position))
        self._edited(self.line.text())

    def _edited(self, text: str) -> None:
        self._on_edit(self.name, text)
