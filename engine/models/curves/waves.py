"""The sines and cosines of a formula: which parameters set their frequency and their phase, and their aliases."""

import math
from functools import lru_cache

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...data.formulas.calculus import derivative, inputs_in, walk
from ...data.formulas.syntax import Call, Node, evaluate
from .form import Form

_TURN = 2 * math.pi
_MOST_CYCLES = 20_000


class Wave(Struct, frozen=True, eq=False):
    """Its angle is straight in one input. Values are (..., parameters)."""

    first: int
    input: int
    angle: Node
    slope: Node  # of the angle along that input: the angular frequency
    frequency: int  # the parameter that sets it
    phase: int | None  # a parameter that only moves the angle

    def rate(self, values: Floats) -> Floats:
        return self._value(self.slope, values)

    def angle_at(self, values: Floats, x: float) -> Floats:
        return self._value(self.angle, values, x)

    def with_rate(self, values: Floats, rate: Floats) -> Floats:
        """By Newton's method in logarithms, whose first step is exact for a frequency or a period."""
        values, at = values.copy(), self.frequency
        values[..., at] = np.abs(values[..., at])
        for _ in range(4):
            own = self.rate(values)
            power = self._value(derivative(self.slope, self.first + at), values) * values[..., at] / own
            values[..., at] *= np.abs(rate / own) ** (1 / power)
        return values

    def with_angle(self, values: Floats, x: float, angle: Floats) -> Floats:
        values = values.copy()
        if self.phase is not None:
            values[..., self.phase] += (angle - self.angle_at(values, x)) / self._gearing(values, self.phase)
        return values

    def wrapped(self, values: Floats, lowest: float) -> Floats:
        """With its phase within half a turn of zero, or in the first turn that its lower bound allows."""
        values = values.copy()
        if self.phase is not None:
            turn = _TURN / np.abs(self._gearing(values, self.phase))
            start = np.maximum(-turn / 2, lowest)
            values[..., self.phase] -= (values[..., self.phase] - start) // turn * turn
        return values

    def _gearing(self, values: Floats, phase: int) -> Floats:
        return self._value(derivative(self.angle, self.first + phase), values)

    def _value(self, node: Node, values: Floats, x: float = 0.0) -> Floats:
        return evaluate(node, dict(enumerate(np.moveaxis(values, -1, 0), self.first)) | {self.input: np.array(x)})


@lru_cache(maxsize=128)
def waves_of(form: Form) -> tuple[Wave, ...]:
    """Where the frequency is known or fixed, `frequency` is -1."""
    waves = []
    calls = (node for node in walk(form.tree) if isinstance(node, Call) and node.function in ("sin", "cos"))
    for angle in dict.fromkeys(call.argument for call in calls):
        inputs = [index for index in inputs_in(angle) if index < form.first]
        if len(inputs) != 1 or inputs[0] in inputs_in(slope := derivative(angle, inputs[0])):
            continue
        in_slope = form.parameters_in(slope)
        others = (at for at in form.parameters_in(angle) if at in form.free and at not in in_slope)
        phase = next(
            (at for at in others if form.first + at not in inputs_in(derivative(angle, form.first + at))), None
        )
        frequency = next((at for at in in_slope if at in form.free), -1)
        waves.append(Wave(form.first, inputs[0], angle, slope, frequency, phase))
    return tuple(waves)


def lowest_alias(rate: Floats, x: Floats) -> Floats:
    """On evenly spaced x, angular frequencies that differ by a turn for each step give the same values."""
    steps = np.diff(np.unique(x))
    if not len(steps):
        return np.abs(rate)
    counts = np.round(steps / np.median(steps))  # so that rounded x, such as 0.33, 0.67, 1, give the true step
    sampling = _TURN * counts.sum() / steps.sum()
    return np.asarray(np.abs(rate - np.round(rate / sampling) * sampling))


def strongest_cycles(x: Floats, y: Floats, count: int) -> tuple[Floats, Floats]:
    """The highest peaks of the periodogram, up to a cycle for two usual steps in x.

    Gives the cycles over the span of x, and the angle of each cosine at the lowest x.
    """
    low, span, steps = float(x.min()), float(np.ptp(x)) or 1.0, np.diff(np.unique(x))
    cycles = min(span / float(np.median(steps)) / 2, 2 * len(x), _MOST_CYCLES) if len(steps) else 1
    bins = 2 ** int(np.ceil(np.log2(16 * max(cycles, 4))))
    binned = np.bincount(((x - low) / span * bins).round().astype(int), y - y.mean())
    spectrum = np.fft.rfft(binned, 8 * bins)[: max(int(8 * cycles), 16)]  # eight frequencies to a cycle
    strength = np.abs(spectrum)
    peaks = strength[1:-1] * ((strength[1:-1] >= strength[:-2]) & (strength[1:-1] >= strength[2:]))
    strongest = 1 + np.argsort(-peaks, kind="stable")[:count]
    return strongest / 8, np.angle(spectrum[strongest])
