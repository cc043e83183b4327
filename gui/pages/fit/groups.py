"""Whether the groups differ, under the fit plot: the three forms, and each group's parameters."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.measure.groups import FORMS, groups_of
from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.io.export.clipboard import Block, copied
from engine.project import edits
from engine.sections.groups import forms_grid, group_sentences
from engine.sections.parts import Grid
from engine.sections.terms import terms_grid

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import Text, button, heading, quietly
from ...widgets.layouts import Slot, column, filling, row
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.theme import GAP, TIGHT

_FORMS_LINES = 15  # that table's width, in line heights


class GroupsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._asked = document, object()
        self._runner = Runner(self)
        self.finding = Text(bold=True)
        self.forms = Sheet("Forms", "How the groups may differ. Choose a row to fit that form.")
        self.forms.setSelectionBehavior(Sheet.SelectionBehavior.SelectRows)
        self.forms.setSelectionMode(Sheet.SelectionMode.SingleSelection)
        self.forms.setFixedWidth(_FORMS_LINES * self.fontMetrics().height())
        self.forms.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.forms.selectionModel().selectionChanged.connect(self._choose_form)
        self.levels = Sheet("Each group", "The chosen form's coefficients, with 95% intervals. Ctrl+C copies.")
        for table in (self.forms, self.levels):
            table.horizontalHeader().setStretchLastSection(True)
            table.copy_requested.connect(_copy)
        tip = "Copy both tables, to paste in Word or Excel."
        self.copy_button = button("Copy", tip, lambda: _copy(self.forms.block(), self.levels.block()))
        self.copy_button.setAccessibleName("Copy the groups")
        titles = row(heading("Groups"), filling(Slot(2, self.finding)), self.copy_button)
        titles.setContentsMargins(GAP, TIGHT, TIGHT, 0)
        titles.setFixedHeight(titles.sizeHint().height())
        column(titles, row(self.forms, self.levels), holder=self, spacing=TIGHT)
        document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis = self._document.analysis
        self.setEnabled(self._document.problem is None)
        subject = analysis and analysis.project.group and analysis.model_key
        if analysis and subject and subject != self._asked:
            self._runner.submit(partial(_compared, analysis), self._show, self._refused)
        elif not subject and self._asked:
            self._runner.cancel()
            self._refused(InputError("Comparing the groups…"))
        self._asked = subject

    def _show(self, compared: tuple[str, Grid, Grid | None] | None) -> None:
        if compared and (grouping := self._document.project.recipe.grouping):
            finding, forms, terms = compared
            self.finding.say(finding)
            self.forms.show_grid(forms)
            self.levels.show_grid(terms) if terms else self.levels.explain("This model has no coefficients.")
            with quietly(self.forms.selectionModel()):
                self.forms.selectRow(FORMS.index(grouping))

    def _refused(self, problem: InputError) -> None:
        self.finding.say(str(problem))
        for table in (self.forms, self.levels):
            table.explain("")

    def _choose_form(self) -> None:
        project = self._document.project
        for index in self.forms.selectionModel().selectedRows() if project.group else ():
            self._document.edit(edits.with_model(project, grouping=FORMS[index.row()]), "choice of form")


def _compared(analysis: Analysis, progress: Progress) -> tuple[str, Grid, Grid | None] | None:
    if (groups := groups_of(analysis, progress)) is None:
        return None
    terms = terms_grid(analysis.model, analysis.unit) if analysis.model.terms else None
    return " ".join(group_sentences(analysis, groups)), forms_grid(analysis, groups), terms


def _copy(*blocks: Block) -> None:
    put_on_clipboard(copied(blocks))
