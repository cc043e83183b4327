"""What kind of y it is, and what that needs: the class that counts as yes, an exposure, or a total."""

from PySide6.QtWidgets import QLabel, QWidget

from engine.base.settings import declared
from engine.project.outcome_choices import READINGS, Reading, choices_for, with_reading
from engine.project.project import Project

from ...state.document import Document
from ...widgets.controls import Choice, described
from ...widgets.layouts import column, field

_DETAILS = {
    "yes-no": ("yes is", "yes"),
    "count": ("per", "exposure"),
    "share": ("out of", "out_of"),
}


class OutcomeLines(QWidget):
    """It shows only where y could be more than one kind."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._shown = document, object()
        setting = declared(Project)["outcome"]
        self.kind = Choice(setting.label, setting.help, self._choose_kind)
        self.detail, self._detail_name = Choice("Detail of y", "", self._choose_detail), QLabel()
        self._detail_line = field(self._detail_name, self.detail)
        column(field("as a", self.kind), self._detail_line, holder=self)

    def refresh(self) -> None:
        project = self._document.project
        rows = project.table, project.target, project.filter, project.excluded, project.deleted, project.recipe
        if (shown := (rows, project.outcome, project.yes, project.exposure, project.out_of)) == self._shown:
            return
        self._shown, choices = shown, choices_for(project)
        self.setVisible(len(choices.readings) > 1 or choices.reading != "number")
        self.kind.offer({reading: READINGS[reading] for reading in choices.readings})
        self.kind.show_value(choices.reading)
        self._detail_line.setVisible(choices.reading in _DETAILS)
        if choices.reading in _DETAILS:
            label, name = _DETAILS[choices.reading]
            setting = declared(Project)[name]
            self._detail_name.setText(label)
            described(self.detail, setting.label, setting.help)
            self.detail.setPlaceholderText("Choose one")
            self.detail.offer({value: "Row" if value is None else value for value in choices.details})
            self.detail.show_value(choices.detail)

    def _choose_kind(self, reading: Reading) -> None:
        self._document.edit(with_reading(self._document.project, reading), "kind of y")

    def _choose_detail(self, value: str | None) -> None:
        self._document.edit(with_reading(self._document.project, self.kind.value, value), "kind of y")
