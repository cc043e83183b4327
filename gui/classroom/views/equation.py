"""The fitted model's equation."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from engine.analysis.equations.equation import equation_of
from engine.analysis.equations.styles import render
from engine.analysis.inference.model import FittedModel
from engine.base.problems import InputError

from ...state.runner import Runner
from ...widgets.theme import Appearance
from ..player import Player

_LETTERS_AT_FULL_SIZE = 170


class EquationStrip(QLabel):
    def __init__(self, player: Player, appearance: Appearance) -> None:
        super().__init__(" ", textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self._player, self._appearance = player, appearance
        self._model: FittedModel | None = None
        self.runner = Runner(self)
        self.setAccessibleName("Fitted equation")
        self.setMinimumWidth(1)
        appearance.changed.connect(self._start_afresh)
        player.stepped.connect(self._start_afresh)
        self._restyle()

    def refresh(self) -> None:
        analysis = self._player.document.analysis
        if analysis and analysis.model is not self._model:
            self._model = model = analysis.model
            self.runner.submit(lambda _: render(equation_of(model, refine=False), "html"), self._show, self._refused)

    def _show(self, markup: str) -> None:
        """Within a step it only grows, so that the plots hold still as terms come and go."""
        self.setText(markup)
        self._restyle()
        self.setMinimumHeight(max(self.minimumHeight(), self.heightForWidth(self.width())))

    def _start_afresh(self) -> None:
        self._model = None
        self.setMinimumHeight(0)
        self._restyle()

    def _refused(self, error: InputError) -> None:
        self._show(html.escape(str(error)))

    def _restyle(self) -> None:
        """A long equation is set smaller, so that it leaves the plots their room."""
        size = min(1.0, (_LETTERS_AT_FULL_SIZE / len(self.text() or " ")) ** 0.3)
        self.setFont(self._appearance.theme.font(1.15 * size))
