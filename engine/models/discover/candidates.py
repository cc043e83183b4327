"""A formula fitted to the rows under the model of noise that suits it best, and its description length."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...data.sample import Sample
from ..curves.descent import descend, screened
from ..curves.form import Form
from ..curves.marquardt import Rows
from .costs import cost_of, cost_on_rows
from .expressions import Sum, Term, count_fitted
from .noise import Noise, noise_models
from .parameters import Parametrised
from .trees import size_of, tree_of, values_of

NUMERICAL_FAILURES = (ArithmeticError, ValueError)  # of a wild formula. numpy's LinAlgError is a ValueError

_STRIDES = np.array([1, 0.6, 0.3, 0.1, 0.02, 0])[:, None]  # shares of a Gauss-Newton step
_RIDGE = 1e-11  # keeps the normal equations of unit columns solvable


class Candidate(Struct, frozen=True, eq=False, dict=True):
    formula: Sum
    x: Floats
    fitted: Floats
    noise: Noise
    misfit: float
    cost: float
    curve: Parametrised  # as it was started; `parameters` are where it ended
    parameters: Floats

    @property
    def length(self) -> float:
        return self.misfit + self.cost

    @cached_property
    def size(self) -> int:
        return size_of(tree_of(self.formula))

    @cached_property
    def residuals(self) -> Floats:
        """On the scale where the noise is even."""
        return self.noise.residuals(self.fitted)

    @cached_property
    def variance(self) -> float:
        return self.noise.variance(float(self.residuals @ self.residuals), len(self.parameters))

    @cached_property
    def jacobian(self) -> Floats:
        """(rows, parameters), on the residuals' scale."""
        if not self.curve.slots:
            return np.empty((len(self.x), 0))
        return self.curve.form.jacobian(self.x, self.parameters) * self.noise.slopes(self.fitted)[:, None]

    @cached_property
    def covariance(self) -> Floats:
        return self.variance * _inverse_gram(self.jacobian)


class Fitter:
    """Callers silence numpy, since most formulas overflow somewhere on their way."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.noises = sample, noise_models(sample)

    def fit(self, formula: Sum, noise: Noise, steps: int, near: Floats | None = None) -> Candidate | None:
        """Least squares from the formula's own constants, with the noise's weights as they are `near` these values.

        None if it is undefined on some row.
        """
        x = self.sample.x
        curve = Parametrised(formula, x.shape[1])
        fitted: Floats
        if curve.slots:
            form, rows = curve.form, noise.rows if near is None else noise.rows_near(near)
            start = self._first_step(form, rows, curve.parameters)
            parameters = descend(form, rows, start[None, None], steps, tolerance=0.05).values[0, 0]
            fitted = form.value(x, parameters) + np.zeros(len(x))
        else:
            parameters, fitted = curve.parameters, values_of(formula, x)
        misfits = [own.misfit_at(fitted) for own in self.noises]
        if not math.isfinite(sum(misfits)):
            return None
        best = misfits.index(min(misfits))
        cost = self.cost(formula)
        return Candidate(curve.at(parameters), x, fitted, self.noises[best], misfits[best], cost, curve, parameters)

    def noise_like(self, other: Noise) -> Noise:
        return next((own for own in self.noises if own.name == other.name), self.noises[0])

    def refitted(self, formula: Sum, noise: Noise) -> Candidate | None:
        """A formula that was fitted to other rows, under their noise."""
        fitted = self.fit(formula, self.noise_like(noise), 15, values_of(formula, self.sample.x))
        return fitted and self.settled(fitted)

    def mean(self) -> Candidate:
        sample, even = self.sample, self.noises[0]
        level = sample.mean(sample.y)
        curve, fitted = Parametrised((Term(level),), sample.x.shape[1]), np.full(len(sample), level)
        misfit = even.misfit_at(fitted)
        return Candidate(
            curve.formula, sample.x, fitted, even, misfit, self.cost(curve.formula), curve, curve.parameters
        )

    def cost(self, formula: Sum) -> float:
        return cost_of(formula) + cost_on_rows(*count_fitted(formula), len(self.sample))

    def settled(self, candidate: Candidate, rounds: int = 4) -> Candidate:
        """Refitted with weights that follow its own values, until that stops gaining."""
        for _ in range(rounds):
            again = self.fit(candidate.formula, candidate.noise, 15, candidate.fitted)
            if again is None or again.misfit > candidate.misfit:
                break
            gain, candidate = candidate.misfit - again.misfit, again
            if gain < 0.3:
                break
        return candidate

    def _first_step(self, form: Form, rows: Rows, start: Floats) -> Floats:
        """Undamped, with a line search. Damping would hold a new part at zero: it is nearly collinear with the old."""
        if not form.nonlinear:
            return start
        if start.all():
            start = screened(form, rows, start[None, None]).values[0, 0]
        x, roots = self.sample.x, rows.roots[0, 0]
        jacobian = form.jacobian(x, start) * roots[:, None]
        step = _inverse_gram(jacobian) @ ((rows.y[0, 0] - form.value(x, start) * roots) @ jacobian)
        tried = screened(form, rows, (start + _STRIDES * np.nan_to_num(step))[None])
        return np.asarray(tried.values[0, tried.sse.argmin()])


def _inverse_gram(jacobian: Floats) -> Floats:
    """(JᵀJ)⁻¹. A parameter with no effect gets zeros."""
    gram = jacobian.T @ jacobian
    norms = np.sqrt(gram.diagonal())
    units = np.where(norms > 0, 1 / norms, 0)
    scaling = units * units[:, None]
    return np.asarray(np.linalg.inv(gram * scaling + _RIDGE * np.eye(len(gram))) * scaling)
