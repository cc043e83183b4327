"""From rows to the least-squares curve, with no starting values needed."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from ...base.wording import counted
from ...data.sample import Sample
from .constraints import FREE
from .conventions import conventional, within_a_turn
from .descent import descend, screened, settled
from .draws import drawn
from .fit import CurveFit
from .form import Form
from .marquardt import Rows
from .origin import moved, origin_for, shift_of
from .search import searched, some_rows
from .shape import Shape

SEARCHED_ROWS = 2_000  # starts are compared on no more rows than this; the best then meets them all
_RESTARTS = 5


def fit_shape(form: Form, shape: Shape, given: dict[int, float], samples: Sequence[Sample]) -> list[CurveFit | str]:
    """One fit for each sample, from its own rows alone. Several at once only saves calls."""
    with np.errstate(all="ignore"):
        origins = [origin_for(form, sample) for sample in samples]
        near = [from_origin(sample, origin) for sample, origin in zip(samples, origins, strict=True)]
        starts = shape_starts(form, shape, given, near)
        rows = few = Rows.of(near, form.first)
        if rows.y.shape[2] > SEARCHED_ROWS:
            few = Rows.of([some_rows(sample, SEARCHED_ROWS) for sample in near], form.first)
        found = screened(form.relaxed, few, starts).best(shape.tries + 3 * (form.limits.count(FREE) < len(form.names)))
        found = settled(form, few, found.values, 60, 1e-5).best(1)
        if few is not rows:
            found = descend(form, rows, found.values, 20, 1e-5)
        sizes = np.abs(starts).mean(axis=1)
        return [
            _failure(form, sample, sse[0]) or tidied(CurveFit(form, shape, values[0], sample, size, origin))
            for sample, values, sse, size, origin in zip(samples, *found, sizes, origins, strict=True)
        ]


def fit_formula(form: Form, given: dict[int, float], sample: Sample) -> CurveFit | str:
    """Given values are tried beside the search's own, so a poor start cannot spoil the fit."""
    with np.errstate(all="ignore"):
        easy, origin = form.relaxed, origin_for(form, sample)
        starts, sizes = searched(easy, from_origin(sample, origin))
        if given:
            some, count = some_rows(sample, 200), 1 if given.keys() >= set(easy.nonlinear) else 200
            own = moved(form, drawn(easy, some, count, given, generator(0, Stream.CURVE_STARTS)), origin)
            few = Rows.of([from_origin(some, origin)], form.first)
            starts = np.hstack([screened(easy, few, own[None]).best(1).values, starts])
        fit, sse = polished(CurveFit(form, None, starts[0, 0], sample, sizes, origin), starts, given)
        return _failure(form, sample, sse) or fit


def restarted(fit: CurveFit, others: Sequence[CurveFit], given: dict[int, float]) -> CurveFit:
    """Never worse on its own rows than any of the others, which are the same form fitted to some of those rows."""
    with np.errstate(all="ignore"):
        form, origin = fit.form, origin_for(fit.form, fit.sample)
        starts = np.array([[moved(form, each.values, origin - each.origin) for each in (fit, *others)]])
        rows = Rows.of([from_origin(fit.sample, origin)], form.first)
        found = screened(form, rows, starts)
        worth_it = found.sse[0, 0] * (1 - 1e-7) - 1e-26 * np.sum(rows.y**2)
        if fit.shape is None:  # a better optimum may show only once it has been followed down
            found = descend(form, rows, found.best(_RESTARTS).values, 30, 1e-2)
        if not found.sse.min() < worth_it:
            return fit
        return polished(replace(fit, origin=origin), found.best(1).values, given)[0]


def polished(fit: CurveFit, starts: Floats, given: dict[int, float]) -> tuple[CurveFit, float]:
    """With the best values that the starts lead to, and their SSE."""
    form, near = fit.form, from_origin(fit.sample, fit.origin)
    rows = most = Rows.of([near], form.first)
    if len(near) > SEARCHED_ROWS and starts.shape[1] > 1:
        most = Rows.of([some_rows(near, SEARCHED_ROWS)], form.first)
    found = settled(form, most, starts, 150, 1e-4)
    if fit.shape is None and np.isfinite(found.sse).any():
        found = conventional(form, most, found, given)
    found = descend(form, rows, found.best(1).values, 150 if len(near) <= SEARCHED_ROWS else 30, 1e-8)
    return tidied(replace(fit, values=found.values[0, 0])), float(found.sse[0, 0])


def from_origin(sample: Sample, origin: float) -> Sample:
    return replace(sample, x=sample.x - origin) if origin else sample


def tidied(fit: CurveFit) -> CurveFit:
    """In the conventional parameters, where the constraints allow; and with x from zero, where that can be written."""
    form, shape, x = fit.form, fit.shape, fit.sample.x
    if shape and (changes := shape.tidy(named := fit.named(fit.values.tolist()), x[:, 0])):
        values = np.array(list((named | changes).values()))
        if (form.allowed(values) == values).all():
            fit = replace(fit, values=values)
    shift = shift_of(form) if fit.origin and not (shape and fit.sample.variables[0].kind == "date") else None
    if shift and (about_zero := shift.about_zero(fit.values, fit.origin)) is not None:
        fit = replace(fit, values=about_zero, origin=0.0)
    if shape is None or shape.has_phase:
        fit = replace(fit, values=within_a_turn(form, fit.values, x - fit.origin))
    return fit


def shape_starts(form: Form, shape: Shape, given: dict[int, float], samples: Sequence[Sample]) -> Floats:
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
