"""Small widgets that every panel uses. Each control has an accessible name and a tooltip that teaches."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QListView,
    QPushButton,
    QSizePolicy,
    QTableView,
    QToolButton,
    QWidget,
)

from .texts import tooltip

W = TypeVar("W", bound=QWidget)


def described(widget: W, name: str, tip: str) -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))
    return widget


@contextmanager
def quietly(*widgets: QObject) -> Iterator[None]:
    """Set controls from the project without that counting as an edit."""
    before = [widget.blockSignals(True) for widget in widgets]
    try:
        yield
    finally:
        for widget, blocked in zip(widgets, before, strict=True):
            widget.blockSignals(blocked)


def finish_typing() -> None:
    """A value still being typed in a number box or a table's cell becomes part of the project."""
    focused = QApplication.focusWidget()
    viewport = focused.parentWidget() if isinstance(focused, QLineEdit) else None
    if isinstance(focused, QDoubleSpinBox):
        focused.interpretText()
    elif viewport and isinstance(table := viewport.parentWidget(), QTableView):
        table.setFocus()


class Text(QLabel):
    """Wrapped plain text that takes no room while empty, and never widens its panel."""

    def __init__(self, text: str = "", muted: bool = False, bold: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        if bold:
            font = self.font()
            font.setBold(True)
            self.setFont(font)
        self.setText(text)
        if not text:
            self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class Choice(QComboBox):
    """A drop-down of values, quick with 20,000 of them. `on_choice` hears only the user's own choices."""

    def __init__(
        self, name: str, tip: str, on_choice: Callable[[Any], None], options: Mapping[Any, str] | None = None
    ) -> None:
        super().__init__()
        described(self, name, tip)
        self._values: list[Any] = []
        self._on_choice = on_choice
        self._texts = QStringListModel(self)
        self.setModel(self._texts)
        self.setView(QListView(uniformItemSizes=True))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(options or {})
        self.currentIndexChanged.connect(self._chosen)

    def offer(self, options: Mapping[Any, str]) -> None:
        if list(options) != self._values or list(options.values()) != self._texts.stringList():
            self._values = list(options)
            with quietly(self):
                self._texts.setStringList(list(options.values()))

    def show_value(self, value: Any) -> None:
        with quietly(self):
            self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def _chosen(self, index: int) -> None:
        if index >= 0:
            self._on_choice(self._values[index])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its settings


class Number(QDoubleSpinBox):
    """A spin box that reports finished edits by the user."""

    def __init__(
        self, name: str, tip: str, limits: tuple[float, float], on_change: Callable[[float], None], decimals: int = 0
    ) -> None:
        super().__init__(decimals=decimals)
        self.setKeyboardTracking(False)
        described(self, name, tip)
        self.setRange(*limits)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0000") + 24)
        self.valueChanged.connect(on_change)

    def show_value(self, value: float) -> None:
        if value != self.value():
            with quietly(self):
                self.setValue(value)

    def event(self, event: QEvent) -> bool:
        # The box would keep Undo for its own text, which is already part of the project.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            return event.key() not in (Qt.Key.Key_Z, Qt.Key.Key_Y) and super().event(event)
        return super().event(event)

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


def button(text: str, tip: str, on_click: Callable[[], object] | None = None) -> QPushButton:
    widget = described(QPushButton(text, autoDefault=True), text.rstrip("…"), tip)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def action(
    owner: QWidget, text: str, tip: str, keys: str = "", on_trigger: Callable[[], object] | None = None
) -> QAction:
    """Added to `owner`, usually a menu. `keys` may list several shortcuts, as in "Ctrl+Shift+Z; Ctrl+Y"."""
    made = QAction(text, owner)
    made.setToolTip(tooltip(tip))
    made.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
    if on_trigger:
        made.triggered.connect(finish_typing)
        made.triggered.connect(lambda: on_trigger())
    owner.addAction(made)
    return made


def checkbox(text: str, tip: str, on_toggle: Callable[[bool], None]) -> QCheckBox:
    """`on_toggle` hears only the user's own clicks."""
    widget = described(QCheckBox(text), text, tip)
    widget.clicked.connect(lambda: on_toggle(widget.isChecked()))
    return widget


class Disclosure(QToolButton):
    """A button that folds rarer controls away. Lay out both it and its `body`."""

    def __init__(self, text: str, name: str, tip: str, body: QWidget) -> None:
        super().__init__(autoRaise=True)
        self.setCheckable(True)
        described(self, name, tip)
        self.body, self._title = body, text
        self.toggled.connect(self._toggled)
        self._toggled(False)

    def _toggled(self, is_open: bool) -> None:
        self.setText(f"{self._title} {'▾' if is_open else '▸'}")
        self.body.setVisible(is_open)
