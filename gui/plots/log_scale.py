"""Errors on a log axis that stays readable when some are 1e20 and others 0."""

import numpy as np
from msgspec import Struct

from engine.base.arrays import Floats

from .frame import Layer, Span, padded
from .layers import Lines
from .points import Marker, Points

_INSIDE = 0.07


class LogScale(Struct, frozen=True):
    """The log10 of the lowest and highest errors that are drawn in place. Others become arrows at the edge."""

    low: float
    high: float

    @classmethod
    def around(cls, validation: Floats, others: list[Floats], squared: bool) -> "LogScale":
        """It spans the descent to the lowest validation error, and a bounded stretch above and below."""
        decades = 2 if squared else 1
        if not np.isfinite(validation).any():
            return cls(-1.0, 1.0)
        descent = validation[: int(np.nanargmin(validation)) + 1]
        descent = np.log10(descent[np.isfinite(descent) & (descent > 0)])
        if not len(descent):
            return cls(-1.0, 1.0)
        everything = np.concatenate([validation, *others])
        with np.errstate(divide="ignore"):
            logs = np.log10(everything[everything >= 0])
        ceiling = min(descent.max(), max(descent[0], descent.min() + 3 * decades))
        low = max(logs.min(), descent.min() - decades)
        high = min(logs.max(), max(ceiling, descent.min() + 0.5 * decades) + 0.3 * decades)
        return cls(float(low), float(max(high, low + 0.02)))

    def steadied(self, last: "LogScale | None") -> "LogScale":
        """The last scale if it still serves, so that the axis does not jump with every small change."""
        if last is None:
            return self
        slack = 0.04 * (last.high - last.low)
        inside = last.low - slack <= self.low and self.high <= last.high + slack
        return last if inside and self.high - self.low > 0.6 * (last.high - last.low) else self

    @property
    def span(self) -> Span:
        return padded(self.low, self.high, 0.14)

    def logs(self, errors: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log10(errors)

    def place(self, errors: Floats, margin: float = _INSIDE) -> Floats:
        """By default an error that is off scale stays just inside the view."""
        low, high = padded(self.low, self.high, margin)
        return np.minimum(np.maximum(self.logs(errors), low), high)

    def off_scale(self, errors: Floats) -> bool:
        logs, (low, high) = self.logs(errors), padded(self.low, self.high, _INSIDE)
        return bool(((logs < low) | (logs > high)).any())

    def series(self, x: Floats, errors: Floats, role: str, dashed: bool = False) -> list[Layer]:
        logs, placed = self.logs(errors), self.place(errors)
        layers: list[Layer] = [Lines(x, placed, role, dashed=dashed)]
        if (logs == placed).all():  # the usual case, on every frame of a drag
            return layers if dashed else [*layers, Points(x, placed, Marker(role))]
        for rows, marker in (
            (logs == placed, None if dashed else Marker(role)),
            (logs > placed, Marker(role, 11, "up")),
            (logs < placed, Marker(role, 11, "down")),
        ):
            if marker and rows.any():
                layers.append(Points(x[rows], placed[rows], marker))
        return layers
