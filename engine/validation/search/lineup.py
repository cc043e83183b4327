"""The models that the search tries on a table, and how much work they are."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from msgspec import Struct

from ...data.sample import Sample
from ...models.additive.family import Additive
from ...models.additive.growth import MOST_LEVELS, MOST_NUMBERS
from ...models.blend import MEMBERS
from ...models.curves.family import Curve
from ...models.curves.shapes import SHAPES
from ...models.family import Family
from ...models.lasso import Lasso
from ...models.linear import line_terms
from ...models.losses.loss import Loss
from ...models.polynomial import Polynomial
from ...models.ridge import Ridge
from ...models.scales import SCALES, ScaleName
from ...models.splines import Spline

_SKEWED = 0.25
_MOST_CURVED, _MOST_CROSSED = 20, 12  # terms of the straight line, for powers and for products to be tried
_FEW_TERMS = 2
_MOST_ROWS_FOR_SHAPES = 2_000


class Kind(Struct, frozen=True):
    """A line of the leaderboard: the best of these candidates of a family."""

    name: str
    family: Family
    lowest: int
    highest: int | None = None
    detail: str = ""  # follows the name; "{}" stands for the complexity
    scales: Literal["all", "leading", "none"] = "all"  # of y: each, the additive model's, or y as it is
    is_shape: bool = False  # its parameters mean something only for y as it is, and most shapes will not suit

    is_penalised: bool = False  # its candidates are dozens of penalties

    @property
    def is_line(self) -> bool:
        return self.highest == 1


MEAN = Kind("Mean of y", Polynomial(0), 0)
ADDITIVE = Kind("Additive model", Additive(), 1)
KERNEL = Kind("Kernel model", MEMBERS["kernel"], 1)
TREES = Kind("Boosted trees", MEMBERS["trees"], 1)


def rivals(sample: Sample, loss: Loss) -> Iterator[Kind]:
    """The readable models, but for the mean and the additive model."""
    terms, numbers = line_terms(sample), len(sample.numeric())
    few, curved = terms <= _FEW_TERMS, numbers and terms <= _MOST_CURVED
    alone, among = (4, 2) if loss.link else (10, 4)  # a yes or no says too little for more, and soon separates
    powers = Polynomial(alone if few else among if curved else 1)
    yield Kind(loss.title if loss.link else "Straight line" if numbers else "Mean of each level", powers, 1, 1)
    if curved:
        yield Kind("Polynomial", powers, 2, detail=" of degree {}", scales="all" if few else "leading")
    if numbers == 1:
        yield Kind("Spline", Spline(alone), 2, detail=" with {} knots", scales="all" if few else "leading")
    if len(sample.variables) == 1:
        yield Kind("Ridge", Ridge(10 if numbers else 1), 0, is_penalised=True)
        if numbers and not loss.link and len(sample) <= _MOST_ROWS_FOR_SHAPES:
            suited = {
                name: shape
                for name, shape in SHAPES.items()
                if shape.in_search and not shape.refuses(sample.x[:, 0]).any()
            }
            yield from (
                Kind(shape.title, Curve(name), 0, scales="none", is_shape=True) for name, shape in suited.items()
            )
        return
    yield Kind("Ridge", Ridge(1), 0, is_penalised=True)
    yield Kind("Lasso", Lasso(), 1, is_penalised=True)
    if terms <= _MOST_CROSSED:
        yield Kind("Ridge with products", Ridge(2, interactions=True), 0, scales="leading", is_penalised=True)


def scales_for(sample: Sample) -> list[ScaleName | None]:
    """Those that y allows. First comes the likeliest: the root, midway between the other two, for a long upper tail."""
    y = sample.y
    allowed: list[ScaleName | None] = [name for name in ("sqrt", "log") if SCALES[name].allows(y).all()]
    centred = (y - y.mean()) / (np.ptp(y) or 1)
    is_skewed = np.mean(centred**3) > _SKEWED * np.mean(centred**2) ** 1.5
    return [*allowed, None] if is_skewed else [None, *allowed]


def line_work(sample: Sample) -> float:
    """Roughly the multiplications in one fit of a line, with or without a penalty."""
    terms = line_terms(sample) + len(sample.gappy)
    return float(len(sample)) * terms * min(terms, len(sample))


def additive_work_a_row(sample: Sample) -> float:
    numbers = len(sample.numeric())
    lines = min(numbers, MOST_NUMBERS) + min(line_terms(sample) - numbers + len(sample.gappy), MOST_LEVELS)
    return float(lines + min(30 * len(sample.variables), 200)) ** 2
