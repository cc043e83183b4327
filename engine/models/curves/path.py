"""A curve's candidates: one, or a sum for each number of peaks."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from ..family import Path
from ..predictor import Predictor
from .fit import CurveFit
from .fitting import polished, restarted
from .form import Form
from .peak_shapes import MOST_PEAKS, peak_shape
from .peaks import PeakSum, best_peaks
from .shape import Shape


class CurvePath(Path):
    """The last of its `fits` stands for all the candidates that follow."""

    def __init__(
        self, fits: Sequence[CurveFit | str], candidates: int = 1, given: dict[int, float] | None = None
    ) -> None:
        super().__init__([*fits, *[fits[-1]] * (candidates - len(fits))])
        self.fits, self._given, self.distinct = fits, given or {}, len(fits)
        self.cells = 0 if isinstance(fits[0], str) else fits[0].sample.x.size + len(fits[0].sample)

    @property
    def objection(self) -> str | None:
        """One peak too many is expected to be ill-determined, so only a lone candidate has any."""
        if isinstance(first := self.fits[0], str):
            return first
        return first.objection if len(self.reasons) == 1 else None

    def predict_all(self, x: Floats) -> Floats:
        found = np.array([np.full(len(x), np.nan) if isinstance(fit, str) else fit.predict(x) for fit in self.fits])
        return found[np.minimum(np.arange(len(self.reasons)), len(found) - 1)]

    def restarted(self, folds: Sequence[Path]) -> Path:
        fits = []
        for at, fit in enumerate(self.fits):
            if not (isinstance(fit, str) or fit.together):
                theirs = (path.predictor(at) for path in folds if not path.reasons[at])
                others = [other for other in theirs if isinstance(other, CurveFit) and other.form is fit.form]
                fit = restarted(fit, others, self._given)
            fits.append(fit)
        return CurvePath(fits, len(self.reasons), self._given)


class PeaksPath(CurvePath):
    """`widest` is the form with the most peaks, which holds the user's constraints.

    Once there are `rivals` from the folds, a candidate is restarted from them and fully polished when it is asked for.
    """

    def __init__(self, sums: Sequence[PeakSum], widest: Form, sample: Sample, rivals: Sequence[PeakSum] = ()) -> None:
        super().__init__([_peak_fit(each, widest, sample) for each in sums], MOST_PEAKS + 1)
        self.sums, self._widest, self._sample, self._rivals = sums, widest, sample, rivals
        self._best: dict[int, CurveFit] = {}

    def restarted(self, folds: Sequence[Path]) -> Path:
        rivals = [each for path in folds if isinstance(path, PeaksPath) for each in path.sums]
        return PeaksPath(self.sums, self._widest, self._sample, rivals)

    def continued(self, complexity: int, sample: Sample) -> Path:
        own = self.sums[min(complexity, len(self.sums) - 1)]
        return PeaksPath([best_peaks(sample, [own])], self._widest, sample)

    def predictor(self, complexity: int) -> Predictor:
        if not self._rivals:
            return super().predictor(complexity)
        own = self.sums[min(complexity, len(self.sums) - 1)]
        if own.count not in self._best:
            alike = [each for each in self._rivals if (each.count, each.profile) == (own.count, own.profile)]
            self._best[own.count] = _peak_fit(best_peaks(self._sample, [own, *alike]), self._widest, self._sample)
        return self._best[own.count]


@lru_cache(maxsize=128)
def _within(shape: Shape, widest: Form) -> Form:
    """With those of the wider form's constraints that name its own parameters."""
    places = {widest.names.index(name): at for at, name in enumerate(shape.parsed.parameters)}
    orders = [(places[low], places[high]) for low, high in widest.orders if low in places and high in places]
    return Form(shape.parsed, [widest.limits[at] for at in places], orders)


def _peak_fit(found: PeakSum, widest: Form, sample: Sample) -> CurveFit:
    shape = peak_shape(found.count, found.profile)
    form = _within(shape, widest)
    values = np.array([found.values[name] for name in form.names])
    fit = CurveFit(form, shape, values, sample, np.abs(values))
    return fit if np.array_equal(form.allowed(values), values) else polished(fit, values[None, None], {})[0]
