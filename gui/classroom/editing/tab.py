"""What the tabs of a step's form share."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from engine.teaching.lessons.lesson import Step
from engine.teaching.lessons.lesson_file import MAX_TEXT

from ...widgets.controls import described, quietly


class Tab(QWidget):
    """It edits the step that it was shown, and passes that on."""

    edited = Signal(object, str)  # the changed step, and the field: edits to one field are undone together

    def __init__(self) -> None:
        super().__init__()
        self.step = Step("")
        self.lines: dict[str, QLineEdit] = {}
        self.texts: dict[str, QPlainTextEdit] = {}

    def show_step(self, step: Step, with_texts: bool) -> None:
        """Texts are left alone while they are being typed."""
        self.step = step
        if with_texts:
            for name, line in self.lines.items():
                line.setText(self.text_of(name))
            for name, box in self.texts.items():
                with quietly(box):
                    box.setPlainText(self.text_of(name))

    def text_of(self, name: str) -> str:
        return str(getattr(self.step, name))

    def typed(self, name: str, text: str) -> None:
        self.change(name, **{name: text})

    def change(self, field: str, /, **changes: Any) -> None:
        self.edited.emit(replace(self.step, **changes), field)

    def line(self, name: str, tip: str, most: int = MAX_TEXT) -> QLineEdit:
        self.lines[name] = line = described(QLineEdit(maxLength=most), name.capitalize(), tip)
        line.textEdited.connect(lambda text: self.typed(name, text))
        return line

    def text(self, name: str, tip: str) -> QPlainTextEdit:
        self.texts[name] = box = described(QPlainTextEdit(tabChangesFocus=True), name.capitalize(), tip)
        box.setMinimumHeight(2 * self.fontMetrics().height())
        box.textChanged.connect(lambda: self.typed(name, box.toPlainText()))
        return box

    def lay_out(self, *lines: tuple[str, QWidget]) -> None:
        self.form = QFormLayout(self)
        for label, widget in lines:
            self.form.addRow(label, widget)


class Ticks(QListWidget):
    """A list of names to tick. They are reported in the order that they were ticked."""

    def __init__(
        self, name: str, tip: str, titles: Mapping[str, str], on_change: Callable[[tuple[str, ...]], None]
    ) -> None:
        super().__init__()
        described(self, name, tip)
        self._names, self._ticked, self._on_change = list(titles), tuple[str, ...](), on_change
        self.addItems(list(titles.values()))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(3 * self.fontMetrics().height())
        self.itemChanged.connect(self._toggled)

    def item_for(self, name: str) -> QListWidgetItem:
        return self.item(self._names.index(name))

    def show_ticks(self, ticked: Collection[str], offered: Collection[str], most: int = 100) -> None:
        """Only what applies to the step is listed."""
        self._ticked, flags = tuple(ticked), Qt.ItemFlag
        with quietly(self):
            for name in self._names:
                item, possible = self.item_for(name), name in ticked or len(ticked) < most
                item.setHidden(name not in offered)
                item.setFlags(flags.ItemIsUserCheckable | flags.ItemIsEnabled if possible else flags.NoItemFlags)
                item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)

    def _toggled(self, item: QListWidgetItem) -> None:
        name = self._names[self.row(item)]
        others = tuple(other for other in self._ticked if other != name)
        self._on_change((*others, name) if item.checkState() == Qt.CheckState.Checked else others)
