"""How much wider an interval must be beyond the rows, where no held-out miss can say how the model does.

Past the edge of an input's range, its effect may stop or may double. So the 95% margin grows by the larger of how far
the prediction has moved since the edge, and how far the input's mean slope would have moved it.
"""

import numpy as np
from msgspec import Struct, field

from ...base.arrays import Floats
from ...data.sample import Sample
from ...models.fit import Fit

_PROBED_ROWS, _PROBES = 5, 9
_FLATTENED = 1.1  # a flexible fit falls short at both ends of a range, so the true slope is a little steeper


class Distance(Struct, frozen=True, eq=False):
    fit: Fit
    sample: Sample
    inputs: list[int]  # the numbers and dates that it reads
    swings: dict[int, float] = field(default_factory=dict)  # found as they are needed

    def margins(self, x: Floats, fitted: Floats, noise: Floats) -> Floats:
        """On the fitted scale, and 0 within the range. `noise` is the margin there, which an idle input still adds."""
        (low, high), own = self.sample.extremes[:, self.inputs], x[:, self.inputs]
        nearest, found = own.clip(low, high), np.zeros(len(x))
        beyond = np.nan_to_num(np.abs(own - nearest) / np.where(high > low, high - low, np.inf))  # in ranges
        if len(rows := np.flatnonzero(beyond.any(axis=1))):
            edges, places = x[rows], np.flatnonzero(beyond.any(axis=0))
            edges[:, self.inputs] = nearest[rows]
            swings = np.hypot([self._swing(self.inputs[place]) for place in places], noise[rows, None])
            expected = np.hypot.reduce(beyond[np.ix_(rows, places)] * swings, axis=1)
            found[rows] = np.fmax(_FLATTENED * expected, np.abs(fitted[rows] - self._fitted(edges)))
        return found

    def _swing(self, index: int) -> float:
        """How far the prediction typically moves as this input crosses its range."""
        if index not in self.swings:
            rows = np.linspace(0, len(self.sample) - 1, _PROBED_ROWS).astype(int)
            probes = self.sample.x[rows].repeat(_PROBES, axis=0)
            low, high = self.sample.extremes[:, index]
            probes[:, index] = np.tile(np.linspace(low, high, _PROBES), _PROBED_ROWS)
            self.swings[index] = float(np.nan_to_num(np.ptp(self._fitted(probes).reshape(-1, _PROBES), axis=1)).mean())
        return self.swings[index]

    def _fitted(self, x: Floats) -> Floats:
        return self.fit.predictor.predict(self.fit.preparation.inputs(x))
