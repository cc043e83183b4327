"""A filter and a computed column, each made from drop-downs. The formula is shown, and can also be typed."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from engine.analysis.column_shape import shape_of
from engine.analysis.seal.row_roles import RowRoles
from engine.base.problems import InputError
from engine.data.formulas import builders
from engine.data.formulas.rows import computed_column, rows_meeting
from engine.data.table import Column, Table
from engine.io.read.cells import parse_cell
from engine.project import columns

from ...state.document import Document
from ...widgets.controls import Choice, Line, button, described, primary_button
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, field, keep_place, row
from ...widgets.messages import Message
from ...widgets.theme import Appearance

_MOST_LEVELS = 1000


class _Form(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        document.paced.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def _offer_columns(self, choice: Choice, table: Table) -> Column:
        """Returns the one that is chosen."""
        choice.keep_among({each.name: each.name for each in table.columns})
        return table.column(choice.value)


class FilterForm(_Form):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document)
        self._offered: Column | None = None
        self.column = Choice("Column to test", "The column that decides which rows are kept.", lambda _: self.refresh())
        self.test = Choice("Test", "What must hold for a row to be kept.", lambda _: self.refresh())
        self.value = described(QComboBox(editable=True), "Value", "Choose a level, or type a number or a date.")
        self.value.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.value.setMinimumContentsLength(18)
        self.keep = primary_button("Keep only these", "Use only rows that meet this too.", lambda: self._add("and"))
        self.also = button("Keep these as well", "Bring back the rows that meet this.", lambda: self._add("or"))
        self.clear = button("Clear", "Use every row again.", lambda: self._set(""))
        tip = 'The whole filter, such as species = "Adelie" and mass > 3000.'
        self.formula = FormulaEdit("Filter", tip, lambda text: self._set(text, "filter"), appearance)
        self.formula.line.editingFinished.connect(document.end_gesture)
        self.count, self.mistake = Line(muted=True), Message(appearance)
        keep_place(self.value)
        buttons = row(self.keep, self.also, None, self.clear)
        column(row(self.column, self.test, self.value), buttons, self.count, self.formula, self.mistake, holder=self)

    def refresh(self) -> None:
        project = self.document.project
        chosen = self._offer_columns(self.column, project.table)
        self.test.keep_among(builders.TESTS[chosen.kind])
        self.value.setVisible(builders.needs_value(self.test.value))
        if chosen is not self._offered:
            self._offered = chosen
            self.value.clear()
            self.value.addItems(sorted(chosen.levels[:_MOST_LEVELS], key=str.casefold))
        for control in (self.also, self.clear):
            control.setEnabled(bool(project.filter))
        self.formula.show_value(project.filter)
        rows = project.table.row_count
        kept = int(rows_meeting(project.filter, project.table).sum()) if project.filter else rows
        self.count.setText(f"{kept:,} of {rows:,} rows are kept. Or type the filter:")

    def _add(self, joiner: str) -> None:
        project, test, value = self.document.project, self.test.value, self.value.currentText()
        chosen = project.table.column(self.column.value)
        try:
            if builders.needs_value(test) and chosen.kind != "category":
                value = chosen.text(parse_cell(chosen, value))
            if builders.needs_value(test) and not value:
                raise InputError("There is no value to compare with. Choose or type one.")
            self._set(builders.joined(project.filter, builders.condition_text(chosen, test, value), joiner))
        except InputError as error:
            self.mistake.say(str(error))

    def _set(self, text: str, gesture: str | None = None) -> None:
        self.document.edit(columns.with_filter(self.document.project, text), "filter", gesture)
        self.mistake.clear()


class ComputedForm(_Form):
    done = Signal(str)  # the column's name

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(document)
        self.first = Choice("First column", "The column to start from.", self._build)
        self.operation = Choice("Operation", "What to do with it.", self._build)
        self.second = Choice("Second column", "The other column.", self._build)
        tip = "It reads only the cells of one row, so nothing can leak."
        self.formula = FormulaEdit("Formula", tip, self._preview, appearance)
        self.name = described(QLineEdit(), "Name", "The name of a computed column that exists gives it this formula.")
        self.result, self.mistake = Line(muted=True), Message(appearance)
        self.add = primary_button("Add the column", "It follows any later edit or file.", self._add)
        keep_place(self.second)
        lines = field("Formula", self.formula), field("Name", self.name), row(self.result, None, self.add)
        column(row(self.first, self.operation, self.second), *lines, self.mistake, holder=self)
        for line in (self.formula.line, self.name):
            line.returnPressed.connect(self._add)

    def refresh(self) -> None:
        table = self.document.project.table
        if self.first.value is None:
            self.first.offer({each.name: each.name for each in table.columns})
            self.first.show_value(next((each.name for each in table.columns if each.kind == "number"), None))
        first = self._offer_columns(self.first, table)
        self.operation.keep_among(builders.OPERATIONS[first.kind])
        alike = sorted((each for each in table.columns if each.kind == first.kind), key=lambda each: each is first)
        self._offer_columns(self.second, Table(tuple(alike)))
        self.second.setVisible(builders.needs_second_column(self.operation.value))
        if not self.formula.line.text():
            self._write()

    def _build(self, _: object) -> None:
        self.refresh()
        self._write()

    def _write(self) -> None:
        self.formula.enter(builders.operation_text(self.operation.value, self.first.value, self.second.value))

    def _preview(self, text: str) -> None:
        document = self.document
        self.result.clear()
        self.name.setPlaceholderText(text.replace("[", "").replace("]", ""))
        made = computed_column("", text, document.project.table, strict=True)
        shape = shape_of(made, RowRoles(document.project, document.analysis, document.problem is None).shown_rows)
        self.result.setText(f"{shape.spread}; {shape.gap_text}")

    def _add(self) -> None:
        name = self.name.text().strip() or self.name.placeholderText().strip()
        try:
            self.document.edit(
                columns.with_computed(self.document.project, name, self.formula.line.text()), "new column"
            )
        except InputError as error:
            self.mistake.say(str(error))
        else:
            self.mistake.clear()
            self.name.clear()
            self.done.emit(name)
