"""A curve fitted to some rows, and how well those rows determine it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.progress import batches
from ...base.wording import listed
from ...data.formulas.calculus import joined, substituted
from ...data.formulas.syntax import Input, Node, Number
from ...data.sample import Sample
from ...linalg.singular import thin_svd
from ..predictor import Coefficient, Covariance, Expression, Predictor, Standing
from .estimates import Optimum, estimates_of
from .form import at_limits

T = TypeVar("T")

_SINGULAR = 1e-9  # of the Jacobian with unit columns: its smallest singular value over its largest
_SETTLED = 0.02  # the next Gauss-Newton step, in standard errors


class Precision(Struct, frozen=True, eq=False):
    root: Floats  # (parameters, estimated): σ² · root · rootᵀ is the covariance
    undetermined: tuple[int, ...]
    converged: bool
    common: int = 0  # so many of the root's first columns are those of every group that was fitted with it


def precision_of(slopes: Floats, scales: Floats, residuals: Floats, y: Floats, spare: int) -> Precision:
    """From the weighted Jacobian J at the optimum: the covariance is σ²(JᵀJ)⁻¹. `scales` give its columns unit size."""
    with np.errstate(all="ignore"):
        left, singular, right = thin_svd(at_limits(slopes * scales))
        kept = singular > _SINGULAR * singular.max(initial=1)
        noise, offset = np.linalg.norm(residuals) / np.sqrt(max(spare, 1)), np.linalg.norm(residuals @ left[:, kept])
        converged = bool(offset <= _SETTLED * noise + 1e-11 * np.linalg.norm(y))
        root = scales[:, None] * right[kept].T / singular[kept]
    weak = right[~kept] if converged or not kept.all() else right[-1:]
    return Precision(root, tuple(np.flatnonzero(np.linalg.norm(weak, axis=0) > 0.02).tolist()), converged)


class Together(Struct, frozen=True, eq=False):
    """Of a curve that was fitted together with other groups'."""

    parameters: Sequence[int]
    precision: Callable[[], Precision]


class CurveFit(Predictor, Optimum, frozen=True, eq=False, dict=True):
    """It predicts even where it has an `objection`, since a fold needs no more than that."""

    together: Together | None = None

    @property
    def is_penalised(self) -> bool:
        return False

    @property
    def common(self) -> int:
        return self.precision.common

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
        standings: list[Standing] = ["fixed"] * len(self.values)
        for at in self.form.free:
            is_open = at in self.precision.undetermined
            standings[at] = "undetermined" if is_open else "estimated" if at in self.estimated else "at a bound"
        shared = self.together.parameters if self.together else ()
        return estimates_of(self, standings, self.precision.root, self.effects, shared, covariance)

    @property
    def expression(self) -> Expression:
        named, first = self.named(self.values.tolist()), self.form.first
        expression = Expression(self.tree, self.form.inputs, dict(enumerate(named.values(), first)))
        if not self.shape:
            return expression
        for_code = self.shape.for_code(named) if self.sample.x[:, 0].min() == 0 else {}
        constants = dict(enumerate((named | for_code).values(), first)) if for_code else None
        return replace(expression, template=self.shape.formula, for_code=constants)

    def components(self, x: Floats) -> list[Floats]:
        """The baseline, then each peak standing on it."""
        if self.shape is None or self.shape.peaks is None:
            return []
        heights = np.array([name.startswith("height") for name in self.form.names])
        baseline = np.where(heights, 0, self.values)
        alone = (np.where(np.arange(len(heights)) == at, self.values, baseline) for at in np.flatnonzero(heights))
        return [self.form.value(x, values) for values in (baseline, *alone)]

    def weighted(self) -> tuple[Floats, Floats, Floats]:
        """The Jacobian, the residuals and y, each times the root of the weights."""
        sample = self.sample
        roots = np.ones(len(sample)) if sample.weights is None else np.sqrt(sample.weights)
        return self.jacobian(sample.x) * roots[:, None], (sample.y - self.predict(sample.x)) * roots, sample.y * roots

    @cached_property
    def effects(self) -> Floats:
        """The root mean square change in the curve for a unit of each parameter."""
        return np.asarray(_norms(self.weighted()[0]) / np.sqrt(self.sample.total_weight))

    @cached_property
    def precision(self) -> Precision:
        if self.together:
            return self.together.precision()
        own, (slopes, residuals, y) = self.estimated, self.weighted()
        with np.errstate(all="ignore"):
            norms = _norms(slopes)
            idle = ~(norms * np.fmax(np.abs(self.values), self.sizes) > 1e-11 * np.linalg.norm(y))
            idle[self.form.linear] = False
            scales = np.where(idle | ~(norms > 1e-290), 0, 1 / norms)[own]
        if not self.form.is_smooth:  # at a kink the gradient need not vanish
            residuals = np.zeros(len(y))
        found = precision_of(slopes[:, own], scales, residuals, y, len(y) - len(own))
        root = np.zeros((len(self.values), found.root.shape[1]))
        root[own] = found.root
        return Precision(root, tuple(own[at] for at in found.undetermined), found.converged)

    @property
    def objection(self) -> str | None:
        """Why it is no answer."""
        precision = self.precision
        if not precision.undetermined:
            return None
        for smaller, larger in self.form.orders:
            if np.isclose(self.values[smaller], self.values[larger], rtol=0.02, atol=0):
                cause = (
                    f"These rows would have “{self.form.names[larger]}” no larger than “{self.form.names[smaller]}”."
                )
                return f"{cause} Fix one of them at a known value, or use a curve with one parameter for both."
        names = [f"“{self.form.names[at]}”" for at in precision.undetermined]
        named, them = listed(names, len(names)), "one of them" if len(names) > 1 else "it"
        other = "choose another shape" if self.shape else "simplify the formula"
        if precision.converged:
            cause = f"These rows cannot determine {named}: other values fit just as well."
            return f"{cause} Fix {them} at a known value, or {other}."
        cause = f"The fit does not converge: {named} {'keep' if len(names) > 1 else 'keeps'} drifting."
        return f"{cause} The rows may show too little of the curve. Fix or bound {them}, or {other}."


def _norms(slopes: Floats) -> Floats:
    """Of columns whose squares may overflow."""
    with np.errstate(all="ignore"):
        peaks = np.abs(slopes).max(axis=0) + 1e-300
        return np.asarray(peaks * np.linalg.norm(slopes / peaks, axis=0))
