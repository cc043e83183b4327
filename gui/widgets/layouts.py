"""Widgets side by side, and one above another."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from .controls import Choice
from .theme import GAP, PAD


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
