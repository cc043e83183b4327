"""Measuring and wrapping a plot's text. All of it is plain text."""

import html
from collections.abc import Sequence
from functools import lru_cache
from threading import get_ident

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from ..widgets.theme import Theme


def metrics_of(theme: Theme, size: float = 1.0, bold: bool = False) -> QFontMetricsF:
    return _metrics(theme, size, bold, get_ident())


@lru_cache(maxsize=64)
def _metrics(theme: Theme, size: float, bold: bool, thread: int) -> QFontMetricsF:
    """A font's measurements belong to the thread that asked for them."""
    return QFontMetricsF(theme.font(size, bold))


def wrapped(text: str, metrics: QFontMetricsF, width: float, most_lines: int) -> list[str]:
    """What is still too long loses its middle, so that a unit at its end is kept."""
    if metrics.horizontalAdvance(text := " ".join(text.split())) <= width:
        return [text] if text else []
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most_lines or metrics.horizontalAdvance(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, width + 1) for line in lines]


def as_html(lines: Sequence[str]) -> str:
    """pyqtgraph's labels are HTML, where "p<0.05" would read as "p"."""
    return "<br>".join(map(html.escape, lines))
