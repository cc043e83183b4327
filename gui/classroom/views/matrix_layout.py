"""A line of symbols and matrices, in units of the font's size.

ziamath takes a tenth of a second over a matrix. Here it sets one cell at a time, and a drag changes only a few of them.
"""

from collections.abc import Sequence

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from engine.teaching.lessons.maths import spoken

from ...widgets.theme import Theme
from ..typeset import Formula, typeset


class Matrix(Struct, frozen=True):
    cells: Sequence[Sequence[str]]  # rows of LaTeX
    role: str = "text"
    lit: int | None = None  # the row of the selected point


Line = Sequence[str | Matrix]

_AXIS = 0.36  # how far the middle of a digit is above the baseline
_ROW, _COLUMN_GAP, _INSIDE, _SERIF, _STROKE = 1.3, 0.9, 0.4, 0.25, 0.07
_GAP, _NEXT_NAME = 0.45, 1.2


class SetLine:
    def __init__(self, line: Line) -> None:
        self.width, self.height = 0.0, _ROW
        self._formulas: list[tuple[Formula, QPointF, str]] = []
        self._lights: list[QRectF] = []
        self._boxes: list[QRectF] = []
        for piece in line:
            if self.width:
                self.width += _NEXT_NAME if isinstance(piece, str) and piece.endswith(" =") else _GAP
            if isinstance(piece, str):
                self._add_symbols(piece)
            else:
                self._add_matrix(piece)

    def draw(self, painter: QPainter, start: QPointF, theme: Theme) -> None:
        """`start` is the middle of its left edge."""
        for light in self._lights:
            painter.fillRect(light.translated(start), theme.colour("training", 0.18))
        for formula, origin, role in self._formulas:
            formula.draw(painter, start + origin, theme, role)
        colour = theme.colour("text")
        painter.setPen(QPen(colour, _STROKE, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.MiterJoin))
        for box in (box.translated(start) for box in self._boxes):
            for edge, serif in ((box.left(), _SERIF), (box.right(), -_SERIF)):
                corners = (serif, box.top()), (0, box.top()), (0, box.bottom()), (serif, box.bottom())
                painter.drawPolyline([QPointF(edge + across, down) for across, down in corners])

    def _add_symbols(self, latex: str) -> None:
        self._formulas.append((formula := typeset(latex, 1), QPointF(self.width, _AXIS), "text"))
        self.width += formula.width

    def _add_matrix(self, matrix: Matrix) -> None:
        cells = matrix.cells
        left, height = self.width, len(cells) * _ROW
        right = left + _INSIDE - _COLUMN_GAP
        for column in zip(*cells, strict=True):
            formulas = [typeset(cell, 1) for cell in column]
            right += _COLUMN_GAP + max(formula.width for formula in formulas)
            for row, formula in enumerate(formulas):
                self._formulas.append(
                    (formula, QPointF(right - formula.width, (row + 0.5) * _ROW - height / 2 + _AXIS), matrix.role)
                )
        self.width, self.height = right + _INSIDE, max(self.height, height)
        self._boxes.append(QRectF(left, -height / 2, self.width - left, height))
        if matrix.lit is not None:
            self._lights.append(QRectF(left, matrix.lit * _ROW - height / 2, self.width - left, _ROW))


def spoken_line(line: Line) -> str:
    """For a screen reader."""
    return " ".join(
        spoken(piece) if isinstance(piece, str) else "; ".join(" ".join(map(spoken, row)) for row in piece.cells) + "."
        for piece in line
    )
