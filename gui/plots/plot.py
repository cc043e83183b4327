"""The base of every plot: axes, a legend, and layers or the reason that there are none."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from engine.base.arrays import Floats

from ..widgets.theme import Appearance, Theme
from .axis import Axis
from .frame import Frame, Layer
from .layers import Explanation
from .legend import Key, Legend

Span = tuple[float, float]


class Plot(pg.GraphicsView):
    """Describe `x_axis` and `y_axis`, set a range, and `draw` a list of layers. Nothing ranges itself.

    The scene holds only the axes and the legend. Layers are painted over it, so that most frames skip the scene.
    """

    def __init__(self, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.appearance = appearance
        self.x_axis, self.y_axis, self.legend = Axis("bottom"), Axis("left"), Legend()
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.layers: Sequence[Layer] = ()
        self.message = ""
        self._grid = pg.GraphicsLayout()
        self._grid.setSpacing(0)
        for item, row, column in ((self.legend, 0, 1), (self.y_axis, 1, 0), (self.box, 1, 1), (self.x_axis, 2, 1)):
            self._grid.addItem(item, row, column)
        self.x_axis.linkToView(self.box)
        self.y_axis.linkToView(self.box)
        self.setCentralItem(self._grid)
        self.setMinimumHeight(150)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.readout = QLabel(self, textFormat=Qt.TextFormat.PlainText, margin=4)
        self.readout.setAutoFillBackground(True)
        self.readout.setFrameShape(QLabel.Shape.StyledPanel)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        self.box.sigResized.connect(self._repaint)
        self.box.sigRangeChanged.connect(self._range_changed)
        appearance.changed.connect(self._restyle)
        self._restyle()

    @property
    def theme(self) -> Theme:
        return self.appearance.theme

    @property
    def frame(self) -> Frame:
        (left, right), (bottom, top) = self.box.state["viewRange"]
        size = self.box.size()
        return Frame(left, right, bottom, top, max(size.width(), 1), max(size.height(), 1))

    @property
    def painted(self) -> Sequence[Layer]:
        return [*self.layers, Explanation(self.message)] if self.message else self.layers

    def draw(self, layers: Sequence[Layer], keys: Sequence[Key] = (), message: str = "") -> None:
        """Later layers lie on top."""
        self.layers, self.message = layers, message
        for axis in (self.x_axis, self.y_axis):
            axis.setOpacity(0 if message and not layers else 1)  # they would describe what was there before
        other_keys = self.legend.show_keys(keys, self.theme)
        self.viewport().update(self.viewport().rect() if other_keys else self._inside())

    def explain(self, reason: str) -> None:
        """Say why there is nothing to draw."""
        self.draw((), (), reason)

    def set_range(self, x: Span, y: Span) -> None:
        if [list(x), list(y)] != self.box.state["viewRange"]:
            self.box.setRange(xRange=x, yRange=y, padding=0)

    def pixel_at(self, position: QPointF) -> QPointF:
        """A mouse position, in the frame's pixels."""
        return position - QPointF(self.mapFromScene(self.box.scenePos()))

    def position_of(self, x: float, y: float) -> QPointF:
        """Where a data point lies in the widget."""
        return self.frame.pixel(x, y) + QPointF(self.mapFromScene(self.box.scenePos()))

    def show_readout(self, text: str, position: QPointF) -> None:
        """Plain text beside the mouse; empty text hides it."""
        if text:
            self.readout.setText(text)
            self.readout.adjustSize()
            x, y, size = int(position.x()), int(position.y()), self.readout.size()
            x = x + 14 if x + 14 + size.width() < self.width() else max(0, x - 14 - size.width())
            self.readout.move(x, max(0, min(y + 14, self.height() - size.height())))
        self.readout.setVisible(bool(text))

    def leaveEvent(self, event: QEvent) -> None:
        self.readout.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        inside, frame, theme = self._inside(), self.frame, self.theme
        if not inside.contains(event.rect()):
            super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setClipRect(inside)
            painter.fillRect(inside, theme.colour("background"))
            painter.translate(self.mapFromScene(self.box.scenePos()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for layer in self.painted:
                layer.paint(painter, frame, theme)

    def _inside(self) -> QRect:
        """The frame, less the axis lines."""
        return QRect(self.mapFromScene(self.box.scenePos()), self.box.size().toSize()).adjusted(1, 0, 0, -1)

    def _range_changed(self) -> None:
        self.y_axis.fit_width(self.box.state["viewRange"][1], self.box.height())
        self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()

    def _restyle(self) -> None:
        theme = self.theme
        self.setBackground(theme.colour("background"))
        self._grid.setContentsMargins(4, 4, 16 * theme.scale, 2)
        self.x_axis.restyle(theme)
        self.y_axis.restyle(theme)
        self.legend.show_keys(self.legend.keys, theme)
        self.readout.setFont(theme.font())
        self._repaint()


def padded(low: float, high: float, share: float = 0.06) -> Span:
    margin = max((high - low) * share, 1e-12 * abs(high)) if high > low else abs(high) * 0.1 or 1.0
    return low - margin, high + margin


def span_of(values: Floats, share: float = 0.06) -> Span:
    finite = values[np.isfinite(values)]
    return padded(float(finite.min()), float(finite.max()), share) if len(finite) else (0.0, 1.0)
