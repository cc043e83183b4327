"""How much each row counts: a formula, or one of the usual choices."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.base.settings import declared
from engine.data.formulas.row_tokens import name_in_formula
from engine.project.project import Project
from engine.project.weights import with_weights

from ...state.document import Document
from ...widgets.controls import action, menu_button
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, field
from ...widgets.texts import menu_text
from ...widgets.theme import Appearance

_USUAL = {
    "": ("None", "Every row counts alike."),
    "1/x": ("1/x", "For a variance that grows in step with x, as for counts."),
    "1/x^2": ("1/x²", "For scatter that is a fixed share of x, as on most calibration lines."),
    "1/y^2": ("1/y²", "For scatter that is a fixed share of y."),
}
_FROM_COLUMNS = {
    "From error bars": ("1/{}^2", "The column holds each row's standard deviation or standard error."),
    "From a column of weights": (
        "{}",
        "The column holds the weights themselves, such as how many cases a row averages.",
    ),
}
_MOST_COLUMNS = 40


class WeightsControl(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self._document, setting = document, declared(Project)["weights"]
        self.formula = FormulaEdit(setting.label, setting.help, self._weigh, appearance)
        self.formula.line.setPlaceholderText("none")
        self.formula.line.editingFinished.connect(document.end_gesture)
        self.menu = QMenu(self, toolTipsVisible=True)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.usual_button = menu_button(
            "Choose", "Weights from x, from y, from error bars or from a column.", self.menu
        )
        column(field(setting.label, self.formula, self.usual_button), holder=self)
        document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.formula.show_value(self._document.project.weights)

    def _weigh(self, text: str) -> None:
        self._document.edit(with_weights(self._document.project, text), "choice of weights", gesture="weights")

    def _choose(self, formula: str) -> None:
        self.formula.enter(formula)
        self._document.end_gesture()

    def _fill_menu(self) -> None:
        project = self._document.project
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        for formula, words in _USUAL.items():
            action(self.menu, *words, on_trigger=partial(self._choose, formula))
        taken = {project.target, *project.inputs}
        names = [each.name for each in project.table.columns if each.kind == "number" and each.name not in taken]
        for title, (pattern, tip) in _FROM_COLUMNS.items() if names else ():
            columns = self.menu.addMenu(title)
            for name in names[:_MOST_COLUMNS]:
                action(columns, menu_text(name), tip, "", partial(self._choose, pattern.format(name_in_formula(name))))
