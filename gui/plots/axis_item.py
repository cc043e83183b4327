"""pyqtgraph's axis, with the ticks and title that a `Ruler` chose."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTextOption
from PySide6.QtWidgets import QWidget

from .axis import GAP, TICK, Ruler
from .lettering import as_html, metrics_of

_OVERHANG = 400  # how far a tick's text may reach beyond the axis's ends


class RuledAxis(pg.AxisItem):
    """It adds slanted names, and the break between zero and a log scale."""

    def __init__(self, orientation: str) -> None:
        self._ruler: Ruler | None = None
        super().__init__(orientation)
        self.enableAutoSIPrefix(False)
        self.label.document().setDocumentMargin(0)
        centred = QTextOption(Qt.AlignmentFlag.AlignCenter)
        centred.setWrapMode(QTextOption.WrapMode.NoWrap)
        self.label.document().setDefaultTextOption(centred)

    def rule(self, ruler: Ruler) -> None:
        """Each setter lays the title out again, so only what has changed is set."""
        last, self._ruler, theme = self._ruler, ruler, ruler.theme
        restyled = last is None or (last.theme, last.size) != (theme, ruler.size)
        if restyled:
            self.label.setFont(theme.font())
            self.setPen(theme.pen("muted"))
            self.setTextPen(theme.pen("text"))
            reach = round(TICK * theme.scale), round(GAP * theme.scale)
            self.setStyle(tickFont=theme.font(ruler.size), tickLength=reach[0], tickTextOffset=reach[1])
        if last is None or last.titles != ruler.titles:
            self.setLabel(as_html(ruler.titles))
        if last is None or last.thickness != ruler.thickness:
            (self.setHeight if self.orientation == "bottom" else self.setWidth)(ruler.thickness)
        if restyled or last is None or (last.titles, last.ticks, last.span) != (ruler.titles, ruler.ticks, ruler.span):
            low, high = ruler.span
            self.setRange(low, high)
            self.setTicks([[(min(max(value, low), high), text) for value, text in ruler.ticks]])
            self.resizeEvent()

    def resizeEvent(self, event: Any = None) -> None:
        """The title is centred along the outer edge."""
        width, height = self.size().toTuple()
        self.label.setTextWidth(width if self.orientation == "bottom" else height)
        depth = self.label.boundingRect().height()
        corners = {"left": (0, height), "right": (width - depth, height), "bottom": (0, height - depth)}
        self.label.setPos(*corners[self.orientation])
        self.picture = None

    def boundingRect(self) -> QRectF:
        along = (_OVERHANG, 0) if self.orientation == "bottom" else (0, _OVERHANG)
        return QRectF(self.rect()).adjusted(-along[0], -along[1], *along)

    def paint(self, painter: QPainter, option: Any, widget: QWidget | None) -> None:
        """The screen replays a recording. That is scaled by a device's resolution, so a figure is drawn afresh."""
        if widget is not None:
            super().paint(painter, option, widget)
            return
        line, ticks, texts = self.generateDrawSpecs(painter)
        dots = painter.transform().m11()
        for pen, _, _ in (line, *ticks):  # lines are not antialiased here, so only whole dots come out even
            pen.setWidthF(max(1, round(pen.widthF() * dots)) / dots)
        self.drawPicture(painter, line, ticks, texts)

    def drawPicture(self, painter: QPainter, line: Any, ticks: list[Any], texts: list[Any]) -> None:
        if (ruler := self._ruler) is None or ruler.title_only:
            return
        pen, start, end = line
        texts = texts if ruler.numbered else []
        # pyqtgraph sets the line a pixel off the view, which in print leaves the ticks poking through it.
        inward = {"left": QPointF(0.5, 0), "right": QPointF(-0.5, 0), "bottom": QPointF(0, -0.5)}[self.orientation]
        start, end = QPointF(start) + inward, QPointF(end) + inward
        if self.orientation == "bottom":
            start = self._draw_break(painter, pen, ruler, start)
            if ruler.slant and ruler.numbered:
                self._draw_slanted(painter, ruler)
                texts = []
            first, last = -self.x(), self.parentItem().width() - self.x()
            for area, _, _ in texts:  # kept on the page
                area.moveLeft(max(first, min(area.left(), last - area.width())))
        super().drawPicture(painter, (pen, start, end), ticks, texts)

    def _draw_break(self, painter: QPainter, pen: QPen, ruler: Ruler, start: QPointF) -> QPointF:
        """Two slashes. Gives where the line goes on."""
        if not (ruler.zero and ruler.span[0] < ruler.zero.edge < ruler.span[1]):
            return start
        half = TICK * ruler.theme.scale / 2
        before, after = (QPointF(ruler.along(ruler.zero.edge) + side, start.y()) for side in (-half, half))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen)
        painter.drawLine(start, before)
        for middle in (before, after):
            painter.drawLine(middle - QPointF(half, -2 * half), middle + QPointF(half, -2 * half))
        return after

    def _draw_slanted(self, painter: QPainter, ruler: Ruler) -> None:
        metrics = metrics_of(ruler.theme, ruler.size)
        down = (TICK + GAP) * ruler.theme.scale + metrics.capHeight() * math.cos(ruler.slant) / 2
        painter.setFont(ruler.theme.font(ruler.size))
        painter.setPen(self.textPen())
        for value, text in ruler.ticks:
            painter.save()
            painter.translate(ruler.along(value), down)
            painter.rotate(-math.degrees(ruler.slant))
            painter.drawText(QPointF(-metrics.horizontalAdvance(text), metrics.capHeight() / 2), text)
            painter.restore()
