"""A curve fitted to some rows, and how well those rows determine it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.progress import batches
from ...base.wording import listed
from ...data.formulas.calculus import joined, substituted
from ...data.formulas.syntax import Input, Node, Number
from ...data.sample import Sample
from ...linalg.singular import thin_svd
from ..family import Path
from ..predictor import Coefficient, Covariance, Expression, Predictor
from .estimates import estimates_of
from .form import Form, at_limits
from .shapes import Shape

T = TypeVar("T")

_SINGULAR = 1e-9  # of the Jacobian with unit columns: its smallest singular value over its largest
_SETTLED = 0.02  # the next Gauss-Newton step, in standard errors


class Precision(Struct, frozen=True, eq=False):
    root: Floats  # (parameters, estimated): σ² · root · rootᵀ is the covariance
    effects: Floats  # the root mean square change in the curve for a unit of each parameter
    undetermined: tuple[int, ...]
    converged: bool


class CurveFit(Predictor, Struct, frozen=True, eq=False, dict=True):
    """It predicts even where it has an `objection`, since a fold needs no more than that."""

    form: Form
    shape: Shape | None
    values: Floats
    sample: Sample
    sizes: Floats  # of each parameter's starts, which tells what a large change in it is
    origin: float = 0.0  # x is counted from here

    @property
    def is_penalised(self) -> bool:
        return False

    @cached_property
    def estimated(self) -> list[int]:
        """The parameters that are neither fixed nor stopped by a bound."""
        return [at for at in self.form.free if self.form.low[at] < self.values[at] < self.form.high[at]]

    @property
    def parameters(self) -> float:
        return len(self.estimated)

    @property
    def tree(self) -> Node:
        """The form's, with x counted from the origin."""
        return substituted(self.form.tree, {0: joined(Input(0), "-", Number(self.origin))})

    def named(self, values: Iterable[T]) -> dict[str, T]:
        return dict(zip(self.form.names, values, strict=True))

    def predict(self, x: Floats) -> Floats:
        return self.form.value(x - self.origin, self.values)

    def jacobian(self, x: Floats) -> Floats:
        return self.form.jacobian(x - self.origin, self.values)

    def basis(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            parts = (self.jacobian(x[rows]) @ self.precision.root for rows in batches(len(x), 8 * len(self.values)))
            return np.concatenate(list(parts))

    def tidy(self, sample: Sample, covariance: Covariance) -> list[Coefficient]:
        return estimates_of(self, self.precision.root, self.precision.effects, self.precision.undetermined, covariance)

    @property
    def expression(self) -> Expression:
        named = self.named(self.values.tolist())
        values = (named | (self.shape.for_code(named) if self.shape else {})).values()
        constants = dict(enumerate(values, self.form.first))
        return Expression(self.tree, self.form.inputs, constants, self.shape.formula if self.shape else "")

    @cached_property
    def precision(self) -> Precision:
        """From the exact Jacobian J at the optimum: the covariance is σ²(JᵀWJ)⁻¹."""
        sample, own = self.sample, self.estimated
        roots = np.ones(len(sample)) if sample.weights is None else np.sqrt(sample.weights)
        slopes, residuals = self.jacobian(sample.x) * roots[:, None], (sample.y - self.predict(sample.x)) * roots
        with np.errstate(all="ignore"):
            peaks = np.abs(slopes).max(axis=0) + 1e-300
            norms, size = peaks * np.linalg.norm(slopes / peaks, axis=0), np.linalg.norm(sample.y * roots)
            idle = ~(norms * np.fmax(np.abs(self.values), self.sizes) > 1e-11 * size)
            idle[self.form.linear] = False
            inverse = np.where(idle | ~(norms > 1e-290), 0, 1 / norms)[own]
            left, singular, right = thin_svd(at_limits(slopes[:, own] * inverse))
            kept = singular > _SINGULAR * singular.max(initial=0)
            root = np.zeros((len(self.values), int(kept.sum())))
            root[own] = inverse[:, None] * right[kept].T / singular[kept]
            noise = np.linalg.norm(residuals) / np.sqrt(max(len(sample) - len(own), 1))
            offset = np.linalg.norm(residuals @ left[:, kept])
        # At a kink the gradient need not vanish.
        converged = bool(offset <= _SETTLED * noise + 1e-11 * size) or not self.form.is_smooth
        weak = right[~kept] if converged or not kept.all() else right[-1:]
        undetermined = tuple(at for at, share in zip(own, np.linalg.norm(weak, axis=0), strict=True) if share > 0.02)
        return Precision(root, norms / np.sqrt(sample.total_weight), undetermined, converged)

    @property
    def objection(self) -> str | None:
        """Why it is no answer."""
        precision = self.precision
        if not precision.undetermined:
            return None
        names = [f"“{self.form.names[at]}”" for at in precision.undetermined]
        named, them = listed(names, len(names)), "one of them" if len(names) > 1 else "it"
        other = "choose another shape" if self.shape else "simplify the formula"
        if precision.converged:
            cause = f"These rows cannot determine {named}: other values fit just as well."
            return f"{cause} Fix {them} at a known value, or {other}."
        cause = f"The fit does not converge: {named} {'keep' if len(names) > 1 else 'keeps'} drifting."
        return f"{cause} The rows may show too little of the curve. Fix or bound {them}, or {other}."


class CurvePath(Path):
    """The one candidate."""

    def __init__(self, fit: CurveFit | str) -> None:
        super().__init__([fit])
        self._fit = fit
        self.cells = 0 if isinstance(fit, str) else fit.sample.x.size + len(fit.sample)

    @property
    def objection(self) -> str | None:
        return self._fit if isinstance(self._fit, str) else self._fit.objection
