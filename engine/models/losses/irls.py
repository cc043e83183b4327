"""Iteratively reweighted least squares: fit the loss's working response with its working weights, until they settle."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.progress import pulse
from ...data.sample import Sample
from ..by_group import ByGroup
from ..family import Family, JoinedPath, Path
from ..predictor import Predictor
from .deviance import Deviance
from .loss import Loss
from .one_step import one_step_path
from .scoring import path_through, scored

Refit = Callable[[Floats, Floats], Floats | None]  # from a response and weights to the fitted values

_MOST_ROUNDS, _SETTLED = 200, 1e-9
# A family that sets its own penalty from the rows never settles to the last digit, and each round is a whole fit.
_MOST_PENALISED_ROUNDS, _PENALISED_SETTLED = 30, 1e-6
_MOST_UNLINKED_ROUNDS, _UNLINKED_SETTLED, _MOST_SETBACKS, _DRAWN_IN = 25, 1e-10, 1, 0.02
_CONTINUED_SETTLED = 1e-4


def reweighted_path(loss: Loss, family: Family, sample: Sample) -> Path:
    """Each candidate starts from its own least-squares fit."""
    if isinstance(loss, Deviance) and loss.link:
        if isinstance(family, ByGroup) and family.form == "separate":  # they share no scale, and may each separate
            return replace(family, inner=_Linked(family.inner, loss)).fit_path(sample)
        if path := family.fit_likelihood(sample, loss):
            return path
        if not (family.inner if isinstance(family, ByGroup) else family).has_fixed_basis:
            return one_step_path(loss, family, sample)
    plain = family.fit_path(sample)
    paths = [
        plain
        if reason or at >= plain.distinct
        else _continued_path(loss, plain, at, sample)
        or settled_path(loss, family.up_to(at), plain.predictor(at), at, sample)
        for at, reason in enumerate(plain.reasons)
    ]
    path = JoinedPath(
        [own.reasons[at] or own.predictor(at) for at, own in enumerate(paths)], lambda: paths[0].objection
    )
    path.distinct, path.cells = plain.distinct, plain.cells * len(paths)
    return path


class _Linked(Family, Struct, frozen=True):
    inner: Family
    loss: Deviance

    def fit_path(self, sample: Sample) -> Path:
        return reweighted_path(self.loss, self.inner, sample)


def _continued_path(loss: Loss, path: Path, at: int, sample: Sample) -> Path | None:
    """Each round goes on from the last, where the family offers that. Such a fit is itself only so exact."""
    response, weights = loss.working(sample, path.predictor(at).predict(sample.x))
    for _ in range(_MOST_PENALISED_ROUNDS):
        pulse()
        if (moved := path.continued(at, replace(sample, y=response, weights=weights))) is None:
            return None
        path, before = moved, weights
        response, weights = loss.working(sample, path.predictor(at).predict(sample.x))
        if np.abs((weights - before) / sample.row_weights).max() < _CONTINUED_SETTLED:
            break
    return path


def settled_path(loss: Loss, family: Family, start: Predictor, at: int, sample: Sample) -> Path:
    if isinstance(loss, Deviance) and loss.link:
        return path_through(loss, family, sample, scored(loss, start.basis(sample.x), sample))
    if isinstance(loss, Deviance):
        return _unlinked_path(loss, family, start, at, sample)
    is_restless = start.is_penalised and not start.linear
    rounds, settled = (_MOST_PENALISED_ROUNDS, _PENALISED_SETTLED) if is_restless else (_MOST_ROUNDS, _SETTLED)
    refit = _refitter(family, at, start, sample)
    return family.fit_path(settled_rows(loss, sample, start.predict(sample.x), refit, rounds, settled))


def settled_rows(
    loss: Loss, sample: Sample, fitted: Floats, refit: Refit, rounds: int = _MOST_ROUNDS, settled: float = _SETTLED
) -> Sample:
    """The sample with the last round's working response and weights."""
    response, weights = loss.working(sample, fitted)
    for _ in range(rounds):
        pulse()
        if (moved := refit(response, weights)) is None:
            break
        before, (response, weights) = (response, weights), loss.working(sample, moved)
        still = np.abs(response - before[0]).max() <= settled * np.ptp(response)
        if still and np.abs((weights - before[1]) / sample.row_weights).max() < settled:
            break
    return replace(sample, y=response, weights=weights)


def _unlinked_path(loss: Deviance, family: Family, start: Predictor, at: int, sample: Sample) -> Path:
    """Near the edge of y's range the weights swing widely, so the deviance says when to stop, and what to keep."""

    def refitted(fitted: Floats) -> tuple[Path, Floats, float]:
        pulse()
        path = family.fit_path(replace(sample, weights=loss.working(sample, fitted)[1]))
        if path.reasons[at]:
            return path, fitted, np.inf
        moved = path.predictor(at).predict(sample.x)
        return path, moved, float(loss.losses(sample.y, loss.mean(moved), sample.row_weights).sum())

    # Least squares may reach the edge, where a row's weight would pin the curve for good.
    weighed = _DRAWN_IN * sample.mean(sample.y) + (1 - _DRAWN_IN) * loss.mean(start.predict(sample.x))
    (best, fitted, least), setbacks = refitted(weighed), 0
    for _ in range(_MOST_UNLINKED_ROUNDS):
        trial = weighed + (loss.mean(fitted) - weighed) / 4**setbacks
        path, moved, deviance = refitted(trial)
        if not abs(deviance - least) > _UNLINKED_SETTLED * least:
            return path if deviance < least else best
        if deviance < least:
            best, fitted, least, weighed = path, moved, deviance, trial
        elif (setbacks := setbacks + 1) > _MOST_SETBACKS:
            break
    return best


def _refitter(family: Family, at: int, start: Predictor, sample: Sample) -> Refit:
    """A linear model with no penalty keeps its columns, so it needs only a small solve."""
    if start.linear and not start.is_penalised:
        basis, first = start.basis(sample.x), start.predict(sample.x)

        def solved(response: Floats, weights: Floats) -> Floats:
            step = np.linalg.lstsq((basis.T * weights) @ basis, (weights * (response - first)) @ basis)[0]
            return np.asarray(first + basis @ step)

        return solved

    def refitted(response: Floats, weights: Floats) -> Floats | None:
        path = family.fit_path(replace(sample, y=response, weights=weights))
        return None if path.reasons[at] else path.predictor(at).predict(sample.x)

    return refitted
