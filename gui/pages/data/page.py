"""The Data page: is my table right?"""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QMenu

from engine.base.problems import InputError
from engine.base.progress import Progress
from engine.base.wording import counted
from engine.data.table import Table
from engine.io.read.later_files import arrival_of, read_for_project
from engine.io.read.outcome import Reading
from engine.project.arrivals import with_appended, with_replaced
from engine.project.opening import as_it_lies
from engine.project.project import Project
from engine.project.sheet import is_typed
from engine.project.stacking import stacking_text

from ...files.later_file import LaterFile
from ...state.document import Document
from ...widgets.controls import Line, action, menu_button, search_box
from ...widgets.layouts import Card, column, filling, row
from ...widgets.messages import Floating, Message
from ...widgets.popover import Popover
from ...widgets.task import Task
from ...widgets.theme import GAP, TIGHT, Appearance
from ..fit.flags import InputFlags
from ..page import Page
from .column_panel import ColumnPanel
from .formula_forms import ComputedForm, FilterForm
from .row_forms import ExcludeForm, StackForm
from .steps_panel import StepsPanel
from .table import RowTable

_SIDE_LINES, _FORM_LINES = 21, 38  # widths, in line heights


class DataPage(Page):
    def __init__(self, document: Document, appearance: Appearance, flags: InputFlags) -> None:
        super().__init__(document, appearance)
        tip = "Type a word, number or date to list the rows that hold it, or a column's name to go there."
        self.search = search_box("Search", tip)
        self.filter, self.computed = FilterForm(document, appearance), ComputedForm(document, appearance)
        self.stack, self.exclude = StackForm(document, appearance), ExcludeForm(document)
        tip = "Use only the rows that meet a condition."
        self.filter_button = Popover("Filter", "Filter", tip, self.filter, "filter", _FORM_LINES)
        tip = "Work out a column from others, such as a ratio."
        self.computed_button = Popover("New column", "New column", tip, self.computed, "add", _FORM_LINES)
        tip = "Wide to long: make one column of several that were typed side by side."
        self.stack_button = Popover("Stack", "Stack columns", tip, self.stack)
        tip = "Leave the selected rows out of the fit, and say why."
        self.exclude_button = Popover("Exclude", "Exclude rows", tip, self.exclude, "close")
        self.update_menu = QMenu(self, toolTipsVisible=True)
        tip = "Use a newer file in this one's place, and keep every setting."
        action(self.update_menu, "&Replace the Data…", tip, "", partial(self.ask_for_file, False))
        tip = "Add another file's rows below these."
        action(self.update_menu, "&Append Rows…", tip, "", partial(self.ask_for_file, True))
        self.update_button = menu_button("Update", "Replace the data, or append to it.", self.update_menu, "open")
        self.table, self.count = RowTable(document, appearance, flags), Line(muted=True)
        self.column, self.steps = ColumnPanel(document, flags), StepsPanel(document)
        self.task, self.message = Task("Reading"), Message(appearance, "validation", wide=True)
        self.later_file = LaterFile(document, self, self.task.runner.submit, self._refuse)
        self._laid_out: Table | None = None
        self._lay_out()
        self._connect()
        self._refresh()

    def ask_for_file(self, append: bool) -> None:
        title = "Append rows" if append else "Replace the data"
        self.later_file.ask(title, read_for_project, partial(self._update, append))

    def start_a_row(self) -> None:
        self.search.clear()
        self.table.start_a_row()

    def hideEvent(self, event: QHideEvent) -> None:
        """Replicates or groups that were typed side by side are put to use once the typing is done."""
        project = self.document.project
        if is_typed(project) and not event.spontaneous() and project.table is not self._laid_out:
            self._laid_out = project.table  # so that Undo holds
            if (stacked := as_it_lies(project)) is not project:
                self.document.edit(stacked, "stacking")
                self.document.reported.emit(f"{stacking_text(stacked)} Undo keeps them apart.")

    def close(self) -> bool:
        self.later_file.close()
        return super().close()

    def _lay_out(self) -> None:
        buttons = self.filter_button, self.computed_button, self.stack_button, self.exclude_button, self.update_button
        foot = row(self.count, None, self.task)
        foot.setFixedHeight(2 * self.fontMetrics().height())  # room for Cancel
        sheet = filling(Card(row(self.search, *buttons), filling(self.table), foot))
        Floating(sheet, self.message)
        side = column(settings := Card(self.column), filling(Card(self.steps)))
        settings.setFixedHeight(settings.sizeHint().height())
        side.setFixedWidth(_SIDE_LINES * self.fontMetrics().height() + TIGHT)
        row(sheet, side, holder=self, margin=GAP)

    def _connect(self) -> None:
        self.search.textChanged.connect(self.table.search)
        self.table.column_chosen.connect(self.column.show_column)
        self.column.shown.connect(self._mark)
        self.computed.done.connect(self._computed)
        self.stack.done.connect(self.stack_button.toggle)
        self.exclude.done.connect(self.exclude_button.toggle)
        for panel in (self.column, self.steps):
            panel.said.connect(self._say)
        for signal in (self.document.paced, self.document.selection_changed, self.table.listed):
            signal.connect(self._refresh)
        for forget in (self.search.clear, self.message.clear, self.task.stop):
            self.document.loaded.connect(forget)

    def _refresh(self) -> None:
        project, selected = self.document.project, len(self.document.selection)
        rows, listed = project.table.row_count - len(project.deleted), len(self.table.rows.order)
        parts = [f"{counted(rows, 'row')} and {counted(len(project.table.columns), 'column')}"]
        parts += [f"{listed:,} found"] * (listed < rows) + [f"{selected:,} selected"] * bool(selected)
        hint = "Type a row, with Tab between cells and Enter at its end. Words in the first row name the columns."
        self.count.setText(hint if is_typed(project) and not rows else "; ".join(parts))
        self.exclude_button.setEnabled(bool(selected))
        self._mark(self.column.current)

    def _mark(self, name: str) -> None:
        self.table.headings.marked = name
        self.table.headings.repaint_all()

    def _computed(self, name: str) -> None:
        self.computed_button.setChecked(False)
        self.table.go_to(name)

    def _say(self, text: str) -> None:
        self.message.say(text, {"Dismiss": self.message.clear})

    def _refuse(self, problem: InputError) -> None:
        self._say(str(problem))

    def _update(self, append: bool, path: Path, reading: Reading) -> None:
        project = self.document.project

        def work(_: Progress) -> tuple[Project, list[str]]:
            return (with_appended if append else with_replaced)(project, arrival_of(project, reading, path.name))

        def done(outcome: tuple[Project, list[str]]) -> None:
            if self.document.project != project:
                self._update(append, path, reading)
                return
            self.document.edit(outcome[0], "appending" if append else "replacing the data")
            opening = f"Appended “{path.name}”." if append else f"The data is now “{path.name}”."
            self._say(" ".join([opening, *(outcome[1] or ["Every column and setting still matches."])]))

        self.task.runner.submit(work, done, self._refuse)
