"""A fit's matrices, typeset as large as there is room for."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.base.arrays import Floats
from engine.base.wording import rounded
from engine.teaching.lessons.maths import Atom, Grid, Marked, Node, Row, Scripts, parse_maths
from engine.teaching.simulations.matrices import Matrices

from ...widgets.theme import Appearance
from ..player import Player
from ..typeset import typeset

_MOST_ROWS = 7
_SPACE = Atom(" " * 4)


def _matrix(name: str, values: Floats, heads: Sequence[Node] = ()) -> Row:
    values = values.reshape(len(values), -1)
    shown = values if len(values) <= _MOST_ROWS else values[: _MOST_ROWS - 1]
    rows: list[tuple[Node, ...]] = list(zip(*map(_column, shown.T), strict=True))
    if len(shown) < len(values):
        rows.append((Atom("⋮"),) * values.shape[1])
    grid = Grid((tuple(heads), *rows) if heads else tuple(rows), matrix=True, headed=bool(heads))
    return Row((parse_maths(name), Atom("=", "relation"), grid))


def _column(values: Floats) -> list[Atom]:
    """The same decimals all the way down, so that the digits line up."""
    largest = float(np.abs(values).max())
    if not 0.05 <= largest < 1e6:
        return [Atom(rounded(value)) for value in values]
    places = 0 if largest >= 1000 or np.array_equal(values, values.round()) else 1 if largest >= 100 else 2
    texts = [f"{value:z,.{places}f}".replace("-", "−") for value in values]
    lost = (np.abs(values) < 1) & (values != 0) & (places < 2)  # these would read as 0 or 1
    return [Atom(rounded(value, 2) if small else text) for value, text, small in zip(values, texts, lost, strict=True)]


def _heading(label: str) -> Node:
    if power := re.fullmatch(r"x\^([0-9]+)", label):
        return Scripts(Atom("x", "variable"), above=Atom(power[1]))
    if call := re.fullmatch(r"([a-z]+)\(x\)", label):
        x = Atom("x", "variable")
        return Marked("sqrt", x) if call[1] == "sqrt" else Row((Atom(call[1], "function"), x))
    return Atom(label, "variable" if label == "x" else "upright")


def inputs(found: Matrices) -> Node:
    return Row((_matrix("X", found.design), _SPACE, _matrix("y", found.y)))


def normal_equations(found: Matrices) -> Node:
    weights = _matrix(r"\hat{w}", found.weights)
    products = _matrix(r"X^\top X", found.gram), _SPACE, _matrix(r"X^\top y", found.moments)
    return Grid(((Row((inputs(found), _SPACE, weights)),), (Row(products),)))


def design(found: Matrices) -> Node:
    return _matrix("H", found.design, [_heading(label) for label in found.labels])


class FormulaView(QWidget):
    def __init__(self, player: Player, appearance: Appearance, write: Callable[[Matrices], Node]) -> None:
        super().__init__()
        self._player, self._appearance, self._write = player, appearance, write
        self.formula: Node | None = None
        self._pixels = 0
        self.setAccessibleName("The fit as matrices")
        appearance.changed.connect(self.update)

    def refresh(self) -> None:
        moment = self._player.moment
        self.formula = self._write(moment.result) if moment else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            if self.formula is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            largest = theme.font(1.6).pixelSize()
            box = typeset(self.formula, self._pixels or largest)
            room = min(0.97 * self.width() / box.width, 0.95 * self.height() / box.height)
            # The size holds while it nearly fills the room, so that it does not pulse as digits come and go.
            if not 1 <= room < 1.15 or not 0 < self._pixels <= largest:
                self._pixels = max(1, min(largest, int((self._pixels or largest) * room * 0.97)))
                box = typeset(self.formula, self._pixels)
            origin = QPointF((self.width() - box.width) / 2, (self.height() - box.height) / 2 + box.ascent)
            box.draw(painter, origin, theme.colour("text"))
