"""A field for each input of a case. Fields are made as they are scrolled to, and any input can be searched for."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from engine.base.wording import counted

from ...widgets.controls import Line, search_box
from ...widgets.layouts import Scrolling, column
from ...widgets.theme import GAP
from .answer import FEW_INPUTS, Answer
from .fields import InputField

FIELDS_AT_ONCE, MOST_FIELDS = 14, 140


class CaseForm(QWidget):
    edited = Signal(str, str)  # an input's name, and its text
    focused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.fields: list[InputField] = []
        self._answer, self._wanted = Answer(), FIELDS_AT_ONCE
        self._typed: Mapping[str, str] = {}
        self.search = search_box("Find an input", "Type part of an input's name to bring up its field.")
        self.search.hide()
        self._list = QVBoxLayout(holder := QWidget())
        self._list.setSpacing(GAP)
        self._list.setContentsMargins(0, 0, 0, 0)
        self.unlisted = Line(muted=True)
        self.scrolling = Scrolling(column(holder, self.unlisted, None))
        column(self.search, self.scrolling, holder=self)
        self.search.textChanged.connect(self._show_fields)
        self.scrolling.verticalScrollBar().valueChanged.connect(self._scrolled)

    def show_case(self, answer: Answer, typed: Mapping[str, str]) -> None:
        self._answer, self._typed = answer, typed
        self._show_fields()

    def focus_first_field(self) -> None:
        first = next((control for field in self.fields for control in field.controls if control.isVisible()), None)
        if first:
            first.setFocus(Qt.FocusReason.ShortcutFocusReason)
        if isinstance(first, QLineEdit):
            first.selectAll()

    def _scrolled(self, position: int) -> None:
        near_end = position > self.scrolling.verticalScrollBar().maximum() - 4 * self.fontMetrics().height()
        if near_end and self.unlisted.text() and self._wanted < MOST_FIELDS:
            self._wanted += FIELDS_AT_ONCE
            self._show_fields()

    def _show_fields(self) -> None:
        answer, many = self._answer, len(self._answer.inputs) > FEW_INPUTS
        wanted = self.search.text().strip().casefold() * many
        matches = [item for item in answer.inputs if wanted in item.column.name.casefold()]
        matches.sort(key=lambda item: item.column.name.casefold() != wanted)
        shown = matches[: self._wanted]
        while len(self.fields) < len(shown):
            self._add_field()
        for field, item in zip(self.fields, shown, strict=False):
            assert answer.values is not None
            name = item.column.name
            field.show_input(item, float(answer.values[item.index]), self._typed.get(name), answer.errors.get(name, ""))
        for index, field in enumerate(self.fields):
            field.setVisible(index < len(shown))
        self.search.setVisible(many)
        more = f"Search to reach {counted(len(matches) - len(shown), 'more input')}." * (len(matches) > len(shown))
        self.unlisted.setText(more if matches or not wanted else "No input has that name.")

    def _add_field(self) -> None:
        before: QWidget = self.fields[-1].choice if self.fields else self.search
        self.fields.append(field := InputField(self.edited.emit))
        self._list.addWidget(field)
        field.focused.connect(self.focused)
        for control in field.controls:
            self.setTabOrder(before, control)
            before = control
