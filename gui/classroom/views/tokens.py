"""Dots that stand for something, such as a row, and so can fly from one view to another."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.base.arrays import Floats

from ...plots.chart_item import paint_thumbnail
from ...plots.frame import Frame, Layer
from ...plots.items import Canvas
from ...plots.points import Marker, Points
from ...widgets.theme import Appearance, Theme
from .transition import eased, shaded, staggered


class Tokens(Struct, frozen=True, eq=False):
    """With no marker they are not drawn, and only say where others of the same names set off from."""

    names: Sequence[Hashable]
    x: Floats
    y: Floats
    marker: Marker | None = None

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        if self.marker:
            Points(self.x, self.y, self.marker).draw(canvas, frame, theme)


class Spot(NamedTuple):
    """In the pixels of the area that holds the views."""

    across: float
    down: float
    marker: Marker | None


Spots = Mapping[Hashable, Spot]


class Flights:
    """Each view's tokens, on their way from where they were, or else from where another view has them."""

    def __init__(self, before: Sequence[Spots], after: Sequence[Spots]) -> None:
        self._staying: list[tuple[Spot | None, Spot | None]] = []
        self._flying: list[tuple[Spot, Spot, bool]] = []  # and whether it leaves nothing behind
        self.receivers = set[int]()
        for view, (old, new) in enumerate(zip(before, after, strict=True)):
            givers = [state[other] for other in range(len(after)) if other != view for state in (before, after)]
            self._staying += [(spot, None) for name, spot in old.items() if name not in new and spot.marker]
            for name, spot in new.items():
                start = old.get(name) or next((spots[name] for spots in givers if name in spots), None)
                if spot.marker and start and name not in old:
                    self._flying.append((start, spot, not any(name in spots for spots in givers[1::2])))
                    self.receivers.add(view)
                elif spot.marker:
                    self._staying.append((start, spot))

    def __bool__(self) -> bool:
        return bool(self._staying or self._flying)

    def at(self, share: float, flown: float) -> list[Layer]:
        """`flown` is the share of the time for those that change their view."""
        crowds: defaultdict[tuple[Marker | None, float], list[tuple[float, float]]] = defaultdict(list)
        way = float(eased(share))
        for old, new in self._staying:
            if old and new:
                crowds[(new if way >= 0.5 else old).marker, 1].append(_along(old, new, way))
            elif only := old or new:
                crowds[only.marker, way if new else 1 - way].append(only[:2])
        for (old, new, leaves), own in zip(
            self._flying, eased(staggered(flown, len(self._flying))).tolist(), strict=True
        ):
            if own > 0 or leaves:
                crowds[new.marker, 1].append(_along(old, new, own))
        layers = []
        for (marker, shade), places in crowds.items():
            across, down = np.array(places).T
            layers.append(marker and shaded(Points(across, down, marker), shade))
        return [layer for layer in layers if layer]


def _along(old: Spot, new: Spot, share: float) -> tuple[float, float]:
    return old.across + (new.across - old.across) * share, old.down + (new.down - old.down) * share


class Sky(QWidget):
    """It lies over all the views, and shows the tokens while they move."""

    def __init__(self, area: QWidget, appearance: Appearance) -> None:
        super().__init__(area)
        self._area, self._appearance = area, appearance
        self.layers: list[Layer] = []
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_layers(self, layers: list[Layer]) -> None:
        self.layers = layers
        if layers and self.isHidden():
            self.setGeometry(self._area.rect())
            self.raise_()
        self.setVisible(bool(layers))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width(), self.height()
        layers = [Points(each.x, height - each.y, each.marker) for each in self.layers if isinstance(each, Points)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            frame = Frame(0, width, 0, height, width, height)
            paint_thumbnail(painter, frame.area, layers, frame, self._appearance.theme)
