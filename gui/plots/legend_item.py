"""One row of a legend, as pyqtgraph's `LegendItem`."""

import pyqtgraph as pg
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QTransform

from ..widgets.theme import Theme
from .items import NO_PEN
from .layers import PATTERNS
from .legend import KEY_GAP, KEY_SIZE, LINE_LOOKS, SAMPLE_GAP, Key, Row
from .lettering import as_html, metrics_of
from .markers import Marker

# Where an ItemSample draws its line, and the middle of its symbol.
_LINE_DOWN, _SYMBOL_MIDDLE = 11, 10


class LegendRow(pg.LegendItem):
    def __init__(self) -> None:
        super().__init__(size=(0, 0), frame=False)
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations, False)  # it grows with a figure
        self.setEnabled(False)  # or it could be dragged, and a click would cross a sample out
        self.layout.setContentsMargins(0, 0, 0, 0)
        self._looks: object = None

    def list_keys(self, corner: QPointF, row: Row, theme: Theme) -> None:
        """While a slider moves only a text changes, so the samples are kept."""
        looks = theme, [replace(key, text="") for key, _ in row.entries]
        if looks != self._looks:
            self._looks = looks
            self._rebuild([key for key, _ in row.entries], theme)
        for (_, label), (_, lines) in zip(self.items, row.entries, strict=True):
            if label.text != (text := as_html(lines)):
                label.setText(text)
        self.setGeometry(corner.x(), corner.y(), 0, 0)  # as small as its labels allow
        self.layout.activate()

    def _rebuild(self, keys: list[Key], theme: Theme) -> None:
        font = theme.font(KEY_SIZE)
        self.clear()
        self.setColumnCount(len(keys))
        self.setLabelTextColor(theme.colour("text"))
        self.setLabelTextSize(f"{font.pixelSize()}px")
        for index, key in enumerate(keys):
            self.addItem(_sample(key, theme), "")
            sample, label = self.items[-1]
            label.item.setFont(font)
            label.item.document().setDocumentMargin(0)
            label.setText("")
            self.layout.setAlignment(sample, Qt.AlignmentFlag.AlignTop)
            self.layout.setColumnSpacing(2 * index, SAMPLE_GAP * theme.scale if key.sample_width else 0)
            self.layout.setColumnSpacing(2 * index + 1, KEY_GAP * theme.scale)


def _sample(key: Key, theme: Theme) -> pg.ItemSample:
    """A line, a symbol, or one on the other. They are made at scale 1, and enlarged together."""
    plain, pen = replace(theme, scale=1), NO_PEN
    if key.look in (*LINE_LOOKS, "series"):
        pen = plain.pen(key.role, 1 if key.look == "thin" else 2.2, dashed=key.look == "dashed")
        if key.pattern:
            pen.setStyle(PATTERNS[key.pattern])
    sample = pg.ItemSample(pg.PlotCurveItem(pen=pen, antialias=True))
    if key.look not in (*LINE_LOOKS, "heading"):
        marker = Marker(key.role, 9, key.symbol)
        if key.look == "band":
            marker = Marker(key.role, 13, "square", 0.2)
        symbol = pg.ItemSample(pg.ScatterPlotItem(antialias=True, **marker.style(plain)))
        symbol.setParentItem(sample)
        symbol.setPos(key.sample_width / 2 - _SYMBOL_MIDDLE, _LINE_DOWN - _SYMBOL_MIDDLE)
    metrics = metrics_of(theme, KEY_SIZE)
    down = metrics.ascent() - metrics.capHeight() / 2 - _LINE_DOWN * theme.scale
    sample.setTransform(QTransform(theme.scale, 0, 0, theme.scale, 0, down))
    sample.setFixedWidth(key.sample_width * theme.scale)
    sample.setFixedHeight(metrics.height())
    return sample
