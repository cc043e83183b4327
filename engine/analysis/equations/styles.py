"""An equation in each of the styles that it can be copied in."""

from typing import Literal

from .code import Excel, Python
from .equation import Equation
from .notation import Notation
from .typeset import Html, Latex

Style = Literal["text", "excel", "python", "latex", "html"]

_NOTATIONS: dict[Style, type[Notation]] = {
    "text": Notation,
    "excel": Excel,
    "python": Python,
    "latex": Latex,
    "html": Html,
}


def render(equation: Equation, style: Style) -> str:
    """Raises InputError for a formula that is too long for Excel."""
    return _NOTATIONS[style](equation).whole()


def formula_of(equation: Equation) -> str:
    """The right side alone, as Curve or formula reads it."""
    return "".join(Notation(equation).summands(equation.terms))


def notes_for(equation: Equation, style: Style) -> tuple[str, ...]:
    """What to tell someone who copies it in this style."""
    return (*equation.cautions, *Excel(equation).legend()) if style == "excel" else equation.notes
