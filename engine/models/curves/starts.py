"""A few starting values for each named shape, read off the rows. Linear parameters need none.

Each function takes x and y, and gives arrays of one length that does not depend on the rows.
"""

import math

import numpy as np

from ...base.arrays import Floats
from .waves import strongest_cycles

Starts = dict[str, Floats]

_RATES = np.array([-100, -30, -10, -4, -1.5, -0.3, 0.3, 1.5, 4, 10, 30])  # over the span of x
# Places along x for an S, and how steep it is there.
_STEPS = np.array([[0.1, 0.4, 0.65, 0.95, 0.05, 0.22, 0.4, 0.58, 0.76, 0.94], [1, 1, 1, 1, 3, 3, 3, 3, 3, 3]])


def _pairs(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    return first.repeat(len(second)), np.concatenate([second] * len(first))


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    return np.interp(shares * (len(ordered) - 1), np.arange(len(ordered)), ordered)


def _positive(x: Floats) -> tuple[float, float]:
    """The smallest x above zero, and the largest."""
    high = float(x.max())
    return (float(x[x > 0].min()), high) if high > 0 else (1.0, 1.0)


def _span(x: Floats) -> float:
    return float(x.max() - x.min()) or 1.0


def none(x: Floats, y: Floats) -> Starts:
    return {}


def exponential(x: Floats, y: Floats) -> Starts:
    return {"rate": _RATES / _span(x)}


def saturating_rise(x: Floats, y: Floats) -> Starts:
    return {"rate": np.array([-3, -0.3, 0.3, 1, 3, 10, 30, 100, 500]) / (np.abs(x).max() or 1)}


def two_exponentials(x: Floats, y: Floats) -> Starts:
    slow, ratio = _pairs(np.array([-2, 0.3, 1, 2.5, 6, 15]) / _span(x), np.array([2.5, 6, 15, 50]))
    return {"fast_rate": np.abs(slow) * ratio, "slow_rate": slow}


def michaelis_menten(x: Floats, y: Floats) -> Starts:
    low, high = _positive(x)
    return {"km": low / 3 * (30 * high / low) ** np.array([0, 0.2, 0.4, 0.6, 0.8, 1])}


def power(x: Floats, y: Floats) -> Starts:
    return {"exponent": np.array([-5, -2, -1, -0.3, 0.3, 1, 2, 5])}


def dose_response(x: Floats, y: Floats) -> Starts:
    low, high = _positive(x)
    places, steepness = _STEPS
    usual = max(1.2, 5 / (math.log(high / low) or 1))
    # Doses may be evenly spaced or diluted in series, so each place lies between the two spacings.
    share = min(2.5 * np.count_nonzero(x > (low + high) / 2) / len(x), 1) ** 2
    ec50 = (low * (high / low) ** places) ** (1 - share) * (low + (high - low) * places) ** share
    return {"ec50": ec50, "hill": usual * steepness}


def log_dose_response(x: Floats, y: Floats) -> Starts:
    span, (places, steepness) = _span(x), _STEPS
    return {"log_ec50": x.min() + span * places, "hill": 2.5 / span * steepness}


def five_parameter(x: Floats, y: Floats) -> Starts:
    """The sign of the Hill slope is that which keeps the top above the bottom."""
    even, rises = dose_response(x, y), (x > np.median(x)) @ (y - y.mean()) > 0
    (ec50, asymmetry), (hill, _) = (_pairs(even[name], np.array([0.4, 1, 3])) for name in ("ec50", "hill"))
    return {"ec50": ec50, "hill": -hill if rises else hill, "asymmetry": asymmetry}


def oral_dose(x: Floats, y: Floats) -> Starts:
    slow, ratio = _pairs(np.array([0.3, 1, 2.5, 6, 15]) / (x.max() or 1), np.array([2, 6, 20, 80]))
    return {"ke": slow, "ka": slow * ratio}


def _sigmoid(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Its place and its rate. It rises if y is further from zero at the higher values of x."""
    low, span, (places, steepness) = x.min(), _span(x), _STEPS
    rises = (x - x.sum() / len(x)) @ y * y.sum() >= 0
    return low + span * places, steepness * (6 if rises else -6) / span


def logistic(x: Floats, y: Floats) -> Starts:
    return dict(zip(("midpoint", "rate"), _sigmoid(x, y), strict=True))


def gompertz(x: Floats, y: Floats) -> Starts:
    return dict(zip(("inflection", "rate"), _sigmoid(x, y), strict=True))


def gaussian(x: Floats, y: Floats) -> Starts:
    span = _span(x)
    broad = _pairs(x.min() + span * np.linspace(0, 1, 9), span * np.array([0.07, 0.25]))
    sharp = _pairs(x[[y.argmax(), y.argmin()]], span * np.array([0.002, 0.008, 0.03, 0.1]))
    centre, width = np.hstack([broad, sharp])
    return {"centre": centre, "width": width}


def broken_line(x: Floats, y: Floats) -> Starts:
    distinct = np.unique(x)
    return {"breakpoint": _quantiles(distinct[1:-1] if len(distinct) > 3 else distinct, np.linspace(0.01, 0.99, 40))}


def sinusoid(x: Floats, y: Floats) -> Starts:
    """The strongest peaks of a periodogram, and some waves slower than those."""
    low, span, (cycles, angles) = float(x.min()), _span(x), strongest_cycles(x, y, 6)
    slow, phases = _pairs(np.array([0.4, 0.8, 1.2]), np.arange(4) / 8)
    period = span / np.concatenate([cycles, slow])
    peak = low + period * np.concatenate([-angles / (2 * np.pi), phases])
    return {"period": period, "peak": peak + period * np.round((low + span / 2 - peak) / period)}


def damped_wave(x: Floats, y: Floats) -> Starts:
    """Each of a sinusoid's starts, dying away slowly and fast."""
    waves, decays = sinusoid(x, y), np.array([0.5, 3, 10]) / _span(x)
    (period, decay), (peak, _) = _pairs(waves["period"], decays), _pairs(waves["peak"], decays)
    return {"decay": decay, "frequency": 1 / period, "phase": -2 * np.pi * peak / period}
