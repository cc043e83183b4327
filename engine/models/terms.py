"""The terms of an equation, as people write them.

Fitting uses well-conditioned columns instead. Each column can be expanded into these terms, in `decimal`
arithmetic because plain powers cancel catastrophically.
"""

from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from typing import Literal

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from ..data.formulas.syntax import Formula
from ..data.sample import Variable

EXACT = Context(prec=80, traps=[])  # like floats, it gives NaN or infinity for what cannot be represented


class Power(Struct, frozen=True):
    """((x - centre) / scale) ^ exponent, with the centre and scale of the equation's `Frame`."""

    input: int
    exponent: int


class Level(Struct, frozen=True):
    """1 where a category has this level, else 0."""

    input: int
    level: int


class Hinge(Struct, frozen=True):
    """max(x - knot, 0) ^ 3."""

    input: int
    knot: float


class Wave(Struct, frozen=True):
    """sin or cos of 2π · harmonic · x / period."""

    input: int
    function: Literal["sin", "cos"]
    harmonic: int
    period: float


Factor = Power | Level | Hinge | Wave | Formula
Term = tuple[Factor, ...]  # a product; the empty one is the intercept
Expansion = dict[Term, Decimal]
Frame = Mapping[int, tuple[float, float]]  # input -> (centre, scale); an input left out is used as it is


def factor_values(factor: Factor, x: Floats, frame: Frame) -> Floats:
    """(rows, inputs) -> (rows,)."""
    match factor:
        case Power(index, exponent):
            centre, scale = frame.get(index, (0.0, 1.0))
            return np.asarray(((x[:, index] - centre) / scale) ** exponent)
        case Level(index, level):
            return np.asarray(x[:, index] == level, float)
        case Hinge(index, knot):
            return np.asarray(np.maximum(x[:, index] - knot, 0) ** 3)
        case Wave(index, function, harmonic, period):
            phase = 2 * np.pi * harmonic * (x[:, index] % period) / period
            return np.sin(phase) if function == "sin" else np.cos(phase)
        case Formula():
            return factor.values(x)


def inputs_of(term: Term) -> list[int]:
    named = (factor.inputs if isinstance(factor, Formula) else [factor.input] for factor in term)
    return sorted({index for inputs in named for index in inputs})


def term_label(term: Term, variables: Sequence[Variable]) -> str:
    return "*".join(_factor_label(factor, variables) for factor in term) or "1"


def _factor_label(factor: Factor, variables: Sequence[Variable]) -> str:
    if isinstance(factor, Formula):
        return factor.text
    name = variables[factor.input].name
    match factor:
        case Power(_, exponent):
            return name if exponent == 1 else f"{name}^{exponent}"
        case Level(index, level):
            return f"{name}={variables[index].levels[level]}"
        case Hinge(_, knot):
            return f"max({name}{-knot:+.10g},0)^3"
        case Wave(_, function, harmonic, period):
            return f"{function}({2 * harmonic}*pi*{name}/{period:.10g})"


def powers_of(index: int, coefficients: Sequence[Decimal]) -> Expansion:
    """A polynomial in one input, lowest power first. Only the constant is left out when it is zero."""
    return {
        (Power(index, exponent),) if exponent else (): coefficient
        for exponent, coefficient in enumerate(coefficients)
        if exponent or coefficient
    }


def in_frame(index: int, centre: float, scale: float, frame: Frame) -> tuple[Decimal, Decimal]:
    """(x - centre) / scale as `offset + slope · u`, where u is the input as the frame sees it."""
    frame_centre, frame_scale = (exact(value) for value in frame.get(index, (0.0, 1.0)))
    return (frame_centre - Decimal(centre)) / Decimal(scale), frame_scale / Decimal(scale)


def times_line(coefficients: Sequence[Decimal], offset: Decimal, slope: Decimal) -> list[Decimal]:
    """A polynomial in u, multiplied by `offset + slope · u`."""
    zero = Decimal(0)
    return [offset * a + slope * b for a, b in zip([*coefficients, zero], [zero, *coefficients], strict=True)]


def exact(value: float) -> Decimal:
    """The decimal number that was typed, rather than the nearest binary one."""
    return Decimal(repr(float(value)))
