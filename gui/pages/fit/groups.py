"""Whether the groups differ, under the fit plot: a row for each, the three forms, and every parameter."""

from collections.abc import Hashable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.measure.groups import FORMS, groups_of
from engine.base.progress import Progress
from engine.io.export.clipboard import Block, copied
from engine.project import edits
from engine.sections.each_group import EachGroup, each_group_grid, summary_grid
from engine.sections.groups import forms_grid, group_sentences
from engine.sections.parts import Grid
from engine.sections.peaks import Peaks, peaks_grid
from engine.sections.terms import terms_grid

from ...state.document import Document
from ...widgets.controls import Text, button, described, quietly
from ...widgets.layouts import Slot, column, filling, row
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.theme import GAP, TIGHT, Appearance
from ..explain.view import View, Work
from .derive import DeriveChoice
from .sharing import ShareChoice

_FORMS = "Forms and parameters"
_Compared = tuple[str, Grid, dict[str, Grid]]  # the finding, the forms, and the other tables by title


class GroupsPanel(View[_Compared | None]):
    hint_lines = 0

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document, body := QWidget())
        self.finding = Text()
        self.forms = Sheet("Forms", "How the groups may differ. Choose a row to fit that form.")
        self.forms.setSelectionBehavior(Sheet.SelectionBehavior.SelectRows)
        self.forms.setSelectionMode(Sheet.SelectionMode.SingleSelection)
        self.forms.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.forms.selectionModel().selectionChanged.connect(self._choose_form)
        self.levels = Sheet("Each group", "The chosen form's coefficients, with 95% intervals. Ctrl+C copies.")
        self.levels.horizontalHeader().setStretchLastSection(True)
        for table in (self.forms, self.levels):
            table.copy_requested.connect(_copy)
        self._grids: dict[str, Grid] = {}
        self.tabs = described(QTabBar(expanding=False, drawBase=False), "Tables of the groups", "Which table is shown.")
        self.tabs.addTab(_FORMS)
        self.tabs.currentChanged.connect(self._show_tab)
        self.share, self.derive = ShareChoice(document), DeriveChoice(document, appearance)
        self.copy_button = button("Copy", "Copy what is shown, to paste in Word or Excel.", self._copy_shown)
        self.copy_button.setAccessibleName("Copy the groups")
        titles = row(self.tabs, None, self.share, self.derive, self.copy_button, spacing=TIGHT)
        titles.setContentsMargins(0, TIGHT, TIGHT, 0)
        finding = row(filling(Slot(2, self.finding)), self.task, self.again_button)
        finding.setContentsMargins(GAP, 0, GAP, 0)
        for part in (titles, finding):
            part.setFixedHeight(part.sizeHint().height())
        column(titles, row(self.forms, self.levels), finding, holder=body, spacing=TIGHT)
        self.refresh()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.model_key

    def work(self, analysis: Analysis) -> Work[_Compared | None]:
        return lambda progress: [_compared(analysis, progress)]

    def present(self, result: _Compared | None, analysis: Analysis) -> None:
        if result and result[2] is not self._grids and (grouping := analysis.project.recipe.grouping):
            finding, forms, self._grids = result
            self.finding.say(finding)
            self.forms.show_grid(forms)
            self.forms.setFixedWidth(self.forms.horizontalHeader().length() + GAP)
            with quietly(self.forms.selectionModel()):
                self.forms.selectRow(FORMS.index(grouping))
            self._offer_tabs(list(dict.fromkeys([*self._grids, _FORMS])))

    def explain(self, reason: str) -> None:
        self._grids = {}
        self.finding.say(reason)
        for table in (self.forms, self.levels):
            table.explain("")

    def _offer_tabs(self, titles: list[str]) -> None:
        if titles != [self.tabs.tabText(index) for index in range(self.tabs.count())]:
            with quietly(self.tabs):
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for title in titles:
                    self.tabs.addTab(title)
        self._show_tab()

    def _show_tab(self) -> None:
        title = self.tabs.tabText(self.tabs.currentIndex())
        self.forms.setVisible(title == _FORMS)
        if grid := self._grids.get(title):
            self.levels.show_to_the_edge(grid)
        else:
            self.levels.explain("This model has no coefficients.")

    def _copy_shown(self) -> None:
        _copy(*(table.block() for table in (self.forms, self.levels) if table.isVisible()))

    def _choose_form(self) -> None:
        project = self.document.project
        for index in self.forms.selectionModel().selectedRows() if project.group else ():
            self.document.edit(edits.with_model(project, grouping=FORMS[index.row()]), "choice of form")


def _compared(analysis: Analysis, progress: Progress) -> _Compared | None:
    """A curve is read by what it was fitted for, so that table comes first. Lines are read beside their forms."""
    if (groups := groups_of(analysis, progress)) is None:
        return None
    model, grids = analysis.model, {}
    if Peaks().applies(analysis):
        grids["Peaks"] = peaks_grid(analysis)
    if EachGroup().applies(analysis):
        grids["Each group"] = each_group_grid(analysis)
        if summary := summary_grid(analysis):
            grids["Summary"] = summary
    if model.terms:
        terms = {_FORMS: terms_grid(model, analysis.unit)}
        grids = grids | terms if model.predictor.typical.expression else terms | grids
    return " ".join(group_sentences(analysis, groups)), forms_grid(analysis, groups), grids


def _copy(*blocks: Block) -> None:
    put_on_clipboard(copied(blocks))
