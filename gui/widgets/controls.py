"""Small widgets that every panel uses. Each control has an accessible name and a tooltip that teaches."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, QStringListModel, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTableView,
    QToolButton,
    QWidget,
)

from .icons import icon
from .texts import tooltip
from .theme import TypeSize, sized

W = TypeVar("W", bound=QWidget)
_WIDEST_CHOICE = 90  # characters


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
        self._measured: object = None
        self._heights: dict[int, int] = {}  # by width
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

    def heightForWidth(self, width: int) -> int:
        """Every layout above it asks, and Qt sets and paints selectable text again for each."""
        state = self.text(), self.font(), self.contentsMargins(), self.minimumSize()
        if state != self._measured:
            self._measured, self._heights = state, {}
        if width not in self._heights:
            self._heights[width] = super().heightForWidth(width)
        return self._heights[width]


class Line(QLabel):
    """One line of plain text, shortened in the middle where it does not fit."""

    def __init__(self, text: str = "", muted: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText if muted else QPalette.ColorRole.WindowText)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def heading(text: str = "", size: TypeSize = "heading") -> Text:
    """A card's "heading", an answer's "lead", or a page's "title"."""
    label = Text(text)
    label.setFont(sized(size))
    label.setWordWrap(size != "heading" or not text)  # a fixed heading shares its row with controls
    return label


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
        self.view().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setMaxVisibleItems(20)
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

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def keep_among(self, options: Mapping[Any, str]) -> None:
        """Offer these, staying on the same value if it is among them, or else on the first."""
        before = self.value
        self.offer(options)
        self.show_value(before if before in options else next(iter(options), None))

    def show_value(self, value: Any) -> None:
        with quietly(self):
            self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def showPopup(self) -> None:
        """The list is as wide as its longest text, within reason, since a question's end is what tells it apart."""
        longest = max(self._texts.stringList(), key=len, default="")[:_WIDEST_CHOICE]
        self.view().setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{longest}MMM"))
        super().showPopup()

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

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """Qt would drop the other decimal mark as it is typed, and make 5 of 0,5."""
        value, State = self._typed(text), QValidator.State
        if text and text == self.specialValueText():
            return State.Acceptable, text, position
        if value is None:
            return State.Intermediate if re.fullmatch(r"[-+−\d.,'’\s]*", text) else State.Invalid, text, position
        return State.Acceptable if self.minimum() <= value <= self.maximum() else State.Intermediate, text, position

    def valueFromText(self, text: str) -> float:
        value = self.minimum() if text and text == self.specialValueText() else self._typed(text)
        return self.value() if value is None else value

    def _typed(self, text: str) -> float | None:
        """Either mark is a decimal mark, unless it groups thousands as this locale does."""
        text, group = (
            re.sub(r"['’\s]", "", text.removesuffix(self.suffix())).replace("−", "-"),
            self.locale().groupSeparator(),
        )
        for mark in {group} if self.decimals() else ".,":
            if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({re.escape(mark)}\d{{3}})+([^{re.escape(mark)}\d]\d*)?", text):
                text = text.replace(mark, "")
        return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text) else None

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


def button(text: str, tip: str, on_click: Callable[[], object] | None = None, icon_name: str = "") -> QPushButton:
    widget = described(QPushButton(text, autoDefault=True), text.rstrip("…"), tip)
    if icon_name:
        widget.setIcon(icon(icon_name))
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def primary_button(text: str, tip: str, on_click: Callable[[], object] | None = None) -> QPushButton:
    """In the accent colour: a page's main action."""
    widget = button(text, tip, on_click)
    widget.setProperty("primary", True)
    return widget


def menu_button(text: str, tip: str, menu: QMenu | None = None, icon_name: str = "") -> QPushButton:
    widget = button(text, tip, None, icon_name)
    widget.setStyleSheet("QPushButton { padding-right: 18px }")
    if menu:
        widget.setMenu(menu)
    return widget


def tool_button(default: QAction, icon_name: str) -> QToolButton:
    """An action as an icon alone."""
    default.setIcon(icon(icon_name))
    default.setIconVisibleInMenu(False)
    widget = QToolButton(autoRaise=True)
    widget.setDefaultAction(default)
    widget.setIconSize(QSize(18, 18))
    widget.setAccessibleName(default.iconText())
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


def search_box(name: str, tip: str) -> QLineEdit:
    """Qt's own clear button would stall the window for 50 ms while it looked for an icon."""
    box = described(QLineEdit(placeholderText=name), name, tip)
    box.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    clear = QAction(icon("close"), "Clear", box, visible=False)
    box.addAction(clear, QLineEdit.ActionPosition.TrailingPosition)
    clear.triggered.connect(box.clear)
    box.textChanged.connect(lambda text: clear.setVisible(bool(text)))
    return box


def checkbox(text: str, tip: str, on_toggle: Callable[[bool], None]) -> QCheckBox:
    """`on_toggle` hears only the user's own clicks."""
    widget = described(QCheckBox(text), text, tip)
    widget.clicked.connect(lambda: on_toggle(widget.isChecked()))
    return widget
