"""The pyqtgraph items that layers are drawn with, and the canvas that reuses them from frame to frame.

Items are given pixels of the view, not data. Qt's transforms lose timestamps and values near 1e-12, its SVG keeps six
digits, and pyqtgraph's log mode moves curves but not markers. A pen in pixels also grows with a figure's resolution.
"""

from collections import Counter, defaultdict
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPaintEngine, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QWidget

from engine.base.arrays import Floats

from ..widgets.theme import Theme
from .markers import Marker

Item = TypeVar("Item")
NO_PEN = QPen(Qt.PenStyle.NoPen)
_EVERYWHERE = QRectF(-1e5, -1e5, 2e5, 2e5)


class Canvas:
    """The children of one item. Making them costs more than painting them, so each frame takes the last frame's."""

    def __init__(self, parent: QGraphicsItem) -> None:
        self._parent = parent
        self.hurried = False  # the view is being dragged, so a costly picture may be moved and not made again
        self._made: defaultdict[type, list[Any]] = defaultdict(list)
        self._taken: Counter[type] = Counter()

    def take(self, kind: type[Item]) -> Item:
        """An item of this kind, above all that were taken before it."""
        made = self._made[kind]
        if self._taken[kind] == len(made):
            made.append(kind())
            made[-1].setParentItem(self._parent)
        item = made[self._taken[kind]]
        self._taken[kind] += 1
        if item.zValue() != self._taken.total():
            item.setZValue(self._taken.total())
        if not item.isVisibleTo(self._parent):
            item.show()
        return item  # type: ignore[no-any-return]

    def finish(self) -> None:
        """Hide what this frame did not take."""
        for kind, made in self._made.items():
            for item in made[self._taken[kind] :]:
                if item.isVisibleTo(self._parent):
                    item.hide()
        self._taken.clear()


class _Unbounded:
    """The view clips the items and never ranges itself, so measuring their data on every frame would be wasted."""

    def boundingRect(self) -> QRectF:
        return _EVERYWHERE

    def viewRect(self) -> QRectF:
        return _EVERYWHERE

    def pixelVectors(self, direction: Any = None) -> tuple[None, None]:
        return None, None


class CurveItem(_Unbounded, pg.PlotCurveItem):
    def __init__(self) -> None:
        super().__init__(antialias=True)

    def trace(self, across: Floats, down: Floats, pen: QPen, connect: str = "finite") -> None:
        self.setData(across, down, pen=pen, connect=connect)


class SegmentsItem(CurveItem):
    """Each segment is stroked alone, which is far quicker than outlining many lines that cross."""

    def __init__(self) -> None:
        super().__init__()
        self.setSegmentedLineMode("on")


class PolygonsItem(CurveItem):
    def fill(self, across: Floats, down: Floats, colour: QColor, pen: QPen) -> None:
        self.setData(across, down, pen=pen, connect="finite", fillLevel="enclosed", brush=colour)
        self.getPath().setFillRule(Qt.FillRule.WindingFill)  # a loop within a loop is inside too


class BandItem(pg.FillBetweenItem):
    def __init__(self) -> None:
        # By the default rule, groups' bands would cancel where they overlap.
        super().__init__(pg.PlotCurveItem(), pg.PlotCurveItem(), fillRule=Qt.FillRule.WindingFill)
        for curve in self.curves:
            curve.blockSignals(True)  # or the fill is worked out once for each edge

    def fill(self, across: Floats, low: Floats, high: Floats, colour: QColor) -> None:
        # Both edges must break at the same places, and pyqtgraph pairs their pieces wrongly after a lone point.
        known = np.pad(~np.isnan(across + low + high), 1)
        across = np.where(known[1:-1] & (known[:-2] | known[2:]), across, np.nan)
        for curve, down in zip(self.curves, (low, high), strict=True):
            curve.setData(across, down, connect="finite")
        self.setBrush(colour)
        self.updatePath()

    def paint(self, painter: QPainter, *rest: Any) -> None:
        """A faint edge does not need antialiasing, which would triple the cost of the fill."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        super().paint(painter, *rest)


class BarsItem(_Unbounded, pg.ErrorBarItem):
    pass


class BoxItem(QGraphicsRectItem):
    def __init__(self) -> None:
        super().__init__()
        self.setPen(NO_PEN)

    def fill(self, area: QRectF, colour: QColor) -> None:
        self.setRect(area)
        self.setBrush(colour)


class ScatterItem(_Unbounded, pg.ScatterPlotItem):
    def __init__(self) -> None:
        super().__init__()
        self._look: tuple[Marker, Theme] | None = None
        self._magnified: float | None = None

    def scatter(self, across: Floats, down: Floats, marker: Marker, theme: Theme) -> None:
        """At least one point. `setData` styles each in Python, too slowly for a drag, so one is styled and copied."""
        if self._look != (marker, theme):
            self._look = marker, theme
            self.setData([0], [0], **marker.style(theme))
        if len(self.data) != len(across):
            self.data: Any = np.repeat(self.data[:1], len(across))
        self.data["x"], self.data["y"] = across, down

    def paint(self, painter: QPainter, option: Any, widget: QWidget | None) -> None:
        """The screen gets sprites. A figure or a slide gets outlines, which stay sharp."""
        ratio = widget.devicePixelRatioF() if widget else self.fragmentAtlas.devicePixelRatio()
        raster = widget is not None or painter.paintEngine().type() == QPaintEngine.Type.Raster
        on_screen = raster and painter.deviceTransform().m11() == ratio and not painter.transform().isScaling()
        magnified = None if on_screen else painter.transform().m11()
        if magnified != self._magnified:
            self._magnified = magnified
            self.setExportMode(not on_screen, {"resolutionScale": magnified})
        super().paint(painter, option, widget)


class PictureItem(pg.ImageItem):
    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")
        self._shown: object = None

    def cover(self, area: QRectF, colours: Any) -> None:
        """`colours` is bytes, as (rows from the top, columns, RGBA)."""
        if colours is not self._shown:
            self._shown = colours
            self.setImage(colours, autoLevels=False)
        self.setRect(area)


class WordsItem(pg.TextItem):
    """Plain text."""

    def __init__(self) -> None:
        super().__init__()
        self.textItem.document().setDocumentMargin(0)

    def write(self, corner: QPointF, text: str, font: QFont, colour: QColor) -> None:
        if font != self.textItem.font():
            self.setFont(font)
        self.setText(text, colour)
        self.setPos(corner)
