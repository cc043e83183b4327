"""Widgets side by side, and one above another."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from .controls import Choice
from .theme import GAP, PAD, TIGHT

_LABEL_LINES = 4  # the width of a field's label, in line heights


def row(*items: QWidget | str | None, holder: QWidget | None = None, margin: int = 0, spacing: int = GAP) -> QWidget:
    """Side by side. Text labels the control after it; None is empty space."""
    holder = holder or QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, str):
            layout.addWidget(QLabel(item))
        else:
            stretchy = item.sizePolicy().horizontalPolicy() in (
                QSizePolicy.Policy.Expanding,
                QSizePolicy.Policy.Ignored,
            )
            layout.addWidget(item, (3 if isinstance(item, Choice) else 2) * stretchy)
    return holder


def field(name: str | QLabel, *items: QWidget | str | None) -> QWidget:
    """A row whose label is as wide as its neighbours', so that their controls line up."""
    label = QLabel(name) if isinstance(name, str) else name
    label.setMinimumWidth(_LABEL_LINES * label.fontMetrics().height())
    return row(label, *items, spacing=TIGHT)


def keep_place(widget: QWidget) -> None:
    """It keeps its room while hidden, so that showing it moves nothing."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def column(*widgets: QWidget | None, holder: QWidget | None = None, margin: int = 0, spacing: int = GAP) -> QWidget:
    """One above another. None is empty space."""
    holder = holder or QWidget()
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for widget in widgets:
        if widget is None:
            layout.addStretch(1)
        else:
            layout.addWidget(widget)
    return holder


def filling(widget: QWidget) -> QWidget:
    """It takes the room that its neighbours do not need."""
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return widget


class Card(QFrame):
    """A column on a raised ground. Everything on a page lies in one."""

    def __init__(self, *widgets: QWidget | None, margin: int = PAD, spacing: int = GAP) -> None:
        super().__init__()
        column(*widgets, holder=self, margin=margin, spacing=spacing)


class Scrolling(QScrollArea):
    """Scrolls up and down only."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


class Slot(Scrolling):
    """A place of so many lines for text that varies, which scrolls instead of pushing what follows."""

    def __init__(self, lines: int, *widgets: QWidget) -> None:
        super().__init__(column(*widgets, None, spacing=TIGHT))
        self.set_lines(lines)

    def set_lines(self, lines: int) -> None:
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + TIGHT)
