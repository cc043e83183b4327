"""Fitting y on another scale, and predicting its mean in its own units again."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from msgspec import Struct

from ..base.arrays import Bools, Floats

ScaleName = Literal["log", "sqrt"]


class Scale(Struct, frozen=True):
    """With f the fit on this scale and r its residuals, the mean of y is `mean(f, average(spread(r)))`."""

    name: ScaleName
    noun: str
    needs: str  # what every y must be
    allows: Callable[[Floats], Bools]
    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]  # of a limit, or any other quantile
    spread: Callable[[Floats], Floats]
    mean: Callable[[Floats, Floats], Floats]
    fitted: Callable[[Floats, Floats], Floats]  # the inverse of `mean`


SCALES: dict[ScaleName, Scale] = {
    "log": Scale(
        "log",
        "logarithm",
        "above 0",
        lambda y: y > 0,
        np.log,
        np.exp,
        np.exp,
        lambda f, c: np.exp(f) * c,
        lambda m, c: np.log(m / c),
    ),
    "sqrt": Scale(
        "sqrt",
        "square root",
        "0 or more",
        lambda y: y >= 0,
        np.sqrt,
        lambda f: f.clip(0) ** 2,
        np.square,
        lambda f, c: f**2 + c,
        lambda m, c: np.sqrt(np.maximum(m - c, 0)),
    ),
}
