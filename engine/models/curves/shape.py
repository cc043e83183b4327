"""What a named shape is: a formula, its parameters in the field's words, and what people derive from them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats
from ...data.formulas.parameters import Parametric, parse_parametric
from ...data.formulas.syntax import evaluate
from ..predictor import Unit
from .starts import Starts

Values = dict[str, float]


class Quantity(Struct, frozen=True):
    meaning: str
    unit: Unit = ""
    positive: bool = False  # it means nothing otherwise, so a derived one is then left out
    formula: str = ""  # of the parameters, for one that is derived
    label: str = ""  # where the field does not write it as it is typed


class Shape(Struct, frozen=True, eq=False, dict=True):
    title: str
    use: str
    formula: str
    quantities: dict[str, Quantity]  # the parameters, then what is derived
    headline: Sequence[str]  # the quantity that people come for: the first of these that it has
    starts: Callable[[Floats, Floats], Starts]
    example: Values  # parameters that show the shape for x from 0 to 10
    tries: int = 1  # how many of the best starts are followed down, where there may be several optima
    needs: Literal["above 0", "0 or more", ""] = ""  # what every x must be
    # The same curve in the conventional parameters, given the rows' x.
    tidy: Callable[[Values, Floats], Values] = lambda values, x: {}
    for_code: Callable[[Values], Values] = lambda values: {}  # the same curve, as a spreadsheet can take it at x = 0
    mirrored: str = ""  # a parameter whose other sign gives new curves only once something is constrained
    log_x: bool = False  # it is usually drawn that way
    has_phase: bool = False  # an angle, which is kept within one turn
    constraints: str = ""  # that always hold, beside the user's
    in_search: bool = True  # False for one that predicts no better than another, or only for a special design
    usual_for: Literal["doses", "log doses", ""] = ""
    peaks: int | None = None  # how many it is the sum of
    beside: Sequence[str] = ()  # quantities that are reported together with the headline
    in_a_sentence: str = ""  # where that is not "the title curve"

    @cached_property
    def parsed(self) -> Parametric:
        return parse_parametric(self.formula, ["x"])

    @property
    def noun(self) -> str:
        return self.in_a_sentence or f"the {self.title.lower()} curve"

    def picture(self) -> tuple[Floats, Floats]:
        """The x and y of its example."""
        x, values = np.linspace(0.1, 10, 100), [np.array(self.example[name]) for name in self.parsed.parameters]
        return x, evaluate(self.parsed.tree, dict(enumerate([x, *values])))

    def refuses(self, x: Floats) -> Bools:
        return x <= 0 if self.needs == "above 0" else x < (0 if self.needs else -math.inf)


def derived(formula: str, meaning: str, unit: Unit = "", positive: bool = False, label: str = "") -> Quantity:
    return Quantity(meaning, unit, positive, formula, label)
