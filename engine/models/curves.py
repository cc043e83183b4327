"""Several fits' predictions on one grid, as a plot of the folds needs on every frame."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from .fit import Fit
from .orthogonal import OrthogonalPowers


def predict_each(fits: Sequence[Fit], x: Floats) -> Floats:
    """(rows, inputs) -> (fits, rows). Polynomials of one degree run their recurrences side by side."""
    parts = [part for fit in fits if (part := _lone_polynomial(fit))]
    if len(parts) < len(fits) or len({len(fit.weights) for fit in fits}) != 1:
        return np.array([fit.predict(x) for fit in fits]).reshape(len(fits), len(x))
    size = len(fits[0].weights)
    shares = np.array([part.recurrence[:size, : size - 1].T for part in parts])
    basis = np.ones((len(fits), size, len(x)))
    with np.errstate(over="ignore", invalid="ignore"):
        u = np.array([(x[:, part.input] - part.centre) / part.scale for part in parts])
        for step in range(1, size):
            vector = u * basis[:, step - 1] - (shares[:, step - 1 : step, :step] @ basis[:, :step])[:, 0]
            np.divide(vector, shares[:, step - 1, step, None], basis[:, step])
        for part, own, values in zip(parts, u, basis, strict=True):
            if part.anchors:
                part.anchors.correct(own, values)
        return (np.array([fit.weights for fit in fits])[:, None] @ basis)[:, 0]


def _lone_polynomial(fit: Fit) -> OrthogonalPowers | None:
    parts = fit.design.parts
    return parts[0] if len(parts) == 1 and isinstance(parts[0], OrthogonalPowers) and fit.design.has_intercept else None
