"""Levenberg-Marquardt on many problems at once: each step solves (JᵀJ + λD²) δ = Jᵀr, with D the columns' norms.

Arrays are (samples, starts, ...). No problem affects another: each takes the steps that it would take alone.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import pulse
from ...data.sample import Sample

_EPSILON = float(np.finfo(float).eps)
_WORTH_DROPPING = 1_500  # cells of problems that have finished


class Rows(Struct, frozen=True, eq=False):
    """Samples side by side, each array (samples, 1, rows). A short one repeats its first row, with no weight."""

    x: Sequence[Floats]
    y: Floats  # times `roots`
    roots: Floats  # of the weights

    @classmethod
    def of(cls, samples: Sequence[Sample], inputs: int, unit: float | None = None) -> "Rows":
        """Weights are counted in this unit, or else in that of each sample's heaviest."""
        shape = len(samples), 1, max(map(len, samples))
        x, y, roots = np.empty((inputs, *shape)), np.zeros(shape), np.zeros(shape)
        for at, sample in enumerate(samples):
            count, own = len(sample), sample.x.T[:inputs]
            x[:, at, 0, :count], x[:, at, 0, count:], y[at, 0, :count] = own, own[:, :1], sample.y
            weights = sample.weights
            roots[at, 0, :count] = 1 if weights is None else np.sqrt(weights / (unit or weights.max()))
        return cls(list(x), y * roots, roots)

    def take(self, samples: Ints) -> "Rows":
        return Rows([own[samples] for own in self.x], self.y[samples], self.roots[samples])


class Points(NamedTuple):
    values: Floats  # (samples, starts, parameters)
    sse: Floats  # (samples, starts); infinite where the curve is undefined

    def best(self, count: int) -> "Points":
        return self.picked(np.argsort(self.sse, axis=1, kind="stable")[:, :count])

    def picked(self, starts: Ints) -> "Points":
        samples = np.arange(len(starts))[:, None]
        return Points(self.values[samples, starts], self.sse[samples, starts])


def together(parts: Sequence[Points]) -> Points:
    return Points(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True)))


class Linearised(Protocol):
    sse: Floats

    def normal_equations(self) -> Floats:
        """(samples, starts, moving, moving + 1): JᵀJ beside Jᵀr."""


class Problems:
    """One model, on each of several samples."""

    rows: Rows
    moving: list[int]  # the parameters that take steps
    bounds: tuple[Floats, Floats] | None  # of those

    def allowed(self, values: Floats) -> Floats:
        raise NotImplementedError

    def at(self, values: Floats) -> Linearised:
        raise NotImplementedError

    def refuse_runaways(self, values: Floats, gain: Floats) -> None:
        """Make the gain negative for any trial that must not be taken."""

    def of(self, samples: Ints) -> "Problems":
        raise NotImplementedError


class _State(NamedTuple):
    values: Floats
    sse: Floats
    normal: Floats
    damping: Floats
    scale: Floats


def minimised(problems: Problems, values: Floats, steps: int, tolerance: float, damping: float = 1e-3) -> Points:
    """A problem stops once its next step would be under `tolerance` standard errors, or lost in rounding."""
    here = problems.at(values)
    scale = np.full((*here.sse.shape, len(problems.moving)), 1e-150)
    state = _State(values, here.sse, here.normal_equations(), np.full(here.sse.shape, damping), scale)
    return _continued(problems, state, range(steps), tolerance)


def _continued(problems: Problems, state: _State, steps: range, tolerance: float) -> Points:
    (values, sse, normal, damping, scale), rows, moving = state, problems.rows, problems.moving
    rounding, share = 4 * _EPSILON**2 * np.vecdot(rows.y, rows.y), tolerance**2 / np.count_nonzero(rows.roots, axis=2)
    identity, running = np.eye(len(moving)), sse < np.inf
    for count in steps:
        pulse()
        # A parameter that has just lost its effect keeps some of its scale, or it would leap far away.
        before, scale = scale, np.fmax(np.sqrt(normal.diagonal(0, 2, 3)), scale * 0.5)
        inverse = 1 / scale
        if problems.bounds:
            at, (low, high) = values[..., moving], problems.bounds
            inverse *= ~np.where(normal[..., -1] > 0, at >= high, at <= low)
        scaled = normal * inverse[..., None]
        matrix = scaled[..., :-1] * inverse[..., None, :] + damping[..., None, None] * identity
        step = np.linalg.solve(matrix, scaled[..., -1:])[..., 0]
        promised = np.vecdot(step, scaled[..., -1])
        running &= promised > share * sse + rounding
        if not (left := np.count_nonzero(running)):
            break
        if 3 * left <= 2 * running.size and (running.size - left) * rows.y.shape[2] > _WORTH_DROPPING:
            rest = _State(*(each[running][:, None] for each in (values, sse, normal, damping, before)))
            found = _continued(problems.of(np.nonzero(running)[0]), rest, range(count, steps.stop), tolerance)
            values[running], sse[running] = found.values[:, 0], found.sse[:, 0]
            break
        trial = values.copy()
        trial[..., moving] += step * inverse
        trial = problems.allowed(trial)
        there = problems.at(trial)
        # Close to the optimum the SSE is too flat to show a gain, but the gradient still knows the way.
        gain = (sse - there.sse + 2 * np.sqrt(rounding * sse)) / promised
        problems.refuse_runaways(trial, gain)
        taken = running & (gain > 0)
        damping = np.maximum(damping * np.where(gain > 0.6, 0.1, np.where(gain > 0.25, 1, 6)), 1e-14)
        if not count:  # a first step that overshoots goes straight to a damping that shortens the next
            damping[~taken] = 0.3
        if count == steps[-1]:
            return Points(np.where(taken[..., None], trial, values), np.where(taken, there.sse, sse))
        if taken.all():
            values, sse, normal = trial, there.sse, there.normal_equations()
        elif taken.any():
            values, sse = np.where(taken[..., None], trial, values), np.where(taken, there.sse, sse)
            normal = np.where(taken[..., None, None], there.normal_equations(), normal)
    return Points(values, sse)
