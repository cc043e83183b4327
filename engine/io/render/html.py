"""A document as one web page. The PDF is set from it too, by a typesetter that knows only simple HTML and CSS."""

from base64 import b64encode

from ..templating import filled
from .document import MOST_LISTED, Document


def as_html(document: Document, paged: bool = False) -> str:
    return filled("report.html", document=document, paged=paged, most=MOST_LISTED, kind=_kind, encoded=_encoded)


def _kind(part: object) -> str:
    return type(part).__name__


def _encoded(png: bytes) -> str:
    return b64encode(png).decode()
