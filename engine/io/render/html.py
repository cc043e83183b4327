"""A document as one web page. The PDF is set from it too, by a typesetter that knows only simple HTML and CSS."""

from base64 import b64encode

from ...sections.parts import Grid
from ..templating import filled
from .document import MOST_LISTED, Document
from .tables import measured, on_a_page

_PAGE_MM, _TABLE_POINTS, _PIXELS_A_MM = 168, 8.25, 96 / 25.4


def as_html(document: Document, paged: bool = False) -> str:
    helpers = {"kind": _kind, "encoded": _encoded, "height": _height, "set_out": _set_out, "on_a_page": on_a_page}
    return filled("report.html", document=document, paged=paged, most=MOST_LISTED, **helpers)


def _set_out(grid: Grid, rows: list[list[str]]) -> tuple[int, list[int]]:
    """The type's size and the columns' widths, in pixels. Left to itself, the typesetter breaks words."""
    points, widths = measured(grid, rows, _PAGE_MM, _TABLE_POINTS)
    return int(points * 96 / 72), [round(width * _PIXELS_A_MM) for width in widths]


def _height(png: bytes, width: int) -> int:
    """At this width, from the size in its header."""
    return round(width * int.from_bytes(png[20:24]) / max(int.from_bytes(png[16:20]), 1))


def _kind(part: object) -> str:
    return type(part).__name__


def _encoded(png: bytes) -> str:
    return b64encode(png).decode()
