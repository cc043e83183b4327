"""The base of every plot on screen: a chart, or the reason that there is none."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QBrush, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from ..widgets.theme import Appearance, Theme
from .axis import Axis
from .chart import Chart, Layout, heat_map_of
from .chart_item import ChartView
from .frame import Frame, Layer, Span, padded, span_of
from .layers import Explanation
from .legend import Key, Legend

__all__ = ["Plot", "Span", "padded", "span_of"]


class Plot(ChartView):
    """`show_chart`; or describe `x_axis` and `y_axis`, set a range, and `draw` layers. Nothing ranges itself.

    The scene is brought up to date as it is painted, so a hidden plot costs nothing.
    """

    def __init__(self, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.appearance = appearance
        self.x_axis, self.y_axis = Axis(), Axis()
        self.layers: Sequence[Layer] = ()
        self.keys: tuple[Key, ...] = ()
        self.message = self.note = ""
        self.logs = False, False
        self._laid_out: tuple[object, Layout] | None = None
        self._painted: object = None  # what the margins showed when they were last painted
        self.box = self.plot_item.getViewBox()
        self.setMinimumHeight(150)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.readout = QLabel(self, textFormat=Qt.TextFormat.PlainText, margin=4)
        self.readout.setAutoFillBackground(True)
        self.readout.setFrameShape(QLabel.Shape.StyledPanel)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        self.box.sigRangeChanged.connect(self._repaint)
        appearance.changed.connect(self._restyle)
        self._restyle()

    @property
    def theme(self) -> Theme:
        return self.appearance.theme

    @property
    def spans(self) -> tuple[Span, Span]:
        (left, right), (bottom, top) = self.box.state["viewRange"]
        return (left, right), (bottom, top)

    @property
    def chart(self) -> Chart:
        """What is on show, for drawing elsewhere."""
        axes = replace(self.x_axis), replace(self.y_axis)
        return Chart(*axes, self.spans, self.layers, self.keys, self.note, self.logs)

    @property
    def arrangement(self) -> Layout:
        size, ratio = self.viewport().size(), self.devicePixelRatioF()
        axes = replace(self.x_axis), replace(self.y_axis)  # copies, since `describe` changes them
        heat_map = heat_map_of(self.layers)
        state = axes, self.spans, self.keys, self.note, self.logs, self.theme, size, ratio, self._blank, heat_map
        if self._laid_out is None or self._laid_out[0] != state:
            self._laid_out = state, Layout(self.chart, size.width(), size.height(), self.theme, ratio)
        return self._laid_out[1]

    @property
    def frame(self) -> Frame:
        return self.arrangement.frame

    @property
    def legend(self) -> Legend:
        return self.arrangement.head.legend

    @property
    def painted(self) -> Sequence[Layer]:
        return [*self.layers, Explanation(self.message)] if self.message else self.layers

    def show_chart(self, chart: Chart) -> None:
        self.x_axis, self.y_axis, self.logs = replace(chart.x_axis), replace(chart.y_axis), chart.logs
        self.note = chart.note
        self.set_range(*chart.spans)
        self.draw(chart.layers, chart.keys)

    def draw(self, layers: Sequence[Layer], keys: Sequence[Key] = (), message: str = "") -> None:
        """Later layers lie on top."""
        self.layers, self.keys, self.message = layers, tuple(keys), message
        if self.isVisible() and (layout := self.arrangement) is self._painted:
            self.viewport().update(layout.inside.toRect())
        else:
            self._repaint()

    def explain(self, reason: str) -> None:
        """Say why there is nothing to draw."""
        self.note = ""
        self.draw((), (), reason)

    def fade(self, share: float) -> None:
        """Towards the background; 0 is not at all."""
        veil = QBrush(self.theme.colour("background", share)) if share else QBrush()
        if veil != self.foregroundBrush():
            self.setForegroundBrush(veil)
            self._repaint()

    def set_range(self, x: Span, y: Span) -> None:
        if (x, y) != self.spans:
            self.box.setRange(xRange=x, yRange=y, padding=0)

    def pixel_at(self, position: QPointF) -> QPointF:
        """A mouse position, in the frame's pixels."""
        return position - self.arrangement.inside.topLeft()

    def position_of(self, x: float, y: float) -> QPointF:
        """Where a data point lies in the widget."""
        return self.frame.pixel(x, y) + self.arrangement.inside.topLeft()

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
        layout = self.arrangement
        self.plot_item.show_layers(layout, self.painted, self._blank)
        super().paintEvent(event)
        if event.rect().contains(self.viewport().rect()):
            self._painted = layout

    @property
    def _blank(self) -> bool:
        """Then the axes would describe what was there before."""
        return bool(self.message and not self.layers)

    def _repaint(self) -> None:
        self.viewport().update()

    def _restyle(self) -> None:
        self.setBackground(self.theme.colour("background"))
        self.readout.setFont(self.theme.font())
        self._repaint()
