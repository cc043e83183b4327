"""A pen and a pointer, over the whole stage."""

from typing import Literal

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ..widgets.theme import Appearance

Tool = Literal["pen", "pointer"]


class Ink(QWidget):
    """Each step keeps its strokes, as shares of the stage's size, until they are wiped."""

    def __init__(self, stage: QWidget, appearance: Appearance) -> None:
        super().__init__(stage)
        self._appearance, self._step = appearance, 0
        self.tool: Tool | None = None
        self._strokes: dict[int, list[list[tuple[float, float]]]] = {}
        self._spot: QPointF | None = None
        self.setMouseTracking(True)
        self.take(None)

    @property
    def strokes(self) -> list[list[tuple[float, float]]]:
        return self._strokes.setdefault(self._step, [])

    def take(self, tool: Tool | None) -> None:
        """Taking the tool that is in hand puts it down."""
        self.tool, self._spot = None if tool == self.tool else tool, None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, self.tool is None)
        self.setCursor(Qt.CursorShape.BlankCursor if self.tool == "pointer" else Qt.CursorShape.CrossCursor)
        self._changed()

    def turn_to(self, step: int) -> None:
        self._step = step
        self._changed()

    def wipe(self) -> None:
        self.strokes.clear()
        self._changed()

    def _changed(self) -> None:
        self.setVisible(bool(self.tool or self.strokes))  # an empty sheet would still cost each frame of a drag
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool == "pen":
            self.strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self.tool == "pointer":
            self._spot = place
        elif event.buttons() and self.strokes:
            self.strokes[-1].append((place.x() / self.width(), place.y() / self.height()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        pen = theme.pen("problem", 3)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen)
            for stroke in self.strokes:
                painter.drawPolyline([QPointF(x * self.width(), y * self.height()) for x, y in stroke])
            if self._spot is not None:
                painter.setBrush(theme.colour("problem", 0.45))
                painter.drawEllipse(self._spot, 9 * theme.scale, 9 * theme.scale)
