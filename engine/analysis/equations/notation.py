"""Terms written as plain text. Other styles override only what they spell differently."""

import math
from itertools import count

from ...data.formulas.parser import spelled
from ...data.formulas.syntax import Call, Formula, Input, Negation, Node, Number, Operation
from ...models.terms import Factor, Hinge, Level, Power, Term, Wave
from .digits import Printed, Summand
from .equation import DATE_UNIT, Equation

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


class Notation:
    plus, minus, times, over, pi = " + ", " - ", "*", "/", "pi"
    negative = "-"

    def __init__(self, equation: Equation) -> None:
        self.equation = equation
        taken = {equation.target, *(variable.name for variable in equation.variables)}
        numbered = (f"u{number}" for number in count(1))
        free = (name for name in numbered if name not in taken)
        centred = [index for index in equation.inputs if index in equation.frame]
        self.aliases = {index: "u" if len(centred) == 1 and "u" not in taken else next(free) for index in centred}

    def whole(self) -> str:
        equation = f"{self.left_side()} = {''.join(self.summands(self.equation.terms))}"
        return "\nwhere ".join(filter(None, [equation, ", ".join(self.definitions())]))

    def left_side(self) -> str:
        target, scale = self.name(self.equation.target), self.equation.scale
        return self.call(scale, target) if scale else target

    def summands(self, terms: Printed) -> list[str]:
        """Each term with the sign that joins it to the one before."""
        written = []
        for position, (value, term) in enumerate(terms):
            signs = (self.plus, self.minus) if position else ("", self.negative)
            written.append(signs[value < 0] + self.term(abs(value), term))
        return written or ["0"]

    def definitions(self) -> list[str]:
        centred = [f"{self.alias(index)} = {self.centred(index)}" for index in self.aliases]
        dates = [self.input(index) + self.words(f" is in {DATE_UNIT}") for index in self.equation.dates]
        filled = [
            f"{self.input(index)} = {self.number(fill)}{self.words(' if missing')}"
            for index in self.equation.inputs
            if (fill := self.fill(index)) is not None
        ]
        return centred + dates + filled

    def fill(self, index: int) -> float | None:
        """What a number takes in a gap, where the fitting rows had some."""
        variable = self.equation.variables[index]
        return None if variable.kind == "category" else variable.fill

    def term(self, size: float, term: Term) -> str:
        if term and isinstance(term[0], Summand):
            return self.node(term[0].tree, _PRODUCT)
        return self.times.join([self.number(size), *map(self.factor, term)])

    def factor(self, factor: Factor) -> str:
        match factor:
            case Power(index, exponent):
                base = self.alias(index) if index in self.aliases else self.input(index)
                return base if exponent == 1 else self.power(base, str(exponent))
            case Level(index, level):
                variable = self.equation.variables[index]
                if variable.marks_gaps or level == variable.fill:
                    gap = self.gap(self.equation.source(index))
                    return gap if level == variable.fill else f"(1{self.minus}{gap})"
                return self.indicator(self.input(index), variable.levels[level])
            case Hinge(index, knot):
                return self.power(self.call("max", f"{self.shifted(index, knot)}, 0"), "3")
            case Wave():
                turns = self.times.join([str(2 * factor.harmonic), self.pi, self.phase(factor)])
                return self.call(factor.function, turns + self.over + self.number(factor.period))
            case Formula():
                return self.node(factor.tree, _POWER)

    def node(self, node: Node, least: int = _SUM) -> str:
        """In brackets if it binds less tightly than `least`.

        Programs disagree about -x^2 and a^b^c, so a sign or a power never meets another power without brackets.
        """
        match node:
            case Number(value):
                text = self.pi if value == math.pi else self.number(value)
                binding = _PRODUCT if "e" in repr(value) else _ATOM  # some styles write 1e-9 as a product
            case Input(index):
                text, binding = self.input(index), _ATOM
            case Call(function, argument):
                text, binding = self.call(function, self.node(argument)), _ATOM
            case Negation(Operation("*" | "/") as operand) if _opens_with_a_number(operand):
                text, binding = self.negative + self.node(operand), _SUM
            case Negation(operand):
                text, binding = self.negative + self.node(operand, _ATOM), _SUM
            case Operation("^", left, right):
                text, binding = self.power(self.node(left, _ATOM), self.node(right, _ATOM)), _POWER
            case Operation(operator, left, right):
                binding = _SUM if operator in "+-" else _PRODUCT
                sign = {"+": self.plus, "-": self.minus, "*": self.times, "/": self.over}[operator]
                text = self.node(left, binding) + sign + self.node(right, binding + 1)
        return text if binding >= least else f"({text})"

    def centred(self, index: int) -> str:
        centre, scale = self.equation.frame[index]
        shifted = self.shifted(index, centre)
        return shifted if scale == 1 else (f"({shifted})" if centre else shifted) + self.over + self.number(scale)

    def shifted(self, index: int, by: float) -> str:
        return self.input(index) + ((self.minus if by > 0 else self.plus) + self.number(abs(by)) if by else "")

    def phase(self, wave: Wave) -> str:
        return self.input(wave.input)

    def input(self, index: int) -> str:
        return self.name(self.equation.variables[index].name)

    def alias(self, index: int) -> str:
        return self.aliases[index]

    def name(self, name: str) -> str:
        return spelled(name)

    def words(self, text: str) -> str:
        return text

    def number(self, value: float) -> str:
        mantissa, _, exponent = repr(float(value)).partition("e")
        mantissa = mantissa.removesuffix(".0")
        return self.scientific(mantissa, int(exponent)) if exponent else mantissa

    def scientific(self, mantissa: str, exponent: int) -> str:
        return f"{mantissa}e{exponent}"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{exponent}"

    def call(self, function: str, argument: str) -> str:
        return f"{function}({argument})"

    def gap(self, index: int) -> str:
        """1 where the input is missing."""
        return f"({self.input(index)}{self.words(' is missing')})"

    def indicator(self, name: str, level: str) -> str:
        quoted = level.replace('"', '""')
        return f'({name} = "{quoted}")'


def _opens_with_a_number(node: Node) -> bool:
    if isinstance(node, Operation) and node.operator in "*/":
        return _opens_with_a_number(node.left)
    return isinstance(node, Number)
