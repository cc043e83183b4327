"""Formulas, set by ziamath and drawn as outlines."""

from functools import lru_cache
from xml.etree import ElementTree

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.teaching.lessons.captions import COLOURS
from engine.teaching.lessons.maths import as_text, mathml_of

from ..widgets.theme import Theme

_SET_AT, _ENLARGED = 100, 1.18  # its letters are small for their size, beside the interface's
_INK = "#010203"  # stands for whichever colour is wanted


class Formula(Struct, frozen=True):
    """Its origin is at the left end of the baseline."""

    svg: str = ""
    width: float = 0
    ascent: float = 0
    descent: float = 0

    @property
    def height(self) -> float:
        return self.ascent + self.descent

    def draw(self, painter: QPainter, origin: QPointF, theme: Theme, role: str = "text") -> None:
        """`role` colours whatever names no colour of its own."""
        if self.svg:
            area = QRectF(origin.x(), origin.y() - self.ascent, self.width, self.height)
            _renderer(self.svg, role, theme.dark).render(painter, area)


def typeset(latex: str, pixels: float, inline: bool = False) -> Formula:
    """`latex` has been checked. `pixels` is the size of the text around it."""
    found, scale = _set(latex, inline), pixels * _ENLARGED / _SET_AT
    return Formula(found.svg, found.width * scale, found.ascent * scale, found.descent * scale)


@lru_cache(maxsize=1024)
def _set(latex: str, inline: bool) -> Formula:
    from ziamath.config import config  # it is slow to import
    from ziamath.zmath import Math

    config.svg2, config.math.color = False, _INK  # Qt cannot draw SVG 2's symbols
    try:
        drawing = Math(mathml_of(latex, inline), size=_SET_AT).svgxml()
    except Exception:  # MathML that it cannot lay out fails in many ways, and must not end a talk
        drawing = Math(mathml_of(as_text(latex[:80])), size=_SET_AT).svgxml()
    _, top, width, height = map(float, drawing.attrib["viewBox"].split())
    return Formula(ElementTree.tostring(drawing, "unicode"), width, -top, height + top)


@lru_cache(maxsize=256)
def _renderer(svg: str, role: str, dark: bool) -> QSvgRenderer:
    theme = Theme(dark)
    for name, own in ((_INK, role), *zip(COLOURS, COLOURS, strict=True)):
        svg = svg.replace(f'"{name}"', f'"{theme.colour(own).name()}"')
    return QSvgRenderer(svg.encode())
