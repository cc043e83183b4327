"""A document for Word, in its own styles, so that it can be edited and restyled."""

import math
import re
from html import unescape
from io import BytesIO
from typing import TYPE_CHECKING

from ...base.wording import counted
from ...sections.parts import Bullets, Grid, Maths, Part, Picture, Words
from .document import MOST_LISTED, Document

if TYPE_CHECKING:
    from docx.document import Document as Docx
    from docx.text.paragraph import Paragraph

_WIDTH_MM, _MARGIN_MM = 160, 1.2  # of the text, and on each side of a cell
_TABLE_POINTS, _FEWEST_POINTS = 9.0, 6.0
_MM_A_POINT = 0.245  # a bold digit's width in the widest font that a reader's program may put in place of ours
_MOST_KEPT_WHOLE = 25  # rows of a table that is not parted over two pages
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML cannot hold these


def as_word(document: Document) -> bytes:
    import docx
    from docx.shared import Mm, Pt, RGBColor

    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = Mm(210), Mm(297), Mm(25), Mm(25)
    file.styles["Subtle Emphasis"].font.color.rgb = RGBColor(0x5D, 0x66, 0x72)  # Word's own is too faint to read
    file.styles["Normal"].font.name, file.styles["Normal"].font.size = "Calibri", Pt(10.5)
    file.core_properties.title, file.core_properties.author, file.core_properties.comments = (
        _clean(document.title)[:255],
        "",
        "",
    )
    file.add_heading(_clean(document.title), 0)
    file.add_paragraph(_clean(document.subtitle), "Subtitle")
    for chapter in document.chapters:
        if chapter.title:
            file.add_heading(_clean(chapter.title), 1)
        for section in chapter.sections:
            file.add_heading(_clean(section.title), 2 if chapter.title else 1)
            for part in section.parts:
                _add(file, part)
    file.save(content := BytesIO())
    return content.getvalue()


def _add(file: "Docx", part: Part) -> None:
    from docx.shared import Mm

    match part:
        case Words(text, "note"):
            _note(file, text)
        case Words(text, tone):
            file.add_paragraph().add_run(_clean(text)).bold = tone == "lead"
        case Bullets(items):
            for item in items:
                file.add_paragraph(_clean(item), "List Bullet")
        case Maths(_, markup):
            _maths(file.add_paragraph(), markup)
        case Picture(_, caption, png) if png:
            paragraph = file.add_paragraph()
            paragraph.add_run().add_picture(BytesIO(png), width=Mm(_WIDTH_MM))
            paragraph.paragraph_format.keep_with_next = True
            _note(file, caption)
        case Grid():
            _table(file, part)


def _note(file: "Docx", text: str) -> None:
    file.add_paragraph().add_run(_clean(text), "Subtle Emphasis")


def _maths(paragraph: "Paragraph", markup: str) -> None:
    """The equation's HTML has only tags that are ours, since users' names are escaped in it."""
    inside: set[str] = set()
    for closes, tag, text in re.findall(r"<(/?)(\w+)[^>]*>|([^<]+)", markup):
        if text:
            font = paragraph.add_run(_clean(unescape(text))).font
            font.italic, font.bold = "i" in inside, "b" in inside
            if "sup" in inside:  # the two are one attribute, which setting either overwrites
                font.superscript = True
            elif "sub" in inside:
                font.subscript = True
        elif tag == "br":
            paragraph.add_run().add_break()
        else:
            inside = inside - {tag} if closes else inside | {tag}


def _table(file: "Docx", grid: Grid) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement, parse_xml
    from docx.oxml.ns import nsdecls, qn
    from docx.shared import Mm, Pt

    rows = grid.shown(MOST_LISTED)
    table = file.add_table(len(rows), len(grid.fields), "Light List Accent 1")
    table.autofit = False
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on each page
    margins = "".join(f'<w:{side} w:w="{Mm(_MARGIN_MM).twips}" w:type="dxa"/>' for side in ("left", "right"))
    look = table._tbl.tblPr.find(qn("w:tblLook"))  # the schema puts it last
    look.addprevious(parse_xml(f"<w:tblCellMar {nsdecls('w')}>{margins}</w:tblCellMar>"))
    points, widths = _measured(grid, rows)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    for at, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        for cell, text, field, width in zip(row.cells, texts, grid.fields, widths, strict=True):
            paragraph, cell.width = cell.paragraphs[0], Mm(width)
            run = paragraph.add_run(_clean(text))
            run.font.size, run.bold = Pt(points), at == 0 or at - 1 == grid.marked
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if field.column.kind == "number" else None
            paragraph.paragraph_format.keep_with_next = at == 0 or (at < len(rows) - 1 <= _MOST_KEPT_WHOLE)
    more = len(grid) - MOST_LISTED
    if more > 0:
        _note(file, f"Not listed: {counted(more, 'more row')}.")
    else:
        file.add_paragraph().paragraph_format.space_after = Pt(0)


def _measured(grid: Grid, rows: list[list[str]]) -> tuple[float, list[float]]:
    """The type's size, and each column's width in millimetres. The type shrinks before a number or word breaks."""
    whole, least = [], []
    for field, (heading, *cells) in zip(grid.fields, zip(*rows, strict=True), strict=True):
        unbroken = cells if field.column.kind == "number" else " ".join(cells).split()
        whole.append(max(map(len, [heading, *cells])))
        least.append(max(map(len, ["0", *heading.split(), *unbroken])))
    room = max(_WIDTH_MM - 2 * _MARGIN_MM * len(least), _WIDTH_MM / 2)
    points = min(max(math.floor(2 * room / (_MM_A_POINT * sum(least))) / 2, _FEWEST_POINTS), _TABLE_POINTS)
    letters = room / (_MM_A_POINT * points)
    share = min(1, max(letters - sum(least), 0) / max(sum(whole) - sum(least), 1))
    widths = [
        2 * _MARGIN_MM + _MM_A_POINT * points * (low + share * (high - low))
        for low, high in zip(least, whole, strict=True)
    ]
    return points, [width * min(1, _WIDTH_MM / sum(widths)) for width in widths]


def _clean(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
