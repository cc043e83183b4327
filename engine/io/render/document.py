"""Sections under a title."""

from collections.abc import Sequence

from msgspec import Struct

from ...sections.parts import Section

MOST_LISTED = 400  # rows of a table on a page. A workbook has them all


class Chapter(Struct, frozen=True, eq=False):
    """One analysis. It has a title only where there are several."""

    title: str
    sections: Sequence[Section]


class Document(Struct, frozen=True, eq=False):
    title: str
    subtitle: str
    chapters: Sequence[Chapter]
