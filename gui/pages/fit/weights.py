"""How much each row counts: a formula, or one of the usual choices."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.base.settings import declared
from engine.data.formulas.row_tokens import name_in_formula
from engine.project.error_bars import with_error_bars
from engine.project.project import Project
from engine.project.tallies import with_frequencies_counted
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
        project = self._document.project
        self.formula.show_value(project.weights)
        bars = " and ".join(filter(None, [project.y_error, project.x_error]))
        self.formula.line.setPlaceholderText(f"error bars: {bars}" if bars else "none")

    def _weigh(self, text: str) -> None:
        weighted = with_frequencies_counted(with_weights(self._document.project, text))
        self._document.edit(weighted, "choice of weights", gesture="weights")

    def _choose(self, formula: str) -> None:
        if self._document.project.y_error and not formula:
            self._choose_bars("")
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
        choices = [
            ("From error bars", "The column holds each row's standard deviation in y.", self._choose_bars),
            (
                "From a column of weights",
                "It holds the weights, such as how many cases a row averages.",
                self._choose_column,
            ),
        ]
        if project.y_error:
            choices.append(
                ("Error bars in x too", "The column holds each row's standard deviation in x.", self._choose_x_bars)
            )
        for title, tip, choose in choices if names else ():
            columns = self.menu.addMenu(title)
            for name in names[:_MOST_COLUMNS]:
                action(columns, menu_text(name), tip, "", partial(choose, name))
        if project.x_error:
            action(self.menu, "No error bars in x", "Take x as exact.", "", partial(self._choose_x_bars, ""))

    def _choose_column(self, name: str) -> None:
        self._choose(name_in_formula(name))

    def _choose_bars(self, name: str) -> None:
        project = self._document.project
        self._document.edit(with_error_bars(project, name, project.x_error), "choice of error bars")

    def _choose_x_bars(self, name: str) -> None:
        project = self._document.project
        self._document.edit(with_error_bars(project, project.y_error, name), "choice of error bars")
