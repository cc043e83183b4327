"""Copying the shown model's equation."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engine.analysis.equations.equation import Form, equation_of
from engine.analysis.equations.styles import Style, notes_for, render
from engine.analysis.inference.model import FittedModel
from engine.base.problems import InputError
from engine.base.regional import PLAIN, spreadsheet_marks

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import action
from ...widgets.progress import BUSY
from .actions import NO_MODEL, Enabler, add_menu

_MOST_TERMS_AT_ONCE = 25
_STYLES: dict[Style, tuple[str, str]] = {
    "text": ("&Text", "For a message or a document."),
    "excel": ("&Excel Formula", "For a cell of a spreadsheet. It reads the inputs from A2, B2 and so on."),
    "python": ("&Python", "A function that takes numbers or numpy arrays."),
    "latex": ("&LaTeX", "For the inside of a formula, with amsmath."),
}
_FORMS: dict[Form, tuple[str, str]] = {
    "plain": ("In Pl&ain Powers", "Powers of x itself, such as 3 + 2x + x². Far from zero they need many digits."),
    "centred": ("In &Centred Form", "Powers of x less a round centre. It is the same curve, and needs fewer digits."),
}


class CopyEquationMenu(QMenu):
    """Its first entries copy the form that is on screen."""

    reported = Signal(str)
    refused = Signal(str)

    def __init__(self, document: Document, parent: QWidget | None = None, runner: Runner | None = None) -> None:
        """Given a `runner`, a long equation is written off the GUI thread."""
        super().__init__("Copy &Equation", parent, toolTipsVisible=True)
        self._document, self._runner = document, runner
        self._add_styles(self, "auto")
        self.addSeparator()
        for form, (text, tip) in _FORMS.items():
            self._add_styles(add_menu(self, text, tip), form)
        Enabler(self, document)

    def copy(self, style: Style, form: Form = "auto") -> None:
        analysis = self._document.current
        if analysis is None:
            self.refused.emit(NO_MODEL)
        elif self._runner is None or analysis.model.term_count <= _MOST_TERMS_AT_ONCE:
            try:
                self._copied(_written(analysis.model, style, form))
            except InputError as error:
                self._refuse(error)
        elif self._runner.busy:
            self.refused.emit(BUSY)
        else:
            self._runner.submit(lambda _: _written(analysis.model, style, form), self._copied, self._refuse)

    def _copied(self, written: tuple[str, tuple[str, ...]]) -> None:
        text, notes = written
        QGuiApplication.clipboard().setText(text)
        self.reported.emit(" ".join(["Copied the equation.", *notes]))

    def _refuse(self, error: InputError) -> None:
        self.refused.emit(str(error))

    def _add_styles(self, menu: QMenu, form: Form) -> None:
        for style, (text, tip) in _STYLES.items():
            action(menu, text, f"{tip} It has enough digits to reproduce the fit.", "", partial(self.copy, style, form))


def _written(model: FittedModel, style: Style, form: Form) -> tuple[str, tuple[str, ...]]:
    equation = equation_of(model, form)
    text, notes = render(equation, style), notes_for(equation, style)
    if style == "excel" and (marks := spreadsheet_marks()) != PLAIN:
        return marks.formula(text), (*notes, "It has the decimal mark and the semicolons that this computer uses.")
    return text, notes
