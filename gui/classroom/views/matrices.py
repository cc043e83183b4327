"""A fit's matrices, typeset as large as there is room for."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.base.arrays import Floats
from engine.base.wording import rounded
from engine.data.row_set import position_in
from engine.teaching.lessons.maths import as_text
from engine.teaching.simulations.matrices import Matrices

from ...widgets.theme import Appearance
from ..player import Player
from .matrix_layout import Line, Matrix, SetLine, spoken_line

_MOST_ROWS = 7
_BETWEEN_LINES = 0.6
_Y = r"\textcolor{training}{y}"


def _matrix(values: Floats) -> Matrix:
    return _by_row(values, None)


def _by_row(values: Floats, lit: int | None, role: str = "text", heads: Sequence[str] = ()) -> Matrix:
    """Of a long one, the first few rows; and the lit row takes the place of the last of those."""
    values = values.reshape(len(values), -1)
    shown = list(range(len(values) if len(values) <= _MOST_ROWS else _MOST_ROWS - 1))
    dots, rows = [r"\vdots"] * values.shape[1], list[Sequence[str]]([heads] if heads else [])
    far = lit is not None and lit not in shown
    if far and lit is not None:
        shown[-1] = lit
    rows += zip(*map(_column, values[shown].T), strict=True)
    if len(shown) < len(values):
        rows.insert(len(rows) - far, dots)
    return Matrix(rows, role, None if lit is None else len(rows) - 1 if far else lit + bool(heads))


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


def inputs(found: Matrices, lit: int | None) -> list[Line]:
    return [("X =", _by_row(found.design, lit), rf"{_Y} =", _by_row(found.y, lit, "training"))]


def normal_equations(found: Matrices, lit: int | None) -> list[Line]:
    products = r"X^\top X =", _matrix(found.gram), rf"X^\top {_Y} =", _matrix(found.moments)
    return [(*inputs(found, lit)[0], r"\hat{w} =", _matrix(found.weights)), products]


def misses(found: Matrices, lit: int | None) -> list[Line]:
    y, residuals = (_by_row(values, lit, "training") for values in (found.y, found.residuals))
    equation = rf"{_Y} = Xw + \textcolor{{training}}{{\varepsilon}}"
    return [(equation,), (y, "=", _by_row(found.design, lit), _matrix(found.weights), "+", residuals)]


def design(found: Matrices, lit: int | None) -> list[Line]:
    """Its first row names the columns."""
    heads = [rf"\textcolor{{muted}}{{{_heading(label)}}}" for label in found.labels]
    return [("H =", _by_row(found.design, lit, heads=heads))]


class FormulaView(QWidget):
    def __init__(
        self, player: Player, appearance: Appearance, write: Callable[[Matrices, int | None], list[Line]]
    ) -> None:
        super().__init__()
        self._player, self._appearance, self._write = player, appearance, write
        self.lines: list[Line] = []
        self._pixels = 0.0
        self.setAccessibleName("The fit as matrices")
        appearance.changed.connect(self.update)
        player.document.selection_changed.connect(self.refresh)

    def refresh(self) -> None:
        result = self._player.moment and self._player.moment.result
        self.lines = self._write(result, self._lit()) if isinstance(result, Matrices) else []
        self.setAccessibleDescription(" ".join(map(spoken_line, self.lines)))
        self.update()

    def _lit(self) -> int | None:
        """The selected point's place among the rows that were fitted."""
        moment, selection = self._player.moment, self._player.document.selection
        if moment is None or len(selection) != 1 or moment.analysis.refitted:
            return None
        return position_in(moment.analysis.study.split.training_rows, int(selection[0]))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.lines:
            return
        theme, lines = self._appearance.theme, list(map(SetLine, self.lines))
        tall = sum(line.height + _BETWEEN_LINES for line in lines)
        widest = max(line.width for line in lines)
        fitting = min(0.97 * self.width() / widest, self.height() / tall, theme.font(1.6).pixelSize())
        # The size holds while it nearly fills the room, so that it does not pulse as digits come and go.
        self._pixels = size = self._pixels if fitting / 1.15 < self._pixels <= fitting else 0.97 * fitting
        top = (_BETWEEN_LINES - tall) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(size, size)
            for line in lines:
                line.draw(painter, QPointF(-line.width / 2, top + line.height / 2), theme)
                top += line.height + _BETWEEN_LINES
