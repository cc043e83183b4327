"""Words beside points, as many as fit without covering each other."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt

from engine.base.arrays import Floats

from ..widgets.theme import Theme
from .frame import Frame
from .items import Canvas
from .layers import Label
from .lettering import metrics_of

_LIFTS = (1.2, -1.5)  # in line heights, as they are tried
_FURTHER = (2.3, 3.4, 4.5)  # for the first alone: any other would seem to belong to another point
_CLEAR = 7  # pixels around a point


class Callouts(Struct, frozen=True, eq=False):
    """The first stands out, and earlier ones have the first claim to room."""

    x: Floats
    y: Floats
    texts: Sequence[str]

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        known = np.flatnonzero(np.isfinite(self.y)).tolist()
        points = {at: frame.pixel(self.x[at], self.y[at]) for at in known}
        taken = [QRectF(point, point).adjusted(-_CLEAR, -_CLEAR, _CLEAR, _CLEAR) for point in points.values()]
        for at, point in points.items():
            is_first = at == 0
            metrics = metrics_of(theme, bold=is_first)
            text = metrics.elidedText(self.texts[at], Qt.TextElideMode.ElideRight, 0.9 * frame.width)
            if not is_first and metrics.horizontalAdvance(text) > 0.4 * frame.width:
                continue
            area = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height())
            for lift in _LIFTS + _FURTHER if is_first else _LIFTS:
                area.moveCenter(point - QPointF(0, lift * metrics.height()))
                area.moveLeft(max(0, min(area.x(), frame.width - area.width())))
                if area.top() >= 0 and area.bottom() <= frame.height and not any(map(area.intersects, taken)):
                    taken.append(QRectF(area))
                    label = Label(self.x[at], self.y[at], text, "model" if is_first else "text", lift, is_first)
                    label.draw(canvas, frame, theme)
                    break
