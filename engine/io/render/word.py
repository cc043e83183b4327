"""A document for Word, in its own styles, so that it can be edited and restyled."""

import re
from html import unescape
from io import BytesIO
from typing import TYPE_CHECKING

from ...base.wording import counted
from ...sections.parts import Bullets, Grid, Maths, Part, Picture, Words
from .document import MOST_LISTED, Document
from .tables import MARGIN_MM, measured, on_a_page

if TYPE_CHECKING:
    from docx.document import Document as Docx
    from docx.table import _Cell
    from docx.text.paragraph import Paragraph

_WIDTH_MM, _TABLE_POINTS = 160, 9.0
_MOST_KEPT_WHOLE = 40  # rows of a table that is not parted over two pages
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML cannot hold these
_P_VALUE = re.compile(r"\bp ([=<]) (?=\d)")  # which no line should break


def as_word(document: Document) -> bytes:
    import docx
    from docx.shared import Mm, Pt, RGBColor

    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = Mm(210), Mm(297), Mm(25), Mm(25)
    file.styles["Subtle Emphasis"].font.color.rgb = RGBColor(0x5D, 0x66, 0x72)  # Word's own is too faint to read
    file.styles["Subtle Emphasis"].font.size = Pt(_TABLE_POINTS)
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
            for before, part in zip([None, *section.parts], section.parts, strict=False):
                if isinstance(before, Words) and before.tone == "plain" and isinstance(part, Maths | Grid):
                    file.paragraphs[-1].paragraph_format.keep_with_next = True  # it introduces what follows
                for piece in on_a_page(part):
                    _add(file, piece)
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
    """As journals set one: rules above and below the headings and at the foot, and no others."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement, parse_xml
    from docx.oxml.ns import nsdecls, qn
    from docx.shared import Mm, Pt

    rows = grid.shown(MOST_LISTED)
    table = file.add_table(len(rows), len(grid.fields))
    table.autofit = False
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # repeated on each page
    margins = "".join(f'<w:{side} w:w="{Mm(MARGIN_MM).twips}" w:type="dxa"/>' for side in ("left", "right"))
    look = table._tbl.tblPr.find(qn("w:tblLook"))  # the schema puts it last
    look.addprevious(parse_xml(f"<w:tblCellMar {nsdecls('w')}>{margins}</w:tblCellMar>"))
    points, widths = measured(grid, rows, _WIDTH_MM, _TABLE_POINTS)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    last = len(rows) - 1
    for at, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        rules = {"top": at == 0, "bottom": at in (0, len(grid) - grid.footer, last)}
        for cell, text, field, width in zip(row.cells, texts, grid.fields, widths, strict=True):
            paragraph, cell.width = cell.paragraphs[0], Mm(width)
            run = paragraph.add_run(_clean(text))
            run.font.size, run.bold = Pt(points), at == 0 or at - 1 == grid.marked
            if field.centred:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            elif field.column.kind == "number":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            form = paragraph.paragraph_format
            form.space_before, form.space_after, form.line_spacing = Pt(1.5), Pt(1.5), 1
            form.keep_with_next = at == 0 or (at < last <= _MOST_KEPT_WHOLE)
            if field in grid.after_numbers:
                form.left_indent = Mm(MARGIN_MM)
            _rule(cell, [side for side, is_ruled in rules.items() if is_ruled])
    more = len(grid) - MOST_LISTED
    if more > 0:
        _note(file, f"Not listed: {counted(more, 'more row')}.")
    else:
        gap = file.add_paragraph().paragraph_format
        gap.space_after, gap.line_spacing = Pt(0), Pt(6)


def _rule(cell: "_Cell", sides: list[str]) -> None:
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    if lines := "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides):
        cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>"))


def _clean(text: str) -> str:
    return _P_VALUE.sub("p\u00a0\\1\u00a0", _UNPRINTABLE.sub(" ", text))
