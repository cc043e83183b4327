"""Analyses as one file, for a reader who does not have Foldlab."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...base.problems import InputError
from ...base.progress import Progress, portion, unreported
from ...project.figure_style import FigureStyle
from ...project.goals import tab_titles, title_of
from ...sections.findings import Findings
from ...sections.parts import Drawing, Forest, Part, Picture, Section
from ...sections.registry import sections_of, topics_for
from ..render.document import Chapter, Document
from ..render.html import as_html
from ..render.word import as_word
from ..render.workbook import as_workbook
from ..save.atomic import write_bytes
from .figures import Press

_STYLE = FigureStyle(height_mm=85, dpi=200, font_points=8)
_RENDERERS: dict[str, Callable[[Document, Press], bytes]] = {
    ".pdf": lambda document, press: press.pdf(as_html(document, paged=True)),
    ".html": lambda document, _: as_html(document).encode(),
    ".htm": lambda document, _: as_html(document).encode(),
    ".docx": lambda document, _: as_word(document),
    ".xlsx": lambda document, _: as_workbook(document),
}


class Contents(Struct, frozen=True):
    """What the user asks of a report. By default it names itself, and holds every section."""

    title: str = ""
    left_out: frozenset[str] = frozenset()  # sections, by key


_EVERYTHING = Contents()


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in _RENDERERS:
        cause = "A report's name must end in .pdf, .docx, .html or .xlsx."
        raise InputError(f"{cause} Give {path.stem}.pdf, for example.")


def write_report(
    path: Path,
    findings: Sequence[Findings],
    press: Press,
    contents: Contents = _EVERYTHING,
    progress: Progress = unreported,
) -> None:
    check_report_name(path)
    pictures = None if path.suffix.lower() == ".xlsx" else press
    save_report(path, report_of(findings, pictures, contents, portion(progress, 0, 0.9)), press, progress)


def save_report(path: Path, document: Document, press: Press, progress: Progress = unreported) -> None:
    content = _RENDERERS[path.suffix.lower()](document, press)
    progress(1)
    write_bytes(path, content)


def report_of(
    findings: Sequence[Findings], press: Press | None, contents: Contents = _EVERYTHING, progress: Progress = unreported
) -> Document:
    """Without a press, it has no pictures."""
    chapters, titles = [], tab_titles([each.analysis.project for each in findings])
    for position, each in enumerate(findings):
        report, analysis = portion(progress, position / len(findings), (position + 1) / len(findings)), each.analysis
        keys = [topic.key for topic in topics_for(analysis) if topic.key not in contents.left_out]
        sections = sections_of(each, keys, portion(report, 0, 0.5))
        for at, section in enumerate(sections):
            report(0.5 + at / len(sections) / 2)
            sections[at] = _pressed(section, analysis, press) if press else section
        chapters.append(Chapter(titles[position] if len(findings) > 1 else "", sections))
    source = findings[0].analysis.project.source.name
    return Document(contents.title.strip() or title_for(findings), f"A Foldlab report on {source}", chapters)


def title_for(findings: Sequence[Findings]) -> str:
    first = findings[0].analysis
    return title_of(first.project) if len(findings) == 1 else f"{len(findings)} analyses of {first.project.source.name}"


def findings_of(analysis: Analysis, looks: int) -> Findings:
    """With what was guessed when its file was read."""
    return Findings(analysis, looks, other_notices=analysis.project.source.notices)


def _style_of(drawing: Drawing) -> FigureStyle:
    """A few lines need only a strip."""
    return replace(_STYLE, height_mm=20 + 7 * len(drawing.names)) if isinstance(drawing, Forest) else _STYLE


def _pressed(section: Section, analysis: Analysis, press: Press) -> Section:
    def pressed(part: Part) -> Part:
        if isinstance(part, Picture):
            with suppress(InputError):  # it has nothing to show
                subject = part.subject
                png = (
                    press.figure(analysis, subject, "png", _STYLE)
                    if isinstance(subject, str)
                    else press.drawing(subject, _style_of(subject))
                )
                return replace(part, png=png)
        return part

    return replace(section, parts=list(map(pressed, section.parts)))
