"""A value over two inputs, as filled contours or a smooth wash of colour."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from msgspec import Struct

from engine.base.arrays import Floats

from ..widgets.theme import Theme
from .frame import Frame, Span, placed, span_of
from .items import Canvas, PictureItem
from .ticks import round_step

# From low to high, on a light ground and on a dark one. Lightness runs one way, and the model's markers show on all.
_COLOURS = (
    ("#fbf7d5", "#c5e5b4", "#74c7bd", "#449fc6", "#4a6fbd"),
    ("#1d2340", "#23487c", "#1f7488", "#3f9679", "#9aa844"),
)
_MOST_BANDS, _SMOOTH_BANDS = 12, 255
_MOST_DOTS = 1500  # along each side


class HeatMap(Struct, frozen=True, eq=False, dict=True):
    """`z` is (len(y), len(x)), at ascending x and y, and NaN is left clear. Its chart gets a colour bar."""

    x: Floats
    y: Floats
    z: Floats
    title: str = ""
    banded: bool = True

    @cached_property
    def edges(self) -> Floats:
        """The values between one colour and the next, with both ends."""
        low, high = span_of(self.z, 0)
        if not self.banded:
            return np.linspace(low, high, _SMOOTH_BANDS + 1)
        step = round_step((high - low) / _MOST_BANDS)
        return step * np.arange(math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6) + 1.0)

    @property
    def span(self) -> Span:
        return float(self.edges[0]), float(self.edges[-1])

    def palette(self, theme: Theme) -> Any:
        """RGBA bytes for each band, from the lowest."""
        return pg.ColorMap(None, _COLOURS[theme.dark]).getLookupTable(nPts=len(self.edges) - 1, alpha=True)

    @cached_property
    def _pictures(self) -> dict[tuple[Frame, Theme], Any]:
        return {}

    def draw(self, canvas: Canvas, frame: Frame, theme: Theme) -> None:
        if (frame, theme) not in self._pictures:
            self._pictures.clear()
            self._pictures[frame, theme] = self._picture(frame, theme)
        canvas.take(PictureItem).cover(frame.area, self._pictures[frame, theme])

    def _picture(self, frame: Frame, theme: Theme) -> Any:
        """Bilinear interpolation at each of the device's dots, so that a contour is smooth on a coarse grid."""
        across = _dots(frame.left, frame.right, frame.width * frame.ratio)
        down = _dots(frame.top, frame.bottom, frame.height * frame.ratio)
        z = _interpolated(self.z.T, placed(self.x, frame.log_x, frame.zero), across)
        z = _interpolated(z.T, placed(self.y, frame.log_y), down)
        palette, (low, high) = self.palette(theme), self.span
        bands = np.clip((z - low) * (len(palette) / (high - low)), 0, len(palette) - 1)
        clear = np.zeros((1, 4), np.uint8)
        return np.vstack([palette, clear]).take(np.nan_to_num(bands, nan=len(palette)).astype(np.uint8), axis=0)


def _dots(start: float, end: float, length: float) -> Floats:
    count = min(max(round(length), 1), _MOST_DOTS)
    return start + (np.arange(count) + 0.5) * (end - start) / count


def _interpolated(rows: Floats, known: Floats, wanted: Floats) -> Floats:
    """Linearly between rows that lie at `known`, and NaN beyond them."""
    places = np.interp(wanted, known, np.arange(len(known)), np.nan, np.nan)
    before = np.nan_to_num(places).astype(int)
    share = (places - before)[:, None]
    return np.asarray((1 - share) * rows[before] + share * rows[np.minimum(before + 1, len(known) - 1)])
