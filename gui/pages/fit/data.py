"""Where the data comes from, and which columns are used."""

from engine.base.wording import counted, listed
from engine.data.table import Table
from engine.project import edits

from ...state.document import Document
from ...widgets.controls import Choice, Disclosure, Text, button, menu_button
from ...widgets.layouts import row
from ...widgets.texts import column_title
from ...widgets.theme import Appearance
from .generator import GeneratorBox
from .input_list import InputList
from .section import Section

_MOST_NOTES = 20


class DataPanel(Section):
    """The window gives the Open and Examples buttons their actions."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__("Data", "data", document, appearance)
        self.open_button = button(
            "Open…", "Open a CSV file, a workbook or a saved project. You can also drop one here."
        )
        self.examples_button = menu_button(
            "Examples", "Real data, simulated data with a known truth, or a blank canvas."
        )
        self.generator = GeneratorBox(document, appearance)
        self.x_choice = Choice("Input x", "The column to predict from.", self._choose_x)
        self.y_choice = Choice("Target y", "The column to predict. It must hold numbers.", self._choose_y)
        self.input_list = InputList(document)
        self.more_inputs = Disclosure("More", "More inputs", "Predict from several columns at once.", self.input_list)
        self.more_inputs.toggled.connect(self.input_list.refresh)
        self.count = Text(muted=True)
        self.notes = Text()
        tip = "What was guessed or skipped when the file was read."
        self.show_notes = Disclosure("Notes on reading the file", "Notes on reading the file", tip, self.notes)
        self._offered: object = None
        self.lay_out(
            self.heading,
            row(self.open_button, self.examples_button, None),
            self.generator,
            row("x", self.x_choice, self.more_inputs),
            self.input_list,
            row("y", self.y_choice),
            self.problem,
            self.count,
            self.show_notes,
            self.notes,
        )

    def refresh(self) -> None:
        project = self.document.project
        roles = project.source.identity, project.source.name, project.inputs, project.target
        if roles != self._offered:
            self._offered = roles
            self._offer_columns(project.table)
            if self.more_inputs.isChecked():
                self.input_list.refresh()
        self.count.say(self._count())
        notices = project.source.notices
        self.notes.setText("\n\n".join(notice.message for notice in notices[:_MOST_NOTES]))
        self.show_notes.setVisible(bool(notices))
        self.notes.setVisible(bool(notices) and self.show_notes.isChecked())

    def _offer_columns(self, table: Table) -> None:
        project = self.document.project
        titles = {column.name: column_title(column) for column in table.columns}
        self.y_choice.offer(titles)
        self.y_choice.show_value(project.target)
        self.x_choice.offer(titles)
        self.x_choice.setPlaceholderText(counted(len(project.inputs), "input"))
        self.x_choice.show_value(project.inputs[0] if len(project.inputs) == 1 else None)
        if len(table.columns) <= 2 or len(project.inputs) > 1:
            self.more_inputs.setChecked(len(project.inputs) > 1)
        self.more_inputs.setVisible(len(table.columns) > 2)

    def _count(self) -> str:
        if self.document.problem or not self.document.analysis:
            return ""
        usable = self.document.analysis.study.usable
        dropped = f"{usable.dropped:,} dropped: {listed(usable.reasons, 3)}" if usable.dropped else "none dropped"
        return f"{counted(usable.used_count, 'row')} used; {dropped}."

    def _choose_x(self, name: str) -> None:
        self.document.edit(edits.with_inputs(self.document.project, [name]), "choice of x")

    def _choose_y(self, name: str) -> None:
        self.document.edit(edits.with_target(self.document.project, name), "choice of y")
