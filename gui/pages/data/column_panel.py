"""One column's name, unit, kind, role and baseline."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.base.problems import InputError
from engine.data.table import Column, Kind
from engine.io.read.kinds import as_kind
from engine.project import columns, edits
from engine.project.project import Project
from engine.project.reference import with_reference

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import Choice, Text, described, heading, quietly
from ...widgets.layouts import Slot, column, field
from ...widgets.texts import column_title
from ..fit.flags import InputFlags
from ..fit.reference import ReferenceChoice

_KINDS = {"number": "Number", "category": "Category", "date": "Date"}
_ROLES = {
    "y": "Predict it (y)",
    "input": "An input (x)",
    "y_error": "Error bars in y",
    "x_error": "Error bars in x",
    "": "Not used",
}


class ColumnPanel(QWidget):
    shown = Signal(str)
    said = Signal(str)  # why a change was refused, or what it lost

    def __init__(self, document: Document, flags: InputFlags) -> None:
        super().__init__()
        self.document, self._flags, self._runner = document, flags, Runner(self)
        self._position = list(document.project.table.by_name).index(document.project.target)
        self._shown: tuple[str, str] | None = None
        self.choice = Choice(
            "Column", "The column whose settings are below. A click in the sheet chooses too.", self.show_column
        )
        self.name = described(
            QLineEdit(), "Name", "It reaches every axis, sentence and export. Your file keeps its own."
        )
        self.unit = described(
            QLineEdit(placeholderText="such as mm or $"), "Unit", "Shown beside its values and errors."
        )
        tip = "A code such as a postcode is a category, even if it is written in digits."
        self.kind = Choice("Kind", tip, self._set_kind, _KINDS)
        self.role = Choice("Role", "What the model does with this column.", self._set_role, _ROLES)
        self.reference = ReferenceChoice("Baseline", self._set_reference)
        self.remark = Text(muted=True)
        controls = self.name, self.unit, self.kind, self.role, self.reference
        fields = map(field, ("Name", "Unit", "Kind", "Role", "Baseline"), controls)
        column(field(heading("Column"), self.choice), *fields, Slot(4, self.remark), holder=self, spacing=6)
        self.name.editingFinished.connect(self._rename)
        self.unit.editingFinished.connect(self._set_unit)
        document.project_changed.connect(self._runner.cancel)
        document.loaded.connect(self._show_target)
        for signal in (document.paced, flags.changed):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def current(self) -> str:
        """By its place, which outlives a change of name."""
        names = list(self.document.project.table.by_name)
        return names[min(self._position, len(names) - 1)]

    def show_column(self, name: str) -> None:
        names = list(self.document.project.table.by_name)
        if name in names:  # the list of columns lags a moment behind an edit
            self._position = names.index(name)
        self._refresh()

    def _show_target(self) -> None:
        self.show_column(self.document.project.target)

    def _refresh(self) -> None:
        project, name = self.document.project, self.current
        shown, flag = project.table.column(name), self._flags.by_name.get(name)
        self.choice.offer({each.name: column_title(each) for each in project.table.columns})
        self.choice.show_value(name)
        if (name, shown.unit) != self._shown:  # or a fit that ends would wipe what is being typed
            self._shown = name, shown.unit
            with quietly(self.name, self.unit):
                self.name.setText(name)
                self.unit.setText(shown.unit)
        self.kind.show_value(shown.kind)
        self.reference.show_column(shown)
        roles = {project.y_error: "y_error", project.x_error: "x_error", project.target: "y"}
        self.role.show_value("input" if name in project.inputs else roles.get(name, ""))
        self.remark.say(flag.message if flag else f"Computed as {shown.formula}" * bool(shown.formula))
        self.shown.emit(name)

    def _edit(self, text: str, change: Callable[[Project], Project]) -> None:
        try:
            self.document.edit(change(self.document.project), text)
        except InputError as error:
            self.said.emit(str(error))
        self._shown = None
        self._refresh()

    def _rename(self) -> None:
        if self.name.isModified():
            self._edit("renaming", lambda project: columns.with_name(project, self.current, self.name.text()))

    def _set_unit(self) -> None:
        if self.unit.isModified():
            self._edit("unit", lambda project: columns.with_unit(project, self.current, self.unit.text()))

    def _set_kind(self, kind: Kind) -> None:
        old = self.document.project.table.column(self.current)
        self._runner.submit(lambda _: as_kind(old, kind), lambda found: self._converted(*found), self._refused)

    def _converted(self, new: Column, remarks: list[str]) -> None:
        self.said.emit(" ".join(remarks))
        self._edit("change of kind", lambda project: columns.with_kind(project, new, remarks))

    def _refused(self, problem: InputError) -> None:
        self.said.emit(str(problem))
        self._refresh()

    def _set_reference(self, level: str) -> None:
        self._edit("choice of baseline", lambda project: with_reference(project, self.current, level))

    def _set_role(self, role: str) -> None:
        self._edit("change of role", lambda project: edits.with_role(project, self.current, role))
