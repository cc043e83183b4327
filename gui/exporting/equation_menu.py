"""Copying the shown model's equation."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engine.equations.equation import Form, equation_of
from engine.equations.styles import Style, notes_for, render
from engine.problems import InputError

from ..controls import action
from ..document import Document
from .actions import NO_MODEL, Enabler, add_menu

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

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__("Copy &Equation", parent, toolTipsVisible=True)
        self._document = document
        self._add_styles(self, "auto")
        self.addSeparator()
        for form, (text, tip) in _FORMS.items():
            self._add_styles(add_menu(self, text, tip), form)
        Enabler(self, document)

    def copy(self, style: Style, form: Form = "auto") -> None:
        if (analysis := self._document.current) is None:
            self.refused.emit(NO_MODEL)
            return
        equation = equation_of(analysis.model, form)
        try:
            text = render(equation, style)
        except InputError as error:
            self.refused.emit(str(error))
            return
        QGuiApplication.clipboard().setText(text)
        self.reported.emit(" ".join(["Copied the equation.", *notes_for(equation, style)]))

    def _add_styles(self, menu: QMenu, form: Form) -> None:
        for style, (text, tip) in _STYLES.items():
            action(menu, text, f"{tip} It has enough digits to reproduce the fit.", "", partial(self.copy, style, form))
