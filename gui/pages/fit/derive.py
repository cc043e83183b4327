"""Values of the user's own, from the model's parameters."""

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.base.settings import declared
from engine.models.derived import definitions_in
from engine.project.project import Project

from ...state.document import Document
from ...widgets.controls import Text
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column
from ...widgets.popover import Popover
from ...widgets.theme import Appearance


class DeriveChoice(Popover):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        setting, body = declared(Project)["derive"], QWidget()
        super().__init__("Derive", "Derive a value", setting.help, body, lines=26)
        self._document = document
        self.formula = FormulaEdit("Derived values", setting.help, self._derive, appearance)
        self.formula.line.setPlaceholderText("half = ln(2)/k; rate = 1/half")
        self.formula.line.editingFinished.connect(document.end_gesture)
        self.formula.line.returnPressed.connect(lambda: self.setChecked(bool(self.formula.mistake.text())))
        column(Text(setting.help, muted=True), self.formula, holder=body)
        document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.formula.show_value(self._document.project.derive)

    def _derive(self, text: str) -> None:
        definitions_in(text)
        if (analysis := self._document.analysis) and (mistake := replace(analysis.model, derive=text).derive_mistake):
            raise mistake
        self._document.edit(replace(self._document.project, derive=text.strip()), "derived values", gesture="derive")
