"""Lines, areas and text for a plot. Colours are theme roles; sizes are pixels at scale 1."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPen

from engine.base.arrays import Floats
from engine.project.figure_style import Pattern

from ..widgets.theme import Theme
from .frame import Frame, Layer
from .items import NO_PEN, BandItem, BarsItem, BoxItem, Canvas, CurveItem, PolygonsItem, SegmentsItem, WordsItem
from .lettering import metrics_of, wrapped

PATTERNS = {
    "solid": Qt.PenStyle.SolidLine,
    "dashed": Qt.PenStyle.DashLine,
    "dotted": Qt.PenStyle.DotLine,
    "dash-dot": Qt.PenStyle.DashDotLine,
}
_DEEPER = 135  # per cent
_CAP = 7
_THINNINGS, _FEW_CORNERS, _UNSEEN = 3, 200, 0.03  # each thinning moves a line by this many pixels at most


class Lines(Struct, frozen=True, eq=False):
    """`y` is (points,), or (lines, points) for many lines. NaN breaks a line. Width 0 is a fast hairline."""

    x: Floats
    y: Floats
    role: str
    width: float = 2.0
    opacity: float = 1.0
    dashed: bool = False
    deep: bool = False  # a stronger shade, to stand out from a crowd of points in its own colour
    pattern: Pattern | None = None  # a figure's choice, in place of `dashed`

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        across, down = frame.across(self.x), frame.down(self.y)
        if down.ndim == 1:
            canvas.take(CurveItem).trace(*_thinned(across, down), self._pen(theme))
            return
        ended = np.column_stack([down, np.full(len(down), np.nan)])
        canvas.take(SegmentsItem).trace(np.tile(np.append(across, np.nan), len(down)), ended.ravel(), self._pen(theme))

    def _pen(self, theme: Theme) -> QPen:
        pen = theme.pen(self.role, self.width, self.opacity, self.dashed)
        if self.pattern:
            pen.setStyle(PATTERNS[self.pattern])
        if self.deep:
            pen.setColor(pen.color().lighter(_DEEPER) if theme.dark else pen.color().darker(_DEEPER))
        return pen


def _thinned(across: Floats, down: Floats) -> tuple[Floats, Floats]:
    """Without the corners that no eye could see, since Qt's time to outline a thick line grows with their number."""
    points = across + 1j * down
    for _ in range(_THINNINGS):
        if len(points) <= _FEW_CORNERS:
            break
        before, after = points[1:-1:2] - points[:-2:2], points[2::2] - points[1:-1:2]
        turns, kept = before.conj() * after, np.full(len(points), True)
        kept[1:-1:2] = ~((np.abs(turns.imag) <= _UNSEEN * np.abs(before + after)) & (turns.real >= 0))
        points = points[kept]
    return (across, down) if len(points) == len(across) else (points.real, points.imag)


class Band(Struct, frozen=True, eq=False):
    x: Floats
    low: Floats
    high: Floats
    role: str
    opacity: float = 0.18

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        edges = frame.across(self.x), frame.down(self.low), frame.down(self.high)
        canvas.take(BandItem).fill(*edges, theme.colour(self.role, self.opacity))


class Area(Struct, frozen=True, eq=False):
    """Filled polygons, parted by NaN. Where they overlap, the colour is darker."""

    x: Floats
    y: Floats
    role: str
    opacity: float = 0.2
    outline: bool = False

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        corners = np.column_stack([frame.across(self.x), frame.down(self.y)])
        colour, pen = theme.colour(self.role, self.opacity), theme.pen(self.role, 0) if self.outline else NO_PEN
        for part in np.split(corners, np.flatnonzero(np.isnan(corners).any(axis=1))):
            if len(polygon := part[~np.isnan(part).any(axis=1)]):
                across, down = np.vstack([polygon, polygon[0]]).T
                canvas.take(PolygonsItem).fill(across, down, colour, pen)


class Sticks(Struct, frozen=True, eq=False):
    """Vertical lines from `start` to `end`. An infinite end reaches the edge of the view."""

    x: Floats
    start: Floats
    end: Floats
    role: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        ends = np.column_stack([frame.down(self.start), frame.down(self.end)]).clip(-1, frame.height + 1)
        pen = theme.pen(self.role, self.width, self.opacity, self.dashed)
        canvas.take(SegmentsItem).trace(np.repeat(frame.across(self.x), 2), ends.ravel(), pen, "pairs")


class ErrorBars(Struct, frozen=True, eq=False):
    """Capped bars through points, up and down, sideways, or both. The ends are values, not distances; NaN is no bar."""

    x: Floats
    y: Floats
    role: str
    y_low: Floats | None = None
    y_high: Floats | None = None
    x_low: Floats | None = None
    x_high: Floats | None = None
    width: float = 1.3
    opacity: float = 1.0

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        across, down = frame.across(self.x), frame.down(self.y)
        reaches = []
        if self.y_low is not None and self.y_high is not None:  # pixels run down, so the item's top is the low end
            reaches.append({"top": frame.down(self.y_low) - down, "bottom": down - frame.down(self.y_high)})
        if self.x_low is not None and self.x_high is not None:
            reaches.append({"left": across - frame.across(self.x_low), "right": frame.across(self.x_high) - across})
        pen = theme.pen(self.role, self.width, self.opacity)
        for reach in reaches:
            drawn = np.isfinite(across + down + sum(reach.values()))
            if drawn.any():
                sides = dict.fromkeys(("top", "bottom", "left", "right")) | {side: reach[side][drawn] for side in reach}
                canvas.take(BarsItem).setData(x=across[drawn], y=down[drawn], beam=_CAP * theme.scale, pen=pen, **sides)


class Box(Struct, frozen=True):
    """A filled rectangle. By default it spans the view's height. Give it a key: it has no label to cover data."""

    left: float
    right: float
    role: str
    opacity: float = 1.0
    bottom: float = -np.inf
    top: float = np.inf

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        area = QRectF(frame.pixel(self.left, self.top), frame.pixel(self.right, self.bottom)).normalized()
        canvas.take(BoxItem).fill(area & frame.area, theme.colour(self.role, self.opacity))


class Label(Struct, frozen=True):
    """Plain text centred `lift` line heights above a point (below, if negative), and kept inside the view."""

    x: float
    y: float
    text: str
    role: str = "text"
    lift: float = 1.0
    bold: bool = False

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        metrics = metrics_of(theme, bold=self.bold)
        area = QRectF(QPointF(), metrics.size(0, self.text)).adjusted(-2, 0, 2, 0)
        area.moveCenter(frame.pixel(self.x, self.y) - QPointF(0, self.lift * metrics.height()))
        area.moveTo(
            max(0, min(area.x(), frame.width - area.width())), max(0, min(area.y(), frame.height - area.height()))
        )
        canvas.take(BoxItem).fill(area, theme.colour("background", 0.75))
        corner = area.topLeft() + QPointF(2, 0)
        canvas.take(WordsItem).write(corner, self.text, theme.font(bold=self.bold), theme.colour(self.role))


class Explanation(Struct, frozen=True):
    """Text in the middle of the view."""

    text: str

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        metrics = metrics_of(theme, 1.1)
        lines = wrapped(self.text, metrics, 0.8 * frame.width, max(1, int(frame.height / metrics.height())))
        for index, line in enumerate(lines):
            offset = QPointF(-metrics.horizontalAdvance(line) / 2, (index - len(lines) / 2) * metrics.height())
            canvas.take(WordsItem).write(frame.area.center() + offset, line, theme.font(1.1), theme.colour("muted"))


class InView:
    """Layers made for the visible range, such as a curve that must follow panning and zooming."""

    def __init__(self, make: Callable[[Frame], list[Layer]]) -> None:
        self._make = make
        self._made: tuple[Frame, list[Layer]] | None = None

    def layers(self, frame: Frame) -> list[Layer]:
        made = self._made  # a worker may ask for another frame's meanwhile
        if made is None or made[0] != frame:
            self._made = made = frame, self._make(frame)
        return made[1]

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        for layer in self.layers(frame):
            layer.draw(canvas, frame, theme)


def flattened(layers: Sequence[Layer], frame: Frame) -> list[Layer]:
    """With those that depend on the view worked out."""
    return [
        one for each in layers for one in (flattened(each.layers(frame), frame) if isinstance(each, InView) else [each])
    ]
