"""The program's icons, by the names of the files in resources/icons."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPainter

from resources import ICONS

_SHARP = QSize(72, 72)  # three times the largest that is shown


def icon(name: str, colour: QColor | None = None) -> QIcon:
    """Without a colour it is a grey that suits both themes."""
    drawn = QIcon(str(ICONS / f"{name}.svg"))
    if colour is None:
        return drawn
    tinted = drawn.pixmap(_SHARP, 1.0)
    with QPainter(tinted) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(tinted.rect(), colour)
    return QIcon(tinted)
