"""A fit written out as the textbook's matrices. They are for display: the weights come from the stable fit."""

import numpy as np
from msgspec import Struct

from ...analysis.inference.model import FittedModel
from ...base.arrays import Floats
from ...base.problems import InputError
from ...models.coefficients import coefficients_of
from ...models.terms import Frame, Term, factor_values, term_label

MOST_TERMS = 12


class Matrices(Struct, frozen=True, eq=False):
    labels: tuple[str, ...]  # of the columns
    design: Floats  # (rows, terms)
    y: Floats
    weights: Floats
    grid: Floats
    weighted: Floats  # (terms, grid): each column's function times its weight

    @property
    def gram(self) -> Floats:
        return _cleaned(self.design.T @ self.design, np.abs(self.design.T) @ np.abs(self.design))

    @property
    def residuals(self) -> Floats:
        return _cleaned(self.y - self.design @ self.weights, np.abs(self.y))

    @property
    def moments(self) -> Floats:
        return self.y @ self.design


def matrices_of(model: FittedModel, centred: bool = False) -> Matrices:
    """Centring needs an offset to absorb the shift, so without one it is not done."""
    sample = model.prepared
    if len(sample.variables) > 1 or sample.categorical() or model.term_count > MOST_TERMS:
        raise InputError(
            f"The matrices are shown for one number input and up to {MOST_TERMS} terms. Simplify the model."
        )
    frame: Frame = {0: (float(sample.x.mean()), 1.0)} if centred and model.linear.design.has_intercept else {}
    coefficients = coefficients_of(model.linear, frame)
    if not coefficients.terms:
        raise InputError("This model has no terms. Raise the degree, or add the offset.")
    grid = np.linspace(sample.x.min(), sample.x.max(), 100)

    def columns(x: Floats) -> Floats:
        return np.array([_values(term, x, frame) for term in coefficients.terms])

    labels = tuple(term_label(term, sample.variables) for term in coefficients.terms)
    weighted = coefficients.values[:, None] * columns(grid[:, None])
    return Matrices(labels, columns(sample.x).T, sample.y, coefficients.values, grid, weighted)


def _values(term: Term, x: Floats, frame: Frame) -> Floats:
    return np.asarray(np.prod([np.ones(len(x)), *(factor_values(factor, x, frame) for factor in term)], axis=0))


def _cleaned(sums: Floats, sizes: Floats) -> Floats:
    """A sum that cancels but for rounding is 0."""
    return np.where(np.abs(sums) < 1e-12 * sizes, 0, sums)
