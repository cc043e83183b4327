"""The program's icons, by the names of the files in resources/icons."""

from functools import cache

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from resources import ICONS

_SHARP = QSize(96, 96)  # twice the largest that is shown
_FADED = QColor(128, 128, 128, 110)


def icon(name: str, colour: QColor | None = None) -> QIcon:
    """Without a colour it is a grey that suits both themes."""
    shape = _shape(name)
    made = QIcon(shape if colour is None else _tinted(shape, colour))
    made.addPixmap(_tinted(shape, _FADED), QIcon.Mode.Disabled)  # Qt's own is lighter, so on dark it stands out
    return made


@cache
def _shape(name: str) -> QPixmap:
    return QIcon(str(ICONS / f"{name}.svg")).pixmap(_SHARP, 1.0)


def _tinted(shape: QPixmap, colour: QColor) -> QPixmap:
    tinted = shape.copy()
    with QPainter(tinted) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(tinted.rect(), colour)
    return tinted
