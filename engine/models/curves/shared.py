"""One least-squares fit of a curve to several groups, with some parameters common to them all.

The Jacobian is block-angular, so the work grows only in step with the groups. Each group's own parameters are fitted
with the shared ones held, and the shared ones take Levenberg-Marquardt steps on the Schur complement.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Floats
from ...data.sample import Sample
from .descent import screened, settled
from .fit import CurveFit, Precision, Together, precision_of
from .fitting import from_origin, tidied
from .form import Form
from .marquardt import Problems, Rows, minimised
from .origin import moved, origin_for, shift_of

_OFFERED, _LEADERS = 12, 2  # groups whose own optima start the others; and whose shared values are tried


def fit_together(apart: Sequence[CurveFit], samples: Sequence[Sample], names: set[str]) -> list[CurveFit | str]:
    """`apart` are fits of one form that serve as starts. A group with too few rows is left out."""
    form = Counter(fit.form for fit in apart).most_common(1)[0][0]
    apart = [fit for fit in apart if fit.form is form]
    own = _held(form, frozenset(at for at, name in enumerate(form.names) if name in names))
    able = [at for at, sample in enumerate(samples) if len(sample) >= len(own.free)]
    found: list[CurveFit | str] = ["Its rows are too few for the parameters that are its own."] * len(samples)
    if able:
        with np.errstate(all="ignore"):
            fits = _fitted(form, own, apart, [samples[at] for at in able])
        for at, fit in zip(able, fits, strict=True):
            found[at] = fit
    return found


@lru_cache(maxsize=32)
def _held(form: Form, shared: frozenset[int]) -> Form:
    return Form(form.formula, form.limits, [pair for pair in form.orders if shared.isdisjoint(pair)], shared)


def _fitted(form: Form, own: Form, apart: list[CurveFit], samples: list[Sample]) -> list[CurveFit]:
    shared, origin = [at for at in form.free if at in own.held], _common_origin(form, own, samples)
    heaviest = max(1.0 if sample.weights is None else float(sample.weights.max()) for sample in samples)
    rows = Rows.of([from_origin(sample, origin) for sample in samples], form.first, heaviest)
    optima = np.array([moved(form, fit.values, origin - fit.origin) for fit in apart])
    by_sample = {id(fit.sample): values for fit, values in zip(apart, optima, strict=True)}
    typical, fullest = np.median(optima, axis=0), optima[np.argsort([-np.ptp(fit.sample.y) for fit in apart])]
    starts = np.array([[by_sample.get(id(sample), typical), typical, *fullest[:_OFFERED]] for sample in samples])
    tried = []
    for leader in (typical, *fullest[:_LEADERS]):
        starts[..., shared] = leader[shared]
        tried.append(settled(own, rows, screened(own, rows, starts).best(2).values, 10, 1e-2).best(1))
    values = min(tried, key=lambda points: points.sse.sum()).values
    if shared:
        values = minimised(_Joint(form, own, rows, shared), values.reshape(1, 1, -1), 100, 1e-5).values
    sizes = np.median([fit.sizes for fit in apart], axis=0)
    fits = [
        CurveFit(form, apart[0].shape, each, sample, sizes, origin)
        for each, sample in zip(values.reshape(len(samples), -1), samples, strict=True)
    ]
    tidy = [tidied(fit) for fit in fits]
    if all((fit.values[shared] == tidy[0].values[shared]).all() and fit.origin == tidy[0].origin for fit in tidy):
        fits = tidy
    joint = _JointPrecision(fits, own, shared)
    return [replace(fit, together=Together(shared, partial(joint.of_group, at))) for at, fit in enumerate(fits)]


def _common_origin(form: Form, own: Form, samples: list[Sample]) -> float:
    """Zero where a move would change what is shared: a size at x = 0 is not common elsewhere unless the rate is."""
    if shift := shift_of(form):
        rules = (rule for at, rule in shift.rules.items() if at in own.held)
        if all(own.held.issuperset(form.parameters_in(rule)) for rule in rules):
            return min((origin_for(form, sample) for sample in samples), key=abs)
    return 0.0


class _Profile:
    """Every group at its best for the shared values. It writes the groups' own into `values`."""

    def __init__(self, joint: "_Joint", values: Floats) -> None:
        self._joint, self._values = joint, values.reshape(len(joint.groups.y), 1, -1)
        self._values[..., joint.moving] = self._values[0, 0, joint.moving]
        found = settled(joint.own, joint.groups, self._values, 30, 1e-6).best(1)
        self._values[...], self.sse = found.values, found.sse.sum().reshape(1, 1)

    def normal_equations(self) -> Floats:
        form, rows, own, values = self._joint.form, self._joint.groups, self._joint.own.free, self._values[:, 0]
        fitted, slopes = form.linearised([x[:, 0] for x in rows.x], values.T[..., None])
        slopes, residuals = slopes.transpose(1, 2, 0) * rows.roots.mT, rows.y[:, 0] - fitted * rows.roots[:, 0]
        local = slopes[..., own] * ((form.low < values) & (values < form.high))[:, None, own]
        local /= np.linalg.norm(local, axis=1, keepdims=True) + 1e-300
        common = slopes[..., self._joint.moving]
        common -= local @ np.linalg.solve(local.mT @ local + 1e-13 * np.eye(len(own)), local.mT @ common)
        return np.asarray((common.mT @ np.dstack([common, residuals])).sum(axis=0)[None, None])


class _Joint(Problems):
    """One problem, whose values are those of every group in turn. The first group's shared ones take the steps."""

    def __init__(self, form: Form, own: Form, groups: Rows, shared: list[int]) -> None:
        self.form, self.own, self.groups, self.moving = form, own, groups, shared
        self.rows = Rows([], groups.y.reshape(1, 1, -1), groups.roots.reshape(1, 1, -1))
        self.bounds = form.low[shared], form.high[shared]

    def allowed(self, values: Floats) -> Floats:
        values[..., self.moving] = values[..., self.moving].clip(
            self.form.low[self.moving], self.form.high[self.moving]
        )
        return values

    def at(self, values: Floats) -> _Profile:
        return _Profile(self, values)


class _JointPrecision:
    """The inverse of JᵀWJ by blocks. It is worked out only when asked for, which a fold never does."""

    def __init__(self, fits: list[CurveFit], own: Form, shared: list[int]) -> None:
        self._fits, self._own, self._shared = fits, own, [at for at in shared if at in fits[0].estimated]

    def of_group(self, at: int) -> Precision:
        return self._of_all[at]

    @cached_property
    def _of_all(self) -> list[Precision]:
        fits, shared = self._fits, self._shared
        alone = [replace(fit, form=self._own).precision for fit in fits]
        slopes, residuals, y = zip(*(fit.weighted() for fit in fits), strict=True)
        # How each group's own parameters follow the shared ones, and what is left of the shared ones' slopes.
        follows = [each.root @ ((own @ each.root).T @ own[:, shared]) for each, own in zip(alone, slopes, strict=True)]
        left = np.vstack([own[:, shared] - own @ follow for own, follow in zip(slopes, follows, strict=True)])
        norms = np.linalg.norm(np.vstack([own[:, shared] for own in slopes]), axis=0)
        spare = len(left) - len(shared) - sum(each.root.shape[1] for each in alone)
        common = precision_of(left, 1 / (norms + 1e-300), np.concatenate(residuals), np.concatenate(y), spare)
        open_ones, joint = tuple(shared[at] for at in common.undetermined), []
        for each, follow in zip(alone, follows, strict=True):
            root = -follow @ common.root
            root[shared] = common.root
            converged = (each.converged and common.converged) or not self._own.is_smooth
            undetermined = each.undetermined + open_ones
            joint.append(Precision(np.hstack([root, each.root]), undetermined, converged, root.shape[1]))
        return joint
