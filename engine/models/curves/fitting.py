"""From rows to the least-squares curve, with no starting values needed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from ...base.wording import counted
from ...data.sample import Sample
from .constraints import FREE
from .descent import Points, Rows, descend, screened, together
from .draws import drawn
from .fit import CurveFit
from .form import Form
from .shapes import Shape

SEARCHED_ROWS = 2_000  # starts are compared on no more rows than this; the best then meets them all
_DRAWN_ROWS = 200


class _Effort(NamedTuple):
    draws: int
    followed: int
    patience: int  # rounds without a gain


# By the number of nonlinear parameters.
_EFFORTS = [
    _Effort(*each) for each in ((1, 1, 0), (150, 5, 0), (600, 12, 1), (900, 16, 1), (1000, 20, 2), (1000, 20, 3))
]


def fit_shape(form: Form, shape: Shape, given: dict[int, float], samples: Sequence[Sample]) -> list[CurveFit | str]:
    """One fit for each sample, from its own rows alone. Several at once only saves calls."""
    with np.errstate(all="ignore"):
        origins = [_origin(form, shape, sample) for sample in samples]
        moved = [replace(s, x=s.x - origin) if origin else s for s, origin in zip(samples, origins, strict=True)]
        starts = _shape_starts(form, shape, given, moved)
        rows = few = Rows.of(moved, form.first)
        if rows.y.shape[2] > SEARCHED_ROWS:
            few = Rows.of([_some(sample, SEARCHED_ROWS) for sample in moved], form.first)
        found = screened(form.relaxed, few, starts).best(shape.tries + 3 * (form.limits.count(FREE) < len(form.names)))
        found = _settled(form, few, found.values, 60, 1e-5).best(1)
        if few is not rows:
            found = descend(form, rows, found.values, 20, 1e-5)
        sizes = np.abs(starts).mean(axis=1)
        return [
            _failure(form, sample, sse[0]) or _tidied(shape, CurveFit(form, shape, values[0], sample, size, origin))
            for sample, values, sse, size, origin in zip(samples, *found, sizes, origins, strict=True)
        ]


def fit_formula(form: Form, given: dict[int, float], sample: Sample) -> CurveFit | str:
    """Given values are tried beside the search's own, so a poor start cannot spoil the fit."""
    with np.errstate(all="ignore"):
        easy, some, random = form.relaxed, _some(sample, _DRAWN_ROWS), generator(0, Stream.CURVE_STARTS)
        few, rows = Rows.of([some], form.first), Rows.of([sample], form.first)
        effort = _EFFORTS[min(len(easy.nonlinear), len(_EFFORTS) - 1)]
        draws = drawn(easy, some, effort.draws, {}, random)
        starts = _searched(easy, few, draws, effort, random).values
        if given:
            own = drawn(easy, some, 1 if given.keys() >= set(easy.nonlinear) else 200, given, random)
            starts = np.concatenate([screened(easy, few, own[None]).best(1).values, starts], axis=1)
        most = rows if len(sample) <= SEARCHED_ROWS else Rows.of([_some(sample, SEARCHED_ROWS)], form.first)
        found = _preferred(_settled(form, most, starts, 150, 1e-4), given, most)
        found = descend(form, rows, found.values, 150 if most is rows else 30, 1e-8)
        sizes = np.median(np.abs(np.nan_to_num(draws)), axis=0)
        return _failure(form, sample, found.sse[0, 0]) or CurveFit(form, None, found.values[0, 0], sample, sizes)


def _searched(form: Form, rows: Rows, draws: Floats, effort: _Effort, random: np.random.RandomState) -> Points:
    """Follow the best draws a few steps down. Then redraw parts of the leaders, until that has stopped gaining."""

    def explored(starts: Floats) -> Points:
        return descend(form, rows, screened(form, rows, starts[None]).best(effort.followed).values, 12, 1e-2)

    found, idle = explored(draws).best(effort.followed), 0
    for _ in range(5 * effort.patience):
        sse = found.sse[0]
        leaders = np.flatnonzero(np.append(True, sse[1:] > 1.01 * sse[:-1]))[:3]  # one for each optimum
        parents = found.values[0, random.choice(leaders, len(draws) // 2)]
        parts = form.parts[random.randint(len(form.parts), size=(2, len(parents)))]
        redrawn = parts[0] | (parts[1] & (random.uniform(size=(len(parents), 1)) < 0.3))
        children = np.where(redrawn, random.permutation(draws)[: len(parents)], parents)
        # A child that only matches its parent would crowd out those that could beat it in a few steps.
        near = parents * (1 + 0.2 * random.normal(size=parents.shape))
        lucky = np.concatenate([children[: effort.followed // 2], near[: effort.followed // 4]])
        found = together([found, explored(children), descend(form, rows, lucky[None], 12, 1e-2)])
        found = found.best(3 * effort.followed)
        idle = 0 if found.sse[0, 0] < 0.999 * sse[0] else idle + 1
        if idle == effort.patience:
            break
    return found.best(3 + effort.patience * 2)


def _settled(form: Form, rows: Rows, starts: Floats, steps: int, tolerance: float) -> Points:
    """Linear parameters are solved for first, and only then held to their bounds."""
    found = descend(form.relaxed, rows, starts, steps, tolerance)
    if form.relaxed is form:
        return found
    return descend(form, rows, np.concatenate([found.values, starts], axis=1), 2 * steps, tolerance)


def _preferred(found: Points, given: dict[int, float], rows: Rows) -> Points:
    """Of equally good fits, as when two terms can change places: the nearest to the start, or the most positive."""
    values, sse = found.values[0], found.sse[0]
    if given:
        own, start = values[:, list(given)], np.array(list(given.values()))
        distance = (np.abs(own - start) / (np.abs(own) + np.abs(start) + 1e-300)).sum(axis=1)
    else:
        distance = (values < 0).sum(axis=1)
    tied = sse <= sse.min() * (1 + 1e-7) + 1e-26 * (rows.y**2).mean() * rows.y.size
    return found.picked(np.argmin(np.where(tied, distance, np.inf)).reshape(1, 1))


def _shape_starts(form: Form, shape: Shape, given: dict[int, float], samples: Sequence[Sample]) -> Floats:
    """(samples, starts, parameters)."""
    found = [shape.starts(sample.x[:, 0], sample.y) for sample in samples]
    starts = np.zeros((len(samples), max(map(len, found[0].values()), default=1), len(form.names)))
    for name in found[0]:
        starts[:, :, form.names.index(name)] = [own[name] for own in found]
    if shape.mirrored and any(limits != FREE for limits in form.limits):
        starts = np.hstack([starts, starts * [-1 if name == shape.mirrored else 1 for name in form.names]])
    for at in form.relaxed.nonlinear:
        if np.isfinite(form.high[at] - form.low[at]):
            starts = np.hstack([starts, _with(starts, {at: np.linspace(*form.limits[at], 12)[1:-1]})])
    return np.hstack([_with(starts, {at: np.array([v]) for at, v in given.items()}), starts]) if given else starts


def _with(starts: Floats, values: dict[int, Floats]) -> Floats:
    """Each start, with each of these values of some parameters."""
    changed = starts.repeat(len(next(iter(values.values()))), axis=1)
    for at, own in values.items():
        changed[:, :, at] = np.tile(own, starts.shape[1])
    return changed


def _origin(form: Form, shape: Shape, sample: Sample) -> float:
    """Far from zero, exp(rate · x) overflows, so x is counted from its start unless an amplitude is constrained."""
    sized = [limits for name, limits in zip(form.names, form.limits, strict=True) if shape.quantities[name].at_origin]
    if not sized or any(limit and np.isfinite(limit) for limits in sized for limit in limits):
        return 0.0
    low, high = float(sample.x[:, 0].min()), float(sample.x[:, 0].max())
    return low if sample.variables[0].kind == "date" or max(low, -high) > (high - low) / 3 else 0.0


def _tidied(shape: Shape, fit: CurveFit) -> CurveFit:
    """In the conventional parameters, where the constraints allow; and with x from zero, where that can be written."""
    form, x = fit.form, fit.sample.x[:, 0]
    named = fit.named(fit.values.tolist())
    if changes := shape.tidy(named, x):
        values = np.array(list((named | changes).values()))
        fit = replace(fit, values=values) if ((form.low <= values) & (values <= form.high)).all() else fit
    if fit.origin and fit.sample.variables[0].kind != "date":
        # Such a parameter multiplies an exponential, which is its own derivative's value.
        factors = fit.jacobian(np.zeros((1, 1)))[0]
        factors[[not shape.quantities[name].at_origin for name in form.names]] = 1
        if ((factors > 1e-100) & (factors < 1e100)).all():
            fit = replace(fit, values=fit.values * factors, origin=0.0)
    return fit


def _failure(form: Form, sample: Sample, sse: float) -> str | None:
    if len(sample) < len(form.free):
        cause = (
            f"It has {counted(len(form.free), 'parameter')}, and only {counted(len(sample), 'row')} to be fitted to."
        )
        return f"{cause} Fix some of them, or use more rows or more folds."
    if not np.isfinite(sse):
        cause = "The curve is undefined or too large on some rows, for every value of its parameters that was tried."
        return f"{cause} Check the formula and its constraints, or give starting values."
    return None


def _some(sample: Sample, count: int) -> Sample:
    """At random, since every tenth row could hide a wave."""
    if len(sample) <= count:
        return sample
    return sample.take(np.sort(np.random.default_rng(0).choice(len(sample), count, replace=False)))
