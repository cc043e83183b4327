import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from engine.teaching.lessons.captions import Maths
from gui.classroom.paragraph import Paragraph
from gui.classroom.typeset import typeset
from gui.widgets.theme import Theme


def box(source):
    return typeset(source, 40)


@pytest.mark.parametrize(
    "source",
    [
        r"\hat{y}_i^2",
        r"\frac{1}{n} \sum_{i=1}^{n} x",
        r"\sqrt{\frac{a}{b}}",
        r"\left[\bar{f}\right]",
        r"a \\ \left(b\right)",
        r"\begin{aligned} a &= b \\ &= \begin{bmatrix} 1 & 2 \end{bmatrix} \end{aligned}",
    ],
)
def test_a_formulas_ink_fills_its_box_and_no_more(source):
    formula, image = box(source), QImage(500, 300, QImage.Format.Format_Grayscale8)
    image.fill(0)
    with QPainter(image) as painter:
        formula.draw(painter, QPointF(50, 150), Theme(dark=True))
    down, across = np.nonzero(np.frombuffer(image.constBits(), np.uint8).reshape(300, 500))
    assert (150 - down.min(), down.max() - 150) == pytest.approx((formula.ascent, formula.descent), abs=7)
    assert across.min() >= 47 and across.max() <= 53 + formula.width


def test_scripts_limits_and_fractions_go_where_they_belong():
    plain = box("x")
    assert box("x^2").ascent > plain.ascent < box(r"\hat{x}").ascent
    assert box("x_i").descent > plain.descent
    assert box(r"\sum_i^n").ascent > box(r"\sum").ascent and box(r"\sum_i^n").descent > box(r"\sum").descent
    assert box(r"\frac{x}{x}").height > 2 * plain.height


def test_a_formula_in_a_sentence_takes_its_own_room():
    theme, wide = Theme(scale=2), Maths("a + b + c + d")
    width = typeset(wide.latex, theme.font().pixelSize()).width
    heights = [Paragraph([wide, " word"], theme, room).height for room in (width + 100, width + 10)]
    assert heights[1] > 1.9 * heights[0]
