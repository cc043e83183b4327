"""Points too many to draw one by one, as an image that is darker where more of them overlap."""

import math
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from engine.base.arrays import Floats, Ints

from .frame import Frame, placed

ROWS_AT_ONCE = 65_536
_DOTS_IN_VIEW = 45_000  # a dot covers the same share of any view, so that a figure is as dark as the screen
_MOST_PIXELS = 6_000_000
_FAINTEST = 0.45  # so that a lone outlier still shows


def density_image(x: Floats, y: Floats, frame: Frame, colour: QColor) -> Any:
    """RGBA bytes, from the top row. Each point is a round dot, drawn at the device's own resolution."""
    ratio = min(frame.ratio, math.sqrt(_MOST_PIXELS / (frame.width * frame.height)))
    columns, rows = max(1, round(frame.width * ratio)), max(1, round(frame.height * ratio))
    counts = _dotted(_counts(x, y, frame, columns, rows), math.sqrt(columns * rows / _DOTS_IN_VIEW))
    most = max(int(counts.max()), 2)
    shades = np.append(0, _FAINTEST + (1 - _FAINTEST) * np.log(np.arange(1, most + 1)) / np.log(most))
    palette = np.empty((len(shades), 4), np.uint8)
    palette[:, :3], palette[:, 3] = (colour.red(), colour.green(), colour.blue()), 255 * shades
    return palette.view(np.uint32).take(counts)[..., None].view(np.uint8)


def _counts(x: Floats, y: Floats, frame: Frame, columns: int, rows: int) -> Ints:
    cells = np.empty(len(x), np.int32)
    for start in range(0, len(x), ROWS_AT_ONCE):
        chunk = slice(start, start + ROWS_AT_ONCE)
        # A border of one cell catches everything outside the view.
        across = (placed(x[chunk], frame.log_x, frame.zero) - frame.left) * (columns / (frame.right - frame.left)) + 1
        down = (frame.top - placed(y[chunk], frame.log_y)) * (rows / (frame.top - frame.bottom)) + 1
        across, down = np.fmax(np.fmin(across, columns + 1), 0), np.fmax(np.fmin(down, rows + 1), 0)
        cells[chunk] = down.astype(np.int32) * (columns + 2) + across.astype(np.int32)
    return np.bincount(cells, minlength=(rows + 2) * (columns + 2)).reshape(rows + 2, -1)[1:-1, 1:-1]


def _dotted(counts: Ints, side: float) -> Ints:
    """How many points lie within a disc around each pixel. The disc has the area of a square of that side."""
    reach, (rows, columns) = math.ceil(side), counts.shape
    offsets = np.arange(-reach, reach + 1) - 0.01  # which breaks ties, always the same way
    distances = np.hypot(offsets[:, None], offsets)
    disc = distances <= np.sort(distances, axis=None)[max(4, round(side**2)) - 1]
    sums = np.pad(counts.astype(np.int32), ((reach, reach), (reach + 1, reach))).cumsum(axis=1, dtype=np.int32)
    dotted = np.zeros((rows, columns), np.int32)
    for down in np.flatnonzero(disc.any(axis=1)):
        first, last = np.flatnonzero(disc[down])[[0, -1]]
        dotted += sums[down : down + rows, last + 1 : last + 1 + columns]
        dotted -= sums[down : down + rows, first : first + columns]
    return dotted
