"""A chart as a pyqtgraph `PlotItem`. The screen and every figure show this one scene."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsScene, QStyleOptionGraphicsItem, QWidget

from ..widgets.theme import Theme
from .axis_item import RuledAxis
from .chart import Layout
from .frame import Frame, Layer
from .items import Canvas, PictureItem, WordsItem
from .legend import NOTE_SIZE
from .legend_item import LegendRow


class ChartItem(pg.PlotItem):
    def __init__(self) -> None:
        box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        box.disableAutoRange()
        axes = {side: RuledAxis(side) for side in ("left", "bottom")}
        super().__init__(viewBox=box, axisItems=axes, enableMenu=False)
        self.hideButtons()
        for axis in axes.values():
            axis.unlinkFromView()  # the layout gives it its range, along with the ticks that were chosen for it
        self.canvas, self._margins = Canvas(box), Canvas(self)
        self._arranged: tuple[Layout, bool] | None = None

    def show_layers(self, layout: Layout, layers: Sequence[Layer], bare: bool = False) -> None:
        """`bare` leaves out the axes and the legend."""
        if self._arranged != (layout, bare):
            self._arranged = layout, bare
            self._arrange(layout, bare)
        for layer in layers:
            layer.draw(self.canvas, layout.frame, layout.theme)
        self.canvas.finish()

    def print_on(self, painter: QPainter) -> None:
        """Item by item. `QGraphicsScene.render` nests its clips, which Qt's SVG writer then puts in the wrong place."""
        box, option = self.getViewBox(), QStyleOptionGraphicsItem()
        for item in self.scene().items(Qt.SortOrder.AscendingOrder):
            if item.isVisible():
                painter.save()
                if item.parentItem() is box:
                    painter.setClipRect(box.geometry())
                painter.setTransform(item.sceneTransform(), True)
                option.exposedRect = item.boundingRect()
                item.paint(painter, option, None)
                painter.restore()

    def _arrange(self, layout: Layout, bare: bool) -> None:
        inside = layout.inside
        for side, ruler in (("left", layout.y_ruler), ("bottom", layout.x_ruler)):
            axis = self.getAxis(side)
            is_wanted = bool(ruler.thickness) and not bare
            if is_wanted != axis.isVisibleTo(self):  # either call makes it set its ticks again
                axis.show() if is_wanted else axis.hide()  # unlike setVisible, these see to its thickness
            axis.rule(ruler)
        left = inside.left() - self.getAxis("left").minimumWidth()
        bottom = inside.bottom() + self.getAxis("bottom").minimumHeight()
        self.layout.setContentsMargins(left, inside.top(), layout.width - inside.right(), layout.height - bottom)
        self.setGeometry(0, 0, layout.width, layout.height)
        self.layout.activate()
        if not bare:
            self._head(layout)
            self._colour_bar(layout)
        self._margins.finish()

    def _head(self, layout: Layout) -> None:
        theme, head, legend = layout.theme, layout.head, layout.head.legend
        if head.titles:
            words, font = self._margins.take(WordsItem), theme.font(head.title_size, True)
            words.write(head.corner, "\n".join(head.titles), font, theme.colour("text"))
        corner = head.corner + QPointF(0, head.legend_down)
        for row in legend.rows:
            self._margins.take(LegendRow).list_keys(corner + QPointF(0, row.top), row, theme)
        if legend.note_lines:
            words, font = self._margins.take(WordsItem), theme.font(NOTE_SIZE)
            words.write(corner + QPointF(0, legend.note_top), "\n".join(legend.note_lines), font, theme.colour("muted"))

    def _colour_bar(self, layout: Layout) -> None:
        if bar := layout.colour_bar:
            self._margins.take(PictureItem).cover(bar.area, bar.heat_map.palette(layout.theme)[::-1, None].copy())
            axis = self._margins.take(_BarAxis)
            axis.rule(bar.ruler)
            axis.setGeometry(bar.area.right(), bar.area.top(), bar.ruler.thickness, bar.area.height())


class _BarAxis(RuledAxis):
    def __init__(self) -> None:
        super().__init__("right")


class ChartView(pg.GraphicsView):
    """It is repainted only when asked, so that a frame that changes many items is painted once."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, background=None)
        self.setAntialiasing(True)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.plot_item = ChartItem()
        self.addItem(self.plot_item)


def paint_thumbnail(painter: QPainter, area: QRectF, layers: Sequence[Layer], frame: Frame, theme: Theme) -> None:
    """Layers alone, on a widget that paints itself."""
    scene, group = QGraphicsScene(), pg.ItemGroup()
    scene.addItem(group)
    canvas = Canvas(group)
    for layer in layers:
        layer.draw(canvas, frame, theme)
    scene.render(painter, area, frame.area)
    scene.clear()
