"""The kernel for a yes or no, or a count: one step of Fisher scoring from a pilot fit.

The kernel is learned once, from the pilot's working response. It is not reweighted by its own fit, which can meet its
rows so closely that the next working response would only lie further out.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...linalg.laws import Law, known_noise, levelling, steadied
from .learning import MOST_KERNEL_ROWS, Surface, learn_field


def surfaces_by_likelihood(
    law: Law, x: Floats, y: Floats, prior: Floats, categories: list[int], pilot: Floats, factors: Sequence[float]
) -> list[Surface]:
    """Of η, one for each factor on the penalty. There are none if no input varies."""
    if len(y) > MOST_KERNEL_ROWS:
        some = np.sort(np.random.RandomState(0).permutation(len(y))[:MOST_KERNEL_ROWS])
        x, y, prior, pilot = x[some], y[some], prior[some], pilot[some]
    if not (field := learn_field(x, *steadied(law, y, prior, pilot), categories, known_noise(law, y, prior))):
        return []
    field, surfaces = replace(field, floor=-np.inf), []
    for surface in map(field.surface, factors):
        level = float(levelling(law, y, prior, field.unscaled(surface.fitted)))
        surfaces.append(replace(surface, field=replace(field, centre=field.centre + level)))
    return surfaces
