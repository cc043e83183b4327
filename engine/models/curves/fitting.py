"""From rows to the least-squares curve, with no starting values needed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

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
_DRAWN_ROWS = 300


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
        found = _settled(form, few, found.values, 60, 1e-6).best(1)
        if few is not rows:
            found = descend(form, rows, found.values, 20, 1e-6)
        sizes = np.abs(starts).mean(axis=1)
        return [
            _failure(form, sample, sse[0]) or _tidied(shape, CurveFit(form, shape, values[0], sample, size, origin))
            for sample, values, sse, size, origin in zip(samples, *found, sizes, origins, strict=True)
        ]


def fit_formula(form: Form, given: dict[int, float], sample: Sample) -> CurveFit | str:
    """Draw starts, follow the best a few steps, then redraw parts of the leaders until that gains nothing."""
    with np.errstate(all="ignore"):
        easy, some, random = form.relaxed, _some(sample, _DRAWN_ROWS), generator(0, Stream.CURVE_STARTS)
        few, rows, hard = Rows.of([some], form.first), Rows.of([sample], form.first), min(len(easy.nonlinear), 5)
        draws = drawn(easy, some, (1, 120, 600, 1000, 1500, 1500)[hard], {}, random)
        followed = (1, 5, 16, 30, 40, 40)[hard]
        found = _explored(easy, few, draws, followed)
        for _ in range(2 * hard * (hard > 1)):
            parents = found.values[0, random.randint(min(3, followed), size=len(draws))]
            mixed = np.where(random.uniform(size=draws.shape) < 0.4, random.permutation(draws), parents)
            changed = (mixed != parents)[:, easy.nonlinear].any(axis=1)
            before, found = found.sse[0, 0], together([found, _explored(easy, few, mixed[changed], followed)])
            found = found.best(followed)
            if not found.sse[0, 0] < 0.999 * before:
                break
        starts = found.best(2 + hard).values
        if given:
            own = screened(
                easy, few, drawn(easy, some, 1 if len(given) == len(form.names) else 200, given, random)[None]
            )
            starts = np.concatenate([own.best(1).values, starts], axis=1)
        if len(sample) > SEARCHED_ROWS:
            found = _settled(form, Rows.of([_some(sample, SEARCHED_ROWS)], form.first), starts, 100, 1e-3)
            found = descend(form, rows, _preferred(found, given, rows).values, 30, 1e-7)
        else:
            found = _settled(form, rows, starts, 150, 1e-4)
            found = descend(form, rows, _preferred(found, given, rows).values, 150, 1e-8)
        sizes = np.median(np.abs(np.nan_to_num(draws)), axis=0)
        return _failure(form, sample, found.sse[0, 0]) or CurveFit(form, None, found.values[0, 0], sample, sizes)


def _explored(form: Form, rows: Rows, starts: Floats, count: int) -> Points:
    return descend(form, rows, screened(form, rows, starts[None]).best(count).values, 15, 1e-2).best(count)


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
