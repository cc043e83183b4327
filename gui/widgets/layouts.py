"""Widgets side by side, and one above another."""

from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from .controls import Choice


def row(*items: QWidget | str | None) -> QWidget:
    """Side by side. Text labels the control after it; None is empty space."""
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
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


def column(*widgets: QWidget, holder: QWidget | None = None, margin: int = 0, spacing: int = 5) -> QWidget:
    holder = holder or QWidget()
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget)
    return holder
