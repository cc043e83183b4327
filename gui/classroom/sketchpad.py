"""A curve drawn over a plot, by mouse, pen or keys."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.base.arrays import Floats
from engine.teaching.lessons.sketches import MOST_SKETCH_POINTS

from ..plots.chart_item import paint_thumbnail
from ..plots.frame import Layer
from ..plots.layers import Lines
from ..plots.plot import Plot
from ..plots.points import Marker, Points
from ..widgets.controls import described

_HANDLES, _KEY_STEPS = 7, 12  # across the plot, and up it


class Sketchpad(QWidget):
    """The stroke is kept in the plot's own units. The keys move a row of handles, one at a time."""

    def __init__(self, plot: Plot, on_stroke: Callable[[], None]) -> None:
        super().__init__(plot)
        self._plot, self._on_stroke = plot, on_stroke
        self.points: list[tuple[float, float]] = []
        self._before, self._handle = self.points, 0
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        described(
            self, "Sketch", "Drag across the plot. Or choose a handle with Left and Right, and move it up or down."
        )
        plot.installEventFilter(self)
        self.setGeometry(plot.rect())
        self.show()

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(np.ravel(self.points[:: len(self.points) // MOST_SKETCH_POINTS + 1]).round(9).tolist())

    def show_values(self, values: tuple[float, ...], locked: bool) -> None:
        """Once it is locked, the plot has the mouse again."""
        self.points = list(zip(values[::2], values[1::2], strict=False))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, locked)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus if locked else Qt.FocusPolicy.StrongFocus)
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._plot.rect())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._before, self.points = self.points, []
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.points.append(self._plot.frame.data(self._plot.pixel_at(event.position())))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if len(self.points) < 3:  # a stray click must not wipe an answer
            self.points = self._before
            self.update()
        else:
            self._on_stroke()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key(), 0)
        up = {Qt.Key.Key_Down.value: -1, Qt.Key.Key_Up.value: 1}.get(event.key(), 0)
        is_passing = not self.points and not 0 <= self._handle + across < _HANDLES  # with nothing drawn
        if is_passing or not (across or up):
            event.ignore()
            return
        self._handle = min(max(self._handle + across, 0), _HANDLES - 1)
        if up:
            frame, handles = self._plot.frame, self._handles()
            height = handles[self._handle, 1] + up * (frame.top - frame.bottom) / _KEY_STEPS
            handles[self._handle, 1] = min(max(height, frame.bottom), frame.top)
            self.points = [(x, y) for x, y in handles.tolist()]
            self._on_stroke()
        self.setAccessibleDescription(f"Handle {self._handle + 1} of {_HANDLES}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        layers: list[Layer] = []
        if self.points:
            x, y = np.array(self.points).T
            layers.append(Lines(x, y, "pin0", 3))
        if self.hasFocus() and len(self.points) in (0, _HANDLES):
            x, y = self._handles().T
            layers.append(Points(x, y, Marker("pin0", 8, "circle", 0.6)))
            layers.append(Points(x[[self._handle]], y[[self._handle]], Marker("pin0", 17, "ring")))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_thumbnail(painter, self._plot.arrangement.inside, layers, self._plot.frame, self._plot.theme)

    def _handles(self) -> Floats:
        frame = self._plot.frame
        x = np.interp(np.linspace(0.04, 0.96, _HANDLES), [0, 1], [frame.left, frame.right])
        y = np.full(_HANDLES, (frame.bottom + frame.top) / 2)
        if self.points:
            y = np.interp(x, *np.array(sorted(self.points)).T)
        return np.column_stack([x, y])
