"""A report's title, analyses and sections, with a preview."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QTextBrowser, QWidget

from engine.base.problems import InputError
from engine.base.progress import Progress, portion
from engine.io.export.report import Contents, report_of, title_for
from engine.io.render.document import Document
from engine.io.render.html import as_html
from engine.sections.findings import Findings
from engine.sections.registry import TOPICS

from ...plots.press import QtPress
from ...widgets.controls import Choice, button, checkbox, described, heading, primary_button
from ...widgets.layouts import Scrolling, column, filling, row
from ...widgets.task import Task
from ...widgets.texts import menu_text
from ...widgets.theme import GAP, PAD

FORMATS = {".docx": "Word (.docx)", ".pdf": "PDF", ".html": "Web page", ".xlsx": "Excel (.xlsx): the numbers"}
Gather = Callable[[Progress], list[Findings]]
_SIDE_LINES = 17


class ReportDialog(QDialog):
    """It works out every section once. Ticks then only choose among them."""

    def __init__(
        self,
        analyses: Sequence[str],
        shown: int,
        gather: Gather,
        contents: Contents,
        suffix: str,
        parent: QWidget | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self._whole: Document | None = None
        self.findings: list[Findings] = []
        self._left_out, self._chosen = set(contents.left_out), {shown}
        self.title = described(QLineEdit(contents.title), "Title", "The report's title.")
        self.title.textChanged.connect(self._show)
        self.format = Choice(
            "Format", "Word can be edited. Excel has every digit, one number to a cell.", lambda _: None, FORMATS
        )
        self.format.show_value(suffix)
        self.analyses = [
            checkbox(menu_text(name), "Put this analysis in the report.", partial(self._choose, at))
            for at, name in enumerate(analyses)
        ]
        self.analyses[shown].setChecked(True)
        self.sections: dict[str, QCheckBox] = {}
        for topic in TOPICS:
            self.sections[topic.key] = box = checkbox(
                topic.name, "Put this section in the report.", partial(self._tick, topic.key)
            )
            box.setChecked(topic.key not in self._left_out)
        self.preview = described(QTextBrowser(openLinks=False), "Preview", "The report as it will read.")
        self.preview.setStyleSheet("QTextBrowser { background: white; color: black }")
        self.preview.document().setDocumentMargin(2 * PAD)
        self.task = Task("Writing the report")
        self.save_button = primary_button("Save…", "Choose where to save the report.", self.accept)
        self.save_button.setDefault(True)
        self.save_button.setEnabled(False)
        lists = column(
            analyses_heading := heading("Analyses"), *self.analyses, heading("Sections"), *self.sections.values(), None
        )
        lists.setContentsMargins(GAP, GAP, GAP, GAP)
        side = column(heading("Title"), self.title, heading("Format"), self.format, filling(Scrolling(lists)))
        side.setFixedWidth(_SIDE_LINES * self.fontMetrics().height())
        buttons = row(self.task, None, button("Cancel", "Close without saving.", self.reject), self.save_button)
        column(filling(row(side, self.preview, spacing=PAD)), buttons, holder=self, margin=PAD, spacing=GAP)
        for part in (*self.sections.values(), *([analyses_heading, *self.analyses] if len(analyses) == 1 else [])):
            part.hide()
        self.resize(self.screen().availableSize().boundedTo(QSize(1040, 700)) * 0.95)
        self.finished.connect(self.task.runner.close)
        self.task.cancel_button.clicked.connect(self.reject)
        self.task.start(partial(_whole, gather, QtPress()), self._received, self._refused)

    @property
    def contents(self) -> Contents:
        return Contents(self.title.text(), frozenset(self._left_out))

    @property
    def report(self) -> Document | None:
        """As it is ticked."""
        if self._whole is None or not self._chosen:
            return None
        chapters = [
            replace(
                own,
                title=own.title if len(self._chosen) > 1 else "",
                sections=[each for each in own.sections if each.key not in self._left_out],
            )
            for at, own in enumerate(self._whole.chapters)
            if at in self._chosen
        ]
        named = title_for([self.findings[at] for at in sorted(self._chosen)])
        return replace(self._whole, title=self.title.text().strip() or named, chapters=chapters)

    def _received(self, found: tuple[list[Findings], Document]) -> None:
        self.findings, self._whole = found
        self._show()

    def _refused(self, problem: InputError) -> None:
        self.preview.setPlainText(str(problem))

    def _choose(self, at: int, chosen: bool) -> None:
        self._chosen = self._chosen | {at} if chosen else self._chosen - {at}
        self._show()

    def _tick(self, key: str, ticked: bool) -> None:
        self._left_out = self._left_out - {key} if ticked else self._left_out | {key}
        self._show()

    def _show(self) -> None:
        if self._whole is None:
            return
        report, place = self.report, self.preview.verticalScrollBar().value()
        present = {each.key for at in self._chosen for each in self._whole.chapters[at].sections}
        for key, box in self.sections.items():
            box.setVisible(key in present)
        self.save_button.setEnabled(bool(report and present - self._left_out))
        self.title.setPlaceholderText(report.title if report else "")
        self.preview.setHtml(as_html(report, paged=True) if report else "")
        self.preview.verticalScrollBar().setValue(place)


def _whole(gather: Gather, press: QtPress, progress: Progress) -> list[tuple[list[Findings], Document]]:
    findings = gather(portion(progress, 0, 0.3))
    return [(findings, report_of(findings, press, progress=portion(progress, 0.3, 1)))]
