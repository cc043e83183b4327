"""A fit's matrices, typeset as large as there is room for."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.base.arrays import Floats
from engine.base.wording import rounded
from engine.teaching.lessons.maths import as_text, spoken
from engine.teaching.simulations.matrices import Matrices

from ...widgets.theme import Appearance
from ..player import Player
from ..typeset import typeset

_MOST_ROWS = 7


def _matrix(values: Floats, heads: Sequence[str] = ()) -> str:
    values = values.reshape(len(values), -1)
    shown = values if len(values) <= _MOST_ROWS else values[: _MOST_ROWS - 1]
    rows = [heads] * bool(heads) + list(zip(*map(_column, shown.T), strict=True))
    rows += [[r"\vdots"] * values.shape[1]] * (len(shown) < len(values))
    body = r" \\ ".join(map(r" & \;\; ".join, rows))
    return rf"\left[\begin{{array}}{{{'r' * values.shape[1]}}}{body}\end{{array}}\right]"


def _column(values: Floats) -> list[str]:
    """The same decimals all the way down, so that the digits line up."""
    largest = float(np.abs(values).max())
    if not 0.05 <= largest < 1e6:
        return [as_text(rounded(value)) for value in values]
    places = 0 if largest >= 1000 or np.array_equal(values, values.round()) else 1 if largest >= 100 else 2
    texts = [f"{value:z,.{places}f}".replace("-", "−") for value in values]
    lost = (np.abs(values) < 1) & (values != 0) & (places < 2)  # these would read as 0 or 1
    return [as_text(rounded(value, 2) if tiny else text) for value, text, tiny in zip(values, texts, lost, strict=True)]


def _heading(label: str) -> str:
    if power := re.fullmatch(r"x(?:\^([0-9]+))?", label):
        return f"x^{{{power[1]}}}" if power[1] else "x"
    if call := re.fullmatch(r"(sqrt|log|ln|exp|sin|cos|tan)\(x\)", label):
        return rf"\{call[1]}{{x}}"
    return as_text(label)


def inputs(found: Matrices) -> list[str]:
    return [rf"X = {_matrix(found.design)} \quad y = {_matrix(found.y)}"]


def normal_equations(found: Matrices) -> list[str]:
    products = rf"X^\top X = {_matrix(found.gram)} \quad X^\top y = {_matrix(found.moments)}"
    return [rf"{inputs(found)[0]} \quad \hat{{w}} = {_matrix(found.weights)}", products]


def misses(found: Matrices) -> list[str]:
    y, design, weights, residuals = map(_matrix, (found.y, found.design, found.weights, found.residuals))
    return [r"y = Xw + \varepsilon", f"{y} = {design} {weights} + {residuals}"]


def design(found: Matrices) -> list[str]:
    """Its first row names the columns."""
    return ["H = " + _matrix(found.design, [rf"{{\color{{gray}}{_heading(label)}}}" for label in found.labels])]


class FormulaView(QWidget):
    def __init__(self, player: Player, appearance: Appearance, write: Callable[[Matrices], list[str]]) -> None:
        super().__init__()
        self._player, self._appearance, self._write = player, appearance, write
        self.lines: list[str] = []
        self._pixels = 0.0
        self.setAccessibleName("The fit as matrices")
        appearance.changed.connect(self.update)

    def refresh(self) -> None:
        result = self._player.moment and self._player.moment.result
        self.lines = self._write(result) if isinstance(result, Matrices) else []
        self.setAccessibleDescription(" ".join(map(spoken, self.lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.lines:
            return
        theme, units = self._appearance.theme, [typeset(line, 1) for line in self.lines]
        tall = sum(unit.height + 0.6 for unit in units)
        fitting = min(
            0.97 * self.width() / max(u.width for u in units), self.height() / tall, theme.font(1.6).pixelSize()
        )
        # The size holds while it nearly fills the room, so that it does not pulse as digits come and go.
        self._pixels = size = self._pixels if fitting / 1.15 < self._pixels <= fitting else 0.97 * fitting
        top = (self.height() - (tall - 0.6) * size) / 2
        with QPainter(self) as painter:
            for formula in (typeset(line, size) for line in self.lines):
                origin = QPointF((self.width() - formula.width) / 2, top + formula.ascent)
                formula.draw(painter, origin, theme.colour("text"))
                top += formula.height + 0.6 * size
