"""The period of the strongest cycle in unevenly spaced rows."""

import numpy as np

from ..base.arrays import Floats

_CELLS_A_ROW, _PADDING = 8, 8
_FEWEST_CYCLES = 1.5
_FALSE_ALARM = 0.01


def strongest_period(x: Floats, residuals: Floats) -> float | None:
    """The Lomb–Scargle peak, located by an FFT of the binned rows. None if noise would give one as high."""
    span, distinct = float(np.ptp(x)), len(np.unique(x))
    if not (distinct > 7 and residuals.any()):
        return None
    u, cells = (x - x.min()) / span, _CELLS_A_ROW * distinct
    binned = np.bincount(np.rint(u * cells).astype(int), residuals)
    power = np.abs(np.fft.rfft(binned, _PADDING * cells)[: _PADDING * (distinct - 1) // 2])
    power[: int(_FEWEST_CYCLES * _PADDING)] = 0

    def explained(cycles: float) -> float:
        columns = np.column_stack([np.ones(len(u)), u, np.sin(2 * np.pi * cycles * u), np.cos(2 * np.pi * cycles * u)])
        return float(np.sum((columns @ np.linalg.lstsq(columns, residuals)[0]) ** 2) / (residuals @ residuals))

    cycles = float(power.argmax() / _PADDING)
    for reach in 5.0 ** -np.arange(1, 6):
        cycles = max((cycles + reach * np.linspace(-1, 1, 11)).tolist(), key=explained)
    # Fisher's bound: the chance of so high a peak at one frequency, times the frequencies that were tried.
    is_clear = distinct * max(1 - explained(cycles), 0) ** ((len(x) - 4) / 2) < _FALSE_ALARM
    return span / cycles if is_clear and cycles >= 1 else None
