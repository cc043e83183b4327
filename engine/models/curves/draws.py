"""Random starting values for any formula, drawn so that each of its parts has a sensible size on the data.

The tree is walked from the top with the size that each branch should have: that of y for the whole, about 1 inside
exp or sin, and that of its neighbour for a term of a sum. Every size comes from the data, so the draws follow a change
of units.
"""

import numpy as np

from ...base.arrays import Floats
from ...data.formulas.calculus import inputs_in
from ...data.formulas.syntax import Call, Input, Negation, Node, Number, Operation, evaluate
from ...data.sample import Sample
from .form import Form
from .waves import strongest_cycles, waves_of

_PROBES, _CYCLES = 17, 4


def drawn(form: Form, sample: Sample, count: int, given: dict[int, float], random: np.random.RandomState) -> Floats:
    """(count, parameters). Those that are `given` keep their values."""
    draws = _Draws(form, sample, count, random)
    fixed = {at: low for at, (low, high) in enumerate(form.limits) if low == high}
    draws.known |= {form.first + at: np.full((count, 1), value) for at, value in (given | fixed).items()}
    draws.fill(form.tree, np.full((count, 1), np.abs(sample.y).max() or 1.0))
    values = np.hstack([draws.known.get(form.first + at, np.ones((count, 1))) for at in range(len(form.names))])
    tuned = count // 2  # a frequency must be right to within a cycle over all the rows, which few draws are
    for wave in {wave.frequency: wave for wave in reversed(waves_of(form))}.values():
        if wave.frequency >= 0 and wave.frequency not in given and np.ptp(x := sample.x[:, wave.input]):
            centred = x - x.mean()
            cycles, _ = strongest_cycles(x, sample.y - centred * (centred @ sample.y) / (centred @ centred), _CYCLES)
            values[:tuned] = wave.with_rate(values[:tuned], 2 * np.pi * random.choice(cycles, tuned) / np.ptp(x))
    return values


class _Draws:
    """Arrays are (draws, 1), or (draws, probes) where they vary with x."""

    def __init__(self, form: Form, sample: Sample, count: int, random: np.random.RandomState) -> None:
        self.form, self.random, self.shape, self.rows = form, random, (count, 1), len(sample)
        order = np.argsort(sample.x[:, form.inputs[0]], kind="stable")
        probes = sample.x[order[np.linspace(0, len(order) - 1, _PROBES).round().astype(int)]]
        self.known: dict[int, Floats] = {index: probes[None, :, index] for index in form.inputs}

    def fill(self, node: Node, size: Floats) -> Floats:
        """Draws the parameters that the node still lacks, and returns its value."""
        if self.lacks(node):
            match node:
                case Input(index):
                    self.set(index, size * self.factor(-1.5, 1.3) * self.sign(0.75))
                case Negation(operand):
                    self.fill(operand, size)
                case Call(function, argument):
                    self.fill_call(function, argument, size)
                case Operation("^", base, exponent):
                    self.fill_power(base, exponent, size)
                case Operation("+" | "-"):
                    self.fill_sum(node, size)
                case Operation():
                    self.fill_product(node, size)
        return np.broadcast_to(evaluate(node, self.known), (self.shape[0], _PROBES))

    def fill_call(self, function: str, argument: Node, size: Floats) -> None:
        if function in ("sqrt", "abs"):
            self.fill(argument, size**2 if function == "sqrt" else size)
        elif function in ("sin", "cos"):  # up to a cycle for every few rows
            self.fill(argument, self.factor(0.5, np.log10(max(self.rows / 3, 4))))
        else:
            offset = self.offset(argument) if function == "exp" else None
            self.fill(argument, np.ones(self.shape))
            if offset:
                index, sign = offset
                self.set(index, self.known[index] + sign * np.log(size))

    def fill_power(self, base: Node, exponent: Node, size: Floats) -> None:
        varies = not inputs_in(exponent).isdisjoint(self.form.inputs)
        power = self.fill(exponent, np.ones(self.shape))
        if varies and isinstance(base, Input) and self.lacks(base):
            self.set(base.index, np.exp(self.factor(-1.5, 1.3) * self.sign(0.5) / self.size(power)))
        elif isinstance(exponent, Number) and exponent.value:
            self.fill(base, size ** (1 / exponent.value))
        else:
            self.fill(base, np.ones(self.shape))

    def fill_sum(self, node: Operation, size: Floats) -> None:
        first, second = sorted([node.left, node.right], key=lambda side: (self.scales(side), isinstance(side, Input)))
        value = self.fill(first, size)
        if not (isinstance(second, Input) and self.lacks(second)):
            self.fill(second, self.size(value))
            return
        # A parameter that is added to something: where the sum is zero among the rows, or beyond them, or any size.
        low, high = np.fmin.reduce(value, axis=1)[:, None], np.fmax.reduce(value, axis=1)[:, None]
        place = self.random.randint(_PROBES, size=self.shape)
        inside = np.take_along_axis(value, place, 1) + (high - low) * self.random.uniform(-0.04, 0.04, self.shape)
        beyond = (high - low) * self.factor(-1.5, 1)
        zeros = self.either(0.7, inside, self.either(0.5, low - beyond, high + beyond))
        sized = self.size(value) * self.factor(-2, 1.3) * self.sign(0.75)
        located = self.either(0.8 if node.operator == "-" else 0.4, zeros if node.operator == "-" else -zeros, sized)
        self.set(second.index, np.where(low < high, located, sized))

    def fill_product(self, node: Operation, size: Floats) -> None:
        first, second = sorted([node.left, node.right], key=lambda side: (self.scales(side), isinstance(side, Input)))
        other = self.size(self.fill(first, np.ones(self.shape)))
        if node.operator == "*":
            self.fill(second, size / other)
        else:
            self.fill(second, other / size if second is node.right else size * other)

    def lacks(self, node: Node) -> bool:
        return not inputs_in(node) <= self.known.keys()

    def scales(self, node: Node) -> bool:
        """Whether its undrawn parameters can give it any size."""
        match node:
            case Input():
                return self.lacks(node)
            case Negation(operand) | Call("sqrt" | "abs", operand) | Operation("^", operand, Number()):
                return self.scales(operand)
            case Call("exp", argument):
                return self.offset(argument) is not None
            case Operation("*" | "/", left, right):
                return self.scales(left) or self.scales(right)
            case Operation("+" | "-", left, right):
                return self.scales(left) and self.scales(right)
        return False

    def offset(self, node: Node, sign: int = 1) -> tuple[int, int] | None:
        """An undrawn parameter that is a term of this sum, and its sign."""
        match node:
            case Input(index) if self.lacks(node):
                return index, sign
            case Negation(operand):
                return self.offset(operand, -sign)
            case Operation("+" | "-" as operator, left, right):
                return self.offset(left, sign) or self.offset(right, sign if operator == "+" else -sign)
        return None

    def set(self, index: int, values: Floats) -> None:
        low, high = self.form.limits[index - self.form.first]
        if np.isfinite(high - low):
            within = self.random.uniform(low, high, self.shape)
        else:  # mirrored in the one bound that it has
            within = np.where(values < low, 2 * low - values, 2 * high - values)
        self.known[index] = np.where((low <= values) & (values <= high), values, within)

    def size(self, value: Floats) -> Floats:
        """How large it gets, or how much it varies: far from zero, as with years, either may be what counts."""
        finite = np.where(np.isfinite(value), value, np.nan)
        low, high = np.fmin.reduce(finite, axis=1)[:, None], np.fmax.reduce(finite, axis=1)[:, None]
        largest = np.fmax(-low, high)
        size = np.where(low < high, self.either(0.5, high - low, largest), largest)
        return np.where(size > 0, size, 1)

    def factor(self, lowest: float, highest: float) -> Floats:
        return np.asarray(10 ** self.random.uniform(lowest, highest, self.shape))

    def sign(self, positive: float) -> Floats:
        return self.either(positive, 1.0, -1.0)

    def either(self, chance: float, one: Floats | float, other: Floats | float) -> Floats:
        return np.where(self.random.uniform(size=self.shape) < chance, one, other)
