"""A box for formulas that points at a mistake as it is typed."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.base.problems import InputError
from engine.data.formulas.parser import MAX_CHARACTERS, FormulaError
from engine.data.formulas.syntax import FUNCTIONS

from .controls import described
from .layouts import column
from .messages import Message
from .theme import Appearance

_CONTEXT = 14  # characters shown on each side of a mistake


class FormulaEdit(QWidget):
    """`apply` hears each typed text, and raises InputError for one that it cannot use."""

    def __init__(self, name: str, tip: str, apply: Callable[[str], None], appearance: Appearance) -> None:
        super().__init__()
        self._apply, self._appearance = apply, appearance
        self._shown: str | None = None
        tip = f"{tip} You can use + − * / ^, pi, e and these functions: {', '.join(FUNCTIONS)}. log is natural."
        self.line = described(QLineEdit(maxLength=MAX_CHARACTERS), name, tip)
        self.mistake = Message(appearance)
        self.mistake.label.setTextFormat(Qt.TextFormat.RichText)
        column(self.line, self.mistake, holder=self)
        self.line.textEdited.connect(self._typed)

    def show_value(self, text: str) -> None:
        """A half-typed formula is left alone until the project's own text changes."""
        if self._shown is None or text.strip() != self._shown.strip():
            self._shown = text
            if text != self.line.text():
                self.line.setText(text)
                self.mistake.clear()

    def enter(self, text: str) -> None:
        """As if it had been typed."""
        self.line.setText(text)
        self._typed(text)

    def forget(self) -> None:
        """Drop a half-typed formula, once the box is no longer offered."""
        self._shown = None
        self.mistake.clear()

    def _typed(self, text: str) -> None:
        try:
            self._apply(text)
        except InputError as error:
            pointer = self._pointer(text, error) if isinstance(error, FormulaError) else ""
            self.mistake.say(pointer + html.escape(str(error)))
        else:
            self._shown = text
            self.mistake.clear()

    def _pointer(self, text: str, error: FormulaError) -> str:
        start, end = error.start, min(error.end, error.start + 2 * _CONTEXT)
        parts = text[max(0, start - _CONTEXT) : start], text[start:end] or "?", text[end : end + _CONTEXT]
        before, wrong, after = map(html.escape, parts)
        theme = self._appearance.theme
        style = f"color: {theme.colour('background').name()}; background: {theme.colour('problem').name()}"
        return f'<code>{before}<b style="{style}">{wrong}</b>{after}</code><br>'
