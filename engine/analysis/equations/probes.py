"""The points at which a printed equation must agree with the fit. They come from the fitting rows alone."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ..inference.model import FittedModel

BEYOND = 0.25  # how far past each end of an input the equation must hold, as a share of its range
_ROWS = 100
_STEPS = np.concatenate([np.linspace(0, 1, 41), [-BEYOND, -BEYOND / 4, 1 + BEYOND / 4, 1 + BEYOND]])


class Probes(Struct, frozen=True, eq=False):
    rows: Floats  # some fitting rows, (rows, inputs)
    low: Floats  # of each input, over all fitting rows
    high: Floats
    x: Floats  # those rows, then steps across and beyond the ranges, then each category level
    fitted: Floats
    allowed: Floats  # the error that a reader would not notice, at each point
    size: float  # of the largest fitted value among the rows


def probes_of(model: FittedModel) -> Probes:
    sample = model.prepared
    low, high = sample.extremes
    picked = np.linspace(0, len(sample) - 1, min(len(sample), _ROWS)).astype(int)
    rows, numeric = sample.x[picked], sample.numeric()
    steps = rows[np.arange(len(_STEPS)) % len(rows)]
    steps[:, numeric] = low[numeric] + _STEPS[:, None] * (high - low)[numeric]
    x = np.vstack([rows, steps, _every_level(model, rows)])
    fitted = model.fit.predictor.predict(x)
    among_rows = fitted[: len(rows)]
    size = float(np.abs(among_rows).max())
    spread = float(np.ptp(among_rows) or np.ptp(sample.y[picked]) or size)
    noise = np.sqrt(model.sse / sample.total_weight)
    allowed = np.full(len(x), max(float(np.clip(noise / 100, 1e-6 * spread, 1e-4 * spread)), 1e-14 * size, 1e-300))
    # Where the curve shoots far past the data, its leading digits are enough.
    allowed[len(rows) :] += 1e-4 * np.maximum(np.abs(fitted[len(rows) :] - among_rows.mean()) - spread, 0)
    defined = np.isfinite(fitted)
    return Probes(rows, low, high, x[defined], fitted[defined], allowed[defined], size)


def _every_level(model: FittedModel, rows: Floats) -> Floats:
    """Rare levels too, so that no indicator goes unchecked."""
    sample = model.prepared
    seen = {index: sample.levels_seen(index) for index in sample.categorical()}
    count = max(map(len, seen.values()), default=0)
    x = rows[np.arange(count) % len(rows)]
    for index, codes in seen.items():
        x[:, index] = np.resize(codes, count)
    return x
