"""Whether the scatter about a fit agrees with the rows' error bars."""

import math

from msgspec import Struct

_CLEAR, _SUSPICIOUS = 0.05, 0.99


class ChiSquared(Struct, frozen=True):
    value: float
    freedom: float

    @property
    def p_value(self) -> float:
        """How often bars of this size would give as much scatter."""
        from scipy.special import chdtrc

        return float(chdtrc(self.freedom, self.value)) if self.freedom > 0 else math.nan

    @property
    def bars_are_too_small(self) -> bool:
        return self.p_value < _CLEAR

    @property
    def bars_look_too_large(self) -> bool:
        return self.p_value > _SUSPICIOUS

    @property
    def widening(self) -> float:
        """Birge's ratio √(χ² / freedom), where the bars are too small. Nothing is ever narrowed."""
        return math.sqrt(self.value / self.freedom) if self.bars_are_too_small else 1.0
